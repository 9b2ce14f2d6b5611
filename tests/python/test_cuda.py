"""What only a GPU can show: exchange with PyTorch in stream order, huge tensors, and the CPU's random bits."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import suanzi as sz
from support.values import assert_same_bits

GPU = "cuda:0"
HAS_GPU = sz.device_count("cuda") > 0
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")


@pytest.fixture(scope="module")
def torch():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("PyTorch cannot use the GPU")
    return torch


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_asking_for_a_missing_gpu_says_what_is_missing():
    with pytest.raises(RuntimeError, match=r"zeros: .*(NVIDIA driver.*libcuda\.so\.1|cuInit)"):
        sz.zeros(3, device=GPU)
    assert sz.zeros(3).sum().item() == 0


@needs_gpu
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"])
def test_random_numbers_are_the_cpus(dtype):
    for draw in (sz.random.uniform, sz.random.normal):
        assert_same_bits(*(np.asarray(draw((301, 333), dtype=dtype, seed=5, device=each)) for each in (GPU, "cpu")))


@needs_gpu
def test_permutations_and_sobol_points_are_the_cpus():
    for draw, arguments in ((sz.random.permutation, [10_001]), (sz.random.sobol, [1000, 7])):
        assert_same_bits(*(np.asarray(draw(*arguments, seed=5, device=each)) for each in (GPU, "cpu")))


@needs_gpu
def test_sums_and_scatters_repeat_exactly(rng):
    values, indices = rng.standard_normal(3_000_001, np.float32), rng.integers(0, 1000, 3_000_001)
    x = sz.asarray(values, device=GPU)
    assert len({x.sum().item() for _ in range(20)}) == 1
    assert x.sum().item() == pytest.approx(values.sum(dtype=np.float64), abs=1e-2)
    in_order = np.zeros(1000, np.float32)
    np.add.at(in_order, indices, values)
    assert_same_bits(sz.zeros(1000, sz.float32, device=GPU).at[sz.asarray(indices, device=GPU)].add(x), in_order)


@needs_gpu
def test_threads_share_the_gpu():
    def work(n):
        x = sz.full((n, n), n, sz.float64, device=GPU)
        return [(x @ x + 1).sum().item() for _ in range(20)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(1, 33))) == [[n**2 * (n**3 + 1)] * 20 for n in range(1, 33)]


@needs_gpu
def test_a_tensor_of_more_than_2_to_the_32_elements():
    rows, columns = 65_539, 65_541
    try:
        x = sz.zeros((rows, columns), sz.float16, device=GPU)
        x[1, 1], x[-2, -2], x[-1, -1] = 3, 5, -np.inf
        x = sz.elu(x)
        padded = sz.pad(x, 1, mode="reflect")
    except MemoryError:
        pytest.skip("the GPU is too small")
    assert x.size > 2**32
    assert padded[-3:, -3:].tolist() == [[5, 0, 5], [0, -1, 0], [5, 0, 5]]
    assert (x.sum().item(), padded.sum().item()) == (7, 31)
    assert padded.sum(axis=0)[-3:].tolist() == padded.sum(axis=1)[-3:].tolist() == [10, -1, 10]


# Each side queues tens of milliseconds of work before handing over, so a reader that did not wait sees too little.
STEPS, SIZE = 200, 1 << 26


@needs_gpu
def test_pytorch_on_a_side_stream_waits_for_our_work(torch):
    side = torch.cuda.Stream()
    for _ in range(3):
        x = sz.zeros(SIZE, sz.float32, device=GPU)
        for _ in range(STEPS):
            sz.add(x, 1, out=x)
        with torch.cuda.stream(side):
            assert torch.from_dlpack(x).min().item() == STEPS


@needs_gpu
def test_we_wait_for_pytorchs_work_on_a_side_stream(torch):
    for _ in range(3):
        with torch.cuda.stream(torch.cuda.Stream()):
            theirs = torch.zeros(SIZE, device=GPU)
            for _ in range(STEPS):
                theirs += 1
            assert sz.min(sz.from_dlpack(theirs)).item() == STEPS


@needs_gpu
def test_memory_is_shared_with_pytorch_and_outlives_its_first_owner(torch):
    theirs = torch.zeros(4, 6, device=GPU)
    ours = sz.from_dlpack(theirs.T[1:])
    ours[...] = 2
    assert (ours.device, theirs.sum().item()) == (GPU, 40)
    kept = torch.from_dlpack(sz.ones(1000, device=GPU))
    sz.zeros(1000, device=GPU)
    assert kept.sum().item() == 1000
