"""The record tests again, on each of the other instruction sets that this machine can run."""

import platform

import pytest
import suanzi as sz
from support.processes import TESTS, run_python, run_script

TARGETS = {"x86_64": ["AVX3", "AVX2", "SSE2"], "aarch64": ["NEON"]}.get(platform.machine(), [])


@pytest.mark.parametrize("target", TARGETS)
def test_records_on(target, device):
    if device != "cpu":
        pytest.skip("a GPU has no SIMD targets")
    if target == sz.simd_target():
        pytest.skip("test_records.py covers the default target")
    if run_script("import suanzi; print(suanzi.simd_target())", SUANZI_SIMD=target) != target:
        pytest.skip(f"this machine or build has no {target}")
    # The tests that are left out end before any kernel runs.
    options = ["-q", "-x", "-p", "no:cacheprovider", "-k", "not refused and not share_memory"]
    assert " passed" in run_python("-m", "pytest", *options, str(TESTS / "test_records.py"), SUANZI_SIMD=target)
