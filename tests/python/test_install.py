"""An install works on its own: with the system's compilers, and without the development environment."""

import ctypes
import re
import shutil
import sys

import pytest
from support.clients import CMAKE, LANGUAGES, ROOT, STRICT, SYSTEM_PATH, build, run

# Valid as C and as C++.
CLIENT = r"""
#include <stdio.h>
#include "acl/acl.h"
#include "aclnnop/level2/aclnn_neg.h"

int main(void) {
  float values[] = {1, -2};
  const int64_t length = 2, stride = 1;
  uint64_t size;
  aclOpExecutor* executor;
  const aclError status = aclInit(NULL);
  aclTensor* x = aclCreateTensor(&length, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &length, 1, values);
  if (status != ACL_SUCCESS || aclnnNegGetWorkspaceSize(x, x, &size, &executor) != OK ||
      aclnnNeg(NULL, size, executor, NULL) != ACLNN_SUCCESS || aclrtSynchronizeDevice() != ACL_SUCCESS) {
    printf("%d %s\n", status, aclGetRecentErrMsg());
    return 0;
  }
  printf("%g %g\n", values[0], values[1]);
  return aclDestroyTensor(x);
}
"""

# Makes a descriptor through one library's name and uses it through another's.
OPENER = r"""
#include <dlfcn.h>
#include <stdio.h>
#include "aclnn/acl_meta.h"
#define FIND(library, name) ((__typeof__(name)*)dlsym(dlopen(library, RTLD_NOW), #name))

int main(void) {
  const int64_t values[] = {4, 5, 6};
  uint64_t size = 0;
  aclIntArray* array = FIND("libopapi.so", aclCreateIntArray)(values, 3);
  const int status = FIND("libnnopbase.so", aclGetIntArraySize)(array, &size);
  printf("%d %d\n", status, (int)size);
}
"""

# Includes the headers without their folders, and goes through the overloads for std::string.
GRAPH_CLIENT = r"""
#include <iostream>
#include "all_ops.h"
#include "ge_api.h"
#include "graph.h"
#include "types.h"

int main() {
  const std::map<std::string, std::string> options = {{"ge.exec.deviceId", "0"}};
  if (ge::GEInitialize(options) != ge::SUCCESS) return std::cout << ge::GEGetErrorMsg(), 0;
  const int32_t widths[] = {1, 2};
  const uint8_t text[] = {'a', 'b', 'c'};
  const ge::TensorDesc pair(ge::Shape({1, 2}), ge::FORMAT_ND, ge::DT_INT32);
  auto x = ge::op::Data("x" + std::to_string(1));
  auto paddings = ge::op::Const().set_attr_value(ge::Tensor(pair, reinterpret_cast<const uint8_t*>(widths), 8));
  auto y = ge::op::MirrorPad().set_input_x(x).set_input_paddings(paddings).set_attr_mode(std::string("REFLECT"));
  ge::Graph graph(std::string("graph"));
  ge::Session session(options);
  std::vector<ge::Tensor> in = {ge::Tensor(ge::TensorDesc(ge::Shape({3}), ge::FORMAT_ND, ge::DT_UINT8), text, 3)}, out;
  if (session.AddGraph(1, graph.SetInputs({x}).SetOutputs({y}), options) || session.RunGraph(1, in, out)) return 1;
  std::cout << x.GetName() << " " << y.get_attr_mode() << " " << std::string(out[0].GetData(), out[0].GetData() + 6);
  session.RunGraph(2, in, out);
  std::cout << " " << ge::GEGetErrorMsg();
}
"""


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_client_links_by_the_acl_names(prefix, tmp_path, language):
    client = build(prefix, tmp_path, language, CLIENT)
    assert run(client) == run(client, SUANZI_DEVICE="cpu") == "-1 2\n"
    assert re.fullmatch(r'200002 .*SUANZI_DEVICE is "npu"; allowed: cpu, cuda\n', run(client, SUANZI_DEVICE="npu"))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("folder", ["", "acl", "aclnn", "aclnnop"])
def test_every_header_compiles_under_each_search_path(prefix, language, folder):
    path = prefix / "include" / folder
    headers = [header.relative_to(path) for header in sorted(path.rglob("*.h"), reverse=True)]
    usable = [header for header in headers if language == "c++" or header.parts[0] not in ("ge", "graph", "all_ops.h")]
    source = "".join(f'#include "{header}"\n' for header in usable)
    assert source
    run(*LANGUAGES[language], *STRICT, "-fsyntax-only", f"-I{path}", "-", stdin=source)


def test_every_declared_function_is_exported(prefix):
    source = '#include "acl/acl.h"\n#include "aclnnop/aclnn_ops.h"\n#include "suanzi/suanzi.h"\n'
    expanded = run(*LANGUAGES["c"], "-E", f"-I{prefix}/include", "-", stdin=source)
    names = set(re.findall(r"\b((?:[aA]cl|suanzi_)\w+) *\((?!\*)", expanded))
    assert {"aclrtMalloc", "aclnnEluGetWorkspaceSize", "AclSetTensorAddr", "suanzi_tanh"} <= names
    library = ctypes.CDLL(prefix / "lib64/libopapi.so")
    assert [name for name in names if not hasattr(library, name)] == []


def test_no_library_comes_from_the_development_environment(prefix):
    found = run("ldd", prefix / "lib64/libsuanzi.so")
    assert f"{prefix}/lib64/libhwy" in found
    assert "not found" not in found
    assert sys.prefix not in found


def test_the_libraries_opened_by_name_share_one_engine(prefix, tmp_path):
    run("cc", "-x", "c", "-", "-o", tmp_path / "opener", f"-I{prefix}/include", "-ldl", stdin=OPENER)
    assert run("bash", "-uc", 'source "$1" && "$2"', "-", prefix / "set_env.sh", tmp_path / "opener") == "0 3\n"


def test_set_env_names_the_root(prefix):
    script = 'source "$1" && echo "$ASCEND_TOOLKIT_HOME" "$ASCEND_HOME_PATH" "$ASCEND_HOME"'
    assert run("bash", "-uc", script, "-", prefix / "set_env.sh").split() == [str(prefix)] * 3


def test_the_aclnn_example(prefix, tmp_path):
    printed = run(build(prefix, tmp_path, "c++", (ROOT / "examples/aclnn_elu.cpp").read_text())).splitlines()
    assert printed[2].split() == ["elu(x)", "-0.864665", "-0.632121", "0", "1"]
    assert printed[3].split()[-7:] == ["0", "-1", "-2", "-1", "0", "1", "0"]


@pytest.mark.parametrize("abi", [0, 1])
def test_a_graph_client_links_under_either_string_abi(prefix, tmp_path, abi):
    options = [f"-D_GLIBCXX_USE_CXX11_ABI={abi}", f"-I{prefix}/include/ge", f"-I{prefix}/include/graph"]
    client = build(prefix, tmp_path, "c++", GRAPH_CLIENT, ["graph", "ge_runner"], options)
    assert run(client) == "x1 REFLECT babcba RunGraph: the session has no graph 2"
    assert run(client, SUANZI_DEVICE="npu") == 'GEInitialize: SUANZI_DEVICE is "npu"; allowed: cpu, cuda'


def test_no_exported_graph_function_depends_on_the_string_abi(prefix):
    symbols = [line for line in run("nm", "-DC", prefix / "lib64/libgraph.so").splitlines() if " T ge::" in line]
    assert len(symbols) > 20
    assert [line for line in symbols if "cxx11" in line or "std::string" in line] == []


def test_the_graph_example(prefix, tmp_path):
    example = build(prefix, tmp_path, "c++", (ROOT / "examples/ge_power.cpp").read_text(), ["graph", "ge_runner"])
    assert run(example) == "-1 -> -0.632121\n0 -> 1\n1 -> 27\n0.5 -> 8\n"


@pytest.mark.skipif(not shutil.which("pkg-config", path=SYSTEM_PATH), reason="pkg-config is not installed")
def test_the_c_example_through_pkg_config(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "suanzi", PKG_CONFIG_PATH=prefix / "lib64/pkgconfig").split()
    run("cc", "-std=c11", *STRICT, ROOT / "examples/standard.c", "-o", tmp_path / "example", *flags)
    assert run(tmp_path / "example").startswith("tanh(a @ x) = 0.761594 -0.635149\nSTATUS_DIMENSIONS_MISMATCH: ")


def test_the_cpp_burgers_example(prefix, tmp_path):
    source = (ROOT / "examples/burgers_residual.cpp").read_text()
    printed = run(build(prefix, tmp_path, "c++", source, ["suanzi"], ["-std=c++20"]))
    first, _, last = (float(line.split()[-1]) for line in printed.splitlines())
    assert last < first / 5


def test_the_cpp_interface_through_find_package(prefix, tmp_path):
    (tmp_path / "main.cpp").write_text(
        '#include <cstdio>\n#include "suanzi/suanzi.hpp"\n'
        'int main() { std::printf("%g", suanzi::sum(suanzi::arange(0, 5) * 0.5).item().as<double>()); }\n'
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(client CXX)\nset(CMAKE_CXX_STANDARD 20)\n"
        "find_package(suanzi 0.1 REQUIRED)\n"
        "add_executable(client main.cpp)\ntarget_link_libraries(client suanzi::suanzi)\n"
    )
    ninja = f"-DCMAKE_MAKE_PROGRAM={CMAKE.with_name('ninja')}"
    run(CMAKE, "-S", tmp_path, "-B", tmp_path / "build", "-GNinja", ninja, f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", tmp_path / "build")
    assert run(tmp_path / "build/client") == "5"
