"""The stubs, the docstrings, the manual's examples and the tour."""

import ast
import doctest
import inspect
import pickle
import re
from pathlib import Path

import pytest
import suanzi as sz
from records import RECORDS
from support.processes import TESTS, run_python

ROOT = TESTS.parent.parent


def declarations(body):
    """Each name that stub statements define, with its last definition."""
    names = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names[(node.targets[0] if isinstance(node, ast.Assign) else node.target).id] = node
    return names


def test_the_stubs_agree_with_the_module():
    package = Path(sz.__file__).parent
    assert (package / "py.typed").exists()
    functions = declarations(ast.parse((package / "_core.pyi").read_text()).body)
    methods = declarations(functions["Tensor"].body)
    assert functions.keys() == {name for name in vars(sz._core) if name == "__all__" or not name.startswith("__")}
    # The last two are there only to refuse.
    assert methods.keys() == vars(sz.Tensor).keys() - {"__doc__", "__module__", "__new__", "__delitem__"}

    for holder, nodes in [(sz._core, functions), (sz.ones((1, 1)), methods)]:
        for name, node in nodes.items():
            if isinstance(node, ast.FunctionDef) and inspect.isbuiltin(member := getattr(holder, name, None)):
                for parameter in ast.walk(node.args):
                    if isinstance(parameter, ast.arg):
                        assert parameter.annotation or parameter.arg == "self"
                        parameter.annotation = None
                # The overload with an `out` gives it no default.
                stub = ast.unparse(node.args).removeprefix("self, /").removeprefix(", ")
                assert re.sub(r"\bout$", "out=None", stub) == str(inspect.signature(member))[1:-1], name


@pytest.mark.parametrize(
    "namespace", [sz, sz.fft, sz.fractional, sz.integrate, sz.linalg, sz.random, sz.sparse, sz.Tensor]
)
def test_everything_public_is_documented(namespace):
    for name in getattr(namespace, "__all__", None) or [name for name in vars(namespace) if name[0] != "_"]:
        member = getattr(namespace, name)
        if inspect.isroutine(member):
            assert inspect.signature(member) is not None
            assert pickle.loads(pickle.dumps(member)) is member
        if inspect.isroutine(member) or inspect.isdatadescriptor(member) or inspect.isclass(member):
            assert member.__doc__, name


def test_the_operator_manual_names_every_operator():
    words = set(re.findall(r"\w+", "".join(re.findall(r"`.*?`", (ROOT / "docs/operators.md").read_text()))))
    assert {record.name.split(".")[-1] for record in RECORDS} - words == set()


@pytest.mark.parametrize("module", [sz, sz.sparse])
def test_the_examples_in_docstrings(module):
    result = doctest.testmod(module)
    assert result.attempted > 0
    assert result.failed == 0


def test_the_tour():
    printed = run_python(str(ROOT / "examples/tour.py"))
    assert "[-0.86466473, -0.63212055,  0.        ,  1.        ]" in printed
    assert float(re.search(r"largest error (\S+)", printed)[1]) < 1e-4


def test_the_module_describes_itself():
    facts = dict(re.findall(r"(.+?): +(.+)", run_python("-m", "suanzi", SUANZI_NUM_THREADS="3")))
    assert (facts["Version"], facts["SIMD target"], facts["Threads"]) == (sz.__version__, sz.simd_target(), "3")
    assert facts["Devices"].startswith("cpu")


def test_runtime_queries():
    assert re.fullmatch(r"\d+\.\d+\.\d+", sz.__version__)
    assert (sz.device_count("cpu"), sz.synchronize("cpu")) == (1, None)
    assert sz.device_count("cuda") >= 0
    assert sz.thread_count() >= 1
    assert (sz.is_complex([1j]), sz.is_complex(1.0)) == (True, False)
