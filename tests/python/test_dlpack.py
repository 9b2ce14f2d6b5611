"""Sharing memory through DLPack, with NumPy and PyTorch."""

import weakref

import numpy as np
import pytest
import suanzi as sz
from support.dtypes import ALL


@pytest.fixture(scope="module")
def torch():
    import torch  # It takes seconds, which runs without these tests are spared.

    return torch


class Exporter:
    """An array that has DLPack and nothing else."""

    def __init__(self, array, **options):
        self.array, self.options = array, options

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options, **self.options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("dtype", ALL)
def test_pytorch_shares_both_ways(torch, dtype, device):
    theirs = torch.zeros(3, 4, dtype=getattr(torch, dtype), device=device).T[1:]
    ours = sz.asarray(theirs, copy=False)
    assert (ours.dtype, ours.shape, ours.device) == (theirs.dtype, (3, 3), device)
    ours[0, 1] = 1
    assert theirs[0, 1].item() == 1
    back = torch.from_dlpack(ours)
    assert (back.data_ptr(), back.stride(), back.dtype) == (theirs.data_ptr(), theirs.stride(), theirs.dtype)


def test_pytorch_tensors_as_operands_and_out(torch, device):
    x = torch.tensor([-1.0, 2.0], dtype=torch.bfloat16, device=device)
    want = torch.nn.functional.elu(x)
    assert sz.elu(x, out=x) is x
    assert torch.equal(x, want)
    assert (sz.ones(2, device=device) * x).tolist() == want.tolist()
    assert sz.arange(5, device=device)[torch.tensor([3])].tolist() == [3]


def test_what_pytorch_cannot_share_faithfully_is_refused(torch):
    for tensor in (torch.ones(2, requires_grad=True), torch.tensor([1j]).conj(), torch.tensor([1j]).conj().imag):
        with pytest.raises((BufferError, RuntimeError)):
            sz.asarray(tensor)
    with pytest.raises(TypeError, match="dtype"):
        sz.asarray(torch.zeros(2, dtype=torch.float8_e5m2))


def test_unaligned_memory_is_copied_or_refused(torch):
    memory = bytearray(b"\0" + np.float32([1, 2, 3, 4]).tobytes())
    x = torch.frombuffer(memory, dtype=torch.float32, offset=1).reshape(2, 2).T
    assert sz.negative(x).tolist() == [[-1, -3], [-2, -4]]
    with pytest.raises(ValueError, match="aligned"):
        sz.negative(x, out=x)


@pytest.mark.parametrize("wrap", [Exporter, OldExporter])
def test_both_versions_share_and_release(wrap):
    array = np.arange(6.0)
    alive = weakref.ref(array)
    back = np.from_dlpack(wrap(sz.from_dlpack(wrap(array[::-2]))))
    assert np.shares_memory(back, array)
    del array
    assert back.tolist() == [5, 3, 1]
    del back
    assert alive() is None


@pytest.mark.parametrize("max_version", [None, (1, 0)])
def test_a_capsule_that_nobody_takes_releases_the_memory(max_version):
    array = np.zeros(2)
    alive = weakref.ref(array)
    capsule = sz.asarray(array).__dlpack__(max_version=max_version)
    del array
    assert alive() is not None
    del capsule
    assert alive() is None


def test_read_only_travels_with_the_versioned_form_alone():
    x = sz.from_dlpack(Exporter(np.frombuffer(bytes(16))))
    assert x.is_read_only
    assert not np.from_dlpack(x).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()


def test_copies_on_request():
    x = sz.zeros(2)
    np.from_dlpack(x, copy=True)[0] = 1
    sz.from_dlpack(Exporter(x), copy=True)[1] = 1
    assert x.tolist() == [0, 0]
    with pytest.raises(ValueError, match="exports a copy"):
        sz.exp(x, out=Exporter(x, copy=True))


def test_bad_requests():
    x = sz.zeros(2)
    with pytest.raises(ValueError, match="stream"):
        x.__dlpack__(stream=5)
    with pytest.raises(BufferError, match="device type 7"):
        x.__dlpack__(dl_device=(7, 0))
    with pytest.raises(BufferError, match="copy"):
        x.__dlpack__(dl_device=(2, 0), copy=False)
    with pytest.raises(TypeError, match="__dlpack__"):
        sz.from_dlpack([1])


def test_streams_are_ordered_on_a_gpu(torch, device):
    if device == "cpu":
        pytest.skip("needs --device cuda:0")
    x = sz.zeros(2**26, sz.float32, device=device)
    with torch.cuda.stream(torch.cuda.Stream(device)):
        for _ in range(20):
            x += 1
        theirs = torch.from_dlpack(x)
        assert theirs[-1].item() == 20
        for _ in range(20):
            theirs += 1
        assert sz.from_dlpack(theirs)[-1].item() == 40
    assert np.from_dlpack(x[:2], device="cpu").tolist() == [40, 40]
    assert repr(x[:1]) == f"Tensor([40.], dtype=float32, device='{device}')"
    with pytest.raises(ValueError, match="one device"):
        x[:2] + np.ones(2)
    assert (x[:2] + [1, 2]).tolist() == [41, 42]  # noqa: RUF005
