"""The stubs, the docstrings, the manual's examples and the tour."""

import doctest
import inspect
import pickle
import re

import pytest
import suanzi as sz
from records import RECORDS
from support.processes import TESTS, run_python

ROOT = TESTS.parent.parent


def test_the_stubs_agree_with_the_module(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "mypy.ini").write_text(f"[mypy]\ncache_dir = {tmp_path}\n")
    # Python gives a type `__delitem__` along with `__setitem__`, but a tensor refuses it.
    (tmp_path / "allowed").write_text("suanzi._core.Tensor.__delitem__\nsuanzi.Tensor.__delitem__\n")
    options = ["--mypy-config-file", tmp_path / "mypy.ini", "--allowlist", tmp_path / "allowed"]
    assert "Success" in run_python("-m", "mypy.stubtest", *options, "suanzi")


@pytest.mark.parametrize("namespace", [sz, sz.linalg, sz.random, sz.Tensor])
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


def test_the_examples_in_the_manual_and_the_docstring():
    for result in (doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False), doctest.testmod(sz)):
        assert result.attempted > 0
        assert result.failed == 0


def test_the_tour():
    printed = run_python(str(ROOT / "examples/tour.py"))
    assert "[-0.86466473, -0.63212055,  0.        ,  1.        ]" in printed
    assert float(re.search(r"largest error (\S+)", printed)[1]) < 1e-4


def test_runtime_queries():
    assert re.fullmatch(r"\d+\.\d+\.\d+", sz.__version__)
    assert (sz.device_count("cpu"), sz.synchronize("cpu")) == (1, None)
    assert sz.device_count("cuda") >= 0
    assert sz.thread_count() >= 1
    assert (sz.is_complex([1j]), sz.is_complex(1.0)) == (True, False)
