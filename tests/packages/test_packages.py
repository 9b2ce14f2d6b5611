"""The ways to install the Python package, each outside the checkout. `./dev packages` runs these."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(sys.executable).parent
SYSTEM_PATH = os.pathsep.join(each for each in os.get_exec_path() if each != str(TOOLS))
# Whatever points into the checkout is left out. The rest may say where packages come from.
OWN = ("PYTHONPATH", "CONDA_PREFIX", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH")

MAIN_JOB = """
import suanzi as sz
print(f"{sz.grad(sz.grad(sz.elu))(-1.0):.6f}", sz.linalg.matrix_power([[1.0, 1.0], [1.0, 0.0]], 10)[0, 1].item())
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libsuanzi" in line or "libhwy" in line})
"""


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in OWN} | {"PATH": SYSTEM_PATH}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def prefix_of(python):
    return Path(run(python, "-m", "suanzi", "--prefix").strip())


def check_main_job(python):
    values, libraries = run(python, "-c", MAIN_JOB).splitlines()
    assert values == "0.367879 55.0"
    assert sorted(Path(each).name.split(".")[0] for each in libraries.split()) == [
        "libhwy",
        "libsuanzi",
        "libsuanzi_lapack",
    ]
    assert str(ROOT) not in libraries


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Of a bare virtual environment, with the wheel in it."""
    folder = tmp_path_factory.mktemp("bare")
    (wheel,) = (ROOT / "dist").glob("suanzi-*.whl")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", wheel)
    return folder / "bin/python"


def test_the_wheel_runs(python):
    check_main_job(python)
    facts = dict(re.findall(r"(.+?): +(.+)", run(python, "-m", "suanzi")))
    assert facts.keys() == {"Version", "SIMD target", "Threads", "Devices", "Headers", "Libraries"}
    assert (Path(facts["Headers"]) / "aclnnop/aclnn_elu.h").is_file()
    needed = run("ldd", Path(facts["Libraries"]) / "libsuanzi.so.0")
    assert "not found" not in needed
    assert sys.prefix not in needed


@pytest.mark.parametrize(
    ("example", "libraries", "printed"),
    [("aclnn_elu", "-lascendcl -lnnopbase -lopapi", "-0.632121"), ("ge_power", "-lgraph -lge_runner", "1 -> 27")],
)
def test_programs_link_with_the_wheel(python, tmp_path, example, libraries, printed):
    script = f"""source "$1/set_env.sh"
        c++ -std=c++11 "$2" -o "$3" -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" {libraries}
        "$3" """
    source = ROOT / f"examples/{example}.cpp"
    assert printed in run("bash", "-euc", script, "-", prefix_of(python), source, tmp_path / "client")


def test_pkg_config_and_find_package_find_the_wheel(python, tmp_path):
    prefix, source = prefix_of(python), shutil.copy(ROOT / "examples/standard.c", tmp_path)
    flags = run("pkg-config", "--cflags", "--libs", "suanzi", PKG_CONFIG_PATH=prefix / "lib64/pkgconfig")
    run("cc", source, "-o", tmp_path / "client", *shlex.split(flags))
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 4.4)\nproject(client C)\nfind_package(suanzi REQUIRED)\n"
        "add_executable(client standard.c)\ntarget_link_libraries(client suanzi::suanzi)\n"
    )
    options = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={TOOLS / 'ninja'}", f"-DCMAKE_PREFIX_PATH={prefix}"]
    run(TOOLS / "cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    run(TOOLS / "cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "client") == run(tmp_path / "build/client")
    assert run(tmp_path / "client").startswith("tanh(a @ x) = 0.761594")


def test_pip_installs_the_latest_commit_after_the_manuals_prerequisites(tmp_path):
    packages = re.search(r"conda create -n suanzi (.+?) &&", (ROOT / "docs/install.md").read_text())[1]
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
    prefix = tmp_path / "environment"
    run(conda, "create", "--yes", "--prefix", prefix, *shlex.split(packages))
    activated = {"CONDA_PREFIX": prefix, "PATH": f"{prefix}/bin:{SYSTEM_PATH}"}
    cached = {
        "CXX": "c++",
        "CCACHE": TOOLS / "ccache",
        "CMAKE_CXX_COMPILER_LAUNCHER": Path(__file__).with_name("shared_cache"),
        "CMAKE_ARGS": "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
    }
    run(prefix / "bin/pip", "install", "--no-cache-dir", f"git+file://{ROOT}", **activated, **cached)
    check_main_job(prefix / "bin/python")
