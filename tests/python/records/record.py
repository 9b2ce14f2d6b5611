"""The description of an operator that all the operator tests work from."""

from collections.abc import Callable
from dataclasses import dataclass

from support.dtypes import same

# Half a unit in the last place, and a little for the reference's own rounding.
ROUNDED = 0.501


class Array:
    """Stands for random values of the dtype under test, or of `dtype`, within `domain` or else the record's.

    `adjust` turns them into values of the same dtype that suit the operator.
    """

    def __init__(self, *shape, domain=None, dtype=None, adjust=lambda values: values):
        self.shape, self.domain, self.dtype, self.adjust = shape, domain, dtype, adjust

    def __repr__(self):
        return f"Array{self.shape}"


class Sample:
    """The arguments of a call."""

    def __init__(self, *args, **kwargs):
        self.args, self.kwargs = args, kwargs

    def __repr__(self):
        return f"Sample{self.args}{self.kwargs or ''}"


@dataclass(frozen=True)
class Bad:
    """A call that raises `error`, with a message that matches `cause`."""

    error: type
    cause: str
    sample: Sample


@dataclass(frozen=True)
class Record:
    name: str
    """Within suanzi, such as "linalg.norm"."""
    reference: Callable
    """Takes the same arguments. Arrays come as long doubles, unless they are integers or bools and so is the result."""
    dtypes: tuple[str, ...]
    """Arrays of every other dtype are refused."""
    samples: list[Sample]
    """The first has several elements, and is the one for tests that need just one."""
    bad: tuple[Bad, ...] = ()
    result: Callable[[str], str] = same
    domain: tuple[float, float] | None = None
    ulps: float = 0
    """The bound on the error. Half types are within 1 ULP whatever this is."""
    complex_ulps: float = 0
    """Of the result's modulus, where the operands or the result are complex."""
    magnitude: Callable | None = None
    """What the ULP are measured at, where terms may cancel. It is called as the reference is."""
    elementwise: bool = False
    zero_signs: bool = True
    """Whether an elementwise result of zero has the reference's sign."""
    takes_out: bool = True
    is_view: bool = False
    takes_repeats: bool = True
    """Whether the samples keep their meaning when a broadcast layout repeats their rows or columns."""
    creates: bool = False
    """Whether it takes `device`, as it has no array to take that from."""
    takes_dtype: bool = False
    """Whether the dtype under test is passed as `dtype`."""
