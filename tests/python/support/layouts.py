"""The same values in different places in memory."""

import ctypes
import mmap
from dataclasses import dataclass

import numpy as np
import suanzi as sz

WRITABLE = ("dense", "offset", "stepped", "reversed", "transposed", "thin", "mixed")
LAYOUTS = (*WRITABLE, "broadcast")
FENCED = ("after-a-fence", "before-a-fence")
FILLER = 0x55


@dataclass
class Placed:
    """`view` holds `values`, and is a part of `memory`. The rest of that is filler, which must stay as it is."""

    values: np.ndarray
    view: object
    memory: object
    outside: np.ndarray

    def assert_surroundings_untouched(self):
        around = np.asarray(self.memory)[self.outside]
        assert set(around.tobytes()) <= {1 if around.dtype == bool else FILLER}


def _steps_and_margins(layout, rank):
    last = rank - 1
    steps = {
        "stepped": [2 + axis % 2 for axis in range(rank)],
        "reversed": [-1] * rank,
        "mixed": [(-2, 1, 3, -1)[axis % 4] for axis in range(rank)],
    }.get(layout, [1] * rank)
    margins = {"offset": [int(axis == 0) for axis in range(rank)], "thin": [int(axis == last) for axis in range(rank)]}
    return steps, margins.get(layout, [int(layout == "mixed")] * rank)


def _fenced(values, layout):
    """Room for a dense copy, whose first or last byte touches a page that cannot be read or written."""
    page = mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, (values.nbytes // page + 3) * page), np.uint8)
    for fence in (pages[:page], pages[-page:]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), page, 0) == 0
    start = page if layout == "after-a-fence" else pages.size - page - values.nbytes
    return np.ndarray(values.shape, values.dtype, pages, start)


def place(values, layout, device, as_tensor=False):
    """On the CPU the view is NumPy's own, unless a tensor is asked for. "broadcast" changes the values."""
    shape, rank = values.shape, values.ndim
    if layout == "broadcast":
        values = values[tuple(slice(None if axis % 2 else 1) for axis in range(rank)) or ...]
    order = {"transposed": np.arange(rank)[::-1], "mixed": np.roll(np.arange(rank), 1)}.get(layout, np.arange(rank))
    stored = values.transpose(order)
    steps, margins = _steps_and_margins(layout if rank <= 6 or layout == "reversed" else "dense", rank)
    lengths = [n * abs(step) + 2 * margin for n, step, margin in zip(stored.shape, steps, margins, strict=True)]
    inner = (*(slice(margin, length - margin) for length, margin in zip(lengths, margins, strict=True)), ...)
    stepping = (*(slice(None, None, step) for step in steps), ...)

    memory = _fenced(values, layout) if layout in FENCED else np.empty(lengths, values.dtype)
    memory.reshape(-1).view(np.uint8)[:] = 1 if values.dtype == bool else FILLER
    memory[inner][stepping] = stored
    outside = np.ones(lengths, bool)
    outside[inner][stepping] = False

    library = np if device == "cpu" and not as_tensor else sz
    memory = library.asarray(memory, device=device)
    view = memory[inner][stepping].transpose(tuple(np.argsort(order).tolist()))
    if layout == "broadcast":
        values, view = np.broadcast_to(values, shape), library.broadcast_to(view, shape)
    return Placed(values, view, memory, outside)
