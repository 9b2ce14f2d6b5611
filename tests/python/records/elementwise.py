import numpy as np
from support.dtypes import (
    ALL,
    BOOL,
    INTEGERS,
    NUMBERS,
    ORDERED,
    REAL_NUMBERS,
    boolean,
    complexified,
    inexact,
    inexact_real_part,
    real_part,
)

from records import references
from records.record import ROUNDED, Array, Bad, Record, Sample

UNARY_SAMPLES = [Sample(Array(*shape)) for shape in [(5, 7), (), (0,), (2, 0, 3), (2, 3, 1, 4)]]
MISMATCH = Bad(ValueError, r"3.*4", Sample(Array(2, 3), Array(2, 4)))


def unary(name, reference, dtypes, **traits):
    bad = (Bad(TypeError, "x must be an array", Sample("one")),)
    return Record(name, reference, dtypes, UNARY_SAMPLES, bad, elementwise=True, **traits)


def function(name, reference, dtypes=ALL, ulps=4, **traits):
    """Of real or complex numbers, with integers taken as float64."""
    return unary(name, reference, dtypes, **{"result": inexact, "domain": (-4, 4), **traits}, ulps=ulps, complex_ulps=8)


def binary(name, reference, dtypes, right=None, **traits):
    shapes = [((5, 7), (5, 7)), ((), ()), ((3, 1, 4), (2, 1)), ((6,), ()), ((), (2, 3)), ((0, 3), (1, 3))]
    samples = [Sample(Array(*a), Array(*b, domain=right)) for a, b in shapes]
    return Record(name, reference, dtypes, samples, (MISMATCH,), elementwise=True, **traits)


def ternary(name, reference, dtypes, first=None, **traits):
    shapes = [((5, 7), (5, 7), (5, 7)), ((), (), ()), ((3, 1, 4), (2, 1), (4,)), ((6,), (), ()), ((0, 3), (3,), ())]
    samples = [Sample(Array(*a, dtype=first), Array(*b), Array(*c)) for a, b, c in shapes]
    bad = (Bad(ValueError, r"3.*4", Sample(Array(3, dtype=first), Array(3), Array(4))),)
    return Record(name, reference, dtypes, samples, bad, elementwise=True, **traits)


def comparison(name, dtypes):
    return binary(name, getattr(np, name), dtypes, result=boolean, domain=(-2, 2))


def rounding(name, reference):
    return unary(name, lambda x: reference(x) if x.dtype.kind == "f" else x, ORDERED)


def modulus_and_phase(modulus, phase):
    return references.join(modulus * np.cos(phase), modulus * np.sin(phase))


RECORDS = [
    unary("negative", np.negative, NUMBERS),
    unary("square", np.square, NUMBERS, ulps=ROUNDED, complex_ulps=8),
    unary("abs", np.abs, ALL, result=real_part, complex_ulps=4),
    unary("sign", np.sign, NUMBERS, complex_ulps=8, zero_signs=False),
    unary("is_positive", lambda x: x > 0, ORDERED, result=boolean),
    rounding("floor", np.floor),
    rounding("ceil", np.ceil),
    rounding("round", np.rint),
    function("sqrt", np.sqrt, ulps=ROUNDED),
    function("exp", np.exp),
    function("expm1", references.expm1),
    function("log", np.log),
    function("log1p", np.log1p),
    function("sin", np.sin),
    function("cos", np.cos),
    function("tan", np.tan),
    function("sinh", np.sinh),
    function("cosh", np.cosh),
    function("tanh", np.tanh),
    function("atan", np.arctan),
    function("erf", references.erf, ORDERED, ulps=2),
    function("gamma", references.gamma, ORDERED, ulps=6),
    function(
        "lgamma",
        references.lgamma,
        ORDERED,
        ulps=6,
        magnitude=lambda x: np.maximum(np.abs(references.lgamma(x)), np.where((x > -16) & (x < 0), 4, 0)),
    ),
    function("sigmoid", references.sigmoid),
    unary("relu", lambda x: np.maximum(x, 0), REAL_NUMBERS, zero_signs=False),
    function("softplus", lambda x: np.logaddexp(x, 0), ORDERED),
    function("silu", references.silu, ORDERED),
    function("gelu", references.gelu, ORDERED, ulps=10, zero_signs=False),
    unary("isnan", np.isnan, ALL, result=boolean),
    unary("isfinite", np.isfinite, ALL, result=boolean),
    unary("logical_not", np.logical_not, ALL, result=boolean),
    unary("bitwise_invert", np.invert, BOOL + INTEGERS),
    unary("conj", np.conj, ALL),
    function("angle", np.angle, result=inexact_real_part),
    binary("add", np.add, ALL, ulps=ROUNDED, complex_ulps=1),
    binary("subtract", np.subtract, NUMBERS, ulps=ROUNDED, complex_ulps=1),
    binary("multiply", np.multiply, ALL, ulps=ROUNDED, complex_ulps=8),
    binary("divide", np.divide, ALL, result=inexact, ulps=ROUNDED, complex_ulps=8),
    binary("floor_divide", np.floor_divide, REAL_NUMBERS, ulps=1),
    binary("remainder", np.remainder, REAL_NUMBERS, ulps=ROUNDED),
    binary("pow", references.integer_or_float_pow, NUMBERS, domain=(0, 5), right=(-3, 5), ulps=2, complex_ulps=8),
    binary("atan2", np.arctan2, ORDERED, result=inexact, ulps=4),
    binary("maximum", np.maximum, ORDERED, zero_signs=False),
    binary("minimum", np.minimum, ORDERED, zero_signs=False),
    comparison("equal", ALL),
    comparison("not_equal", ALL),
    comparison("less", ORDERED),
    comparison("less_equal", ORDERED),
    comparison("greater", ORDERED),
    comparison("greater_equal", ORDERED),
    comparison("logical_and", ALL),
    comparison("logical_or", ALL),
    comparison("logical_xor", ALL),
    binary("bitwise_and", np.bitwise_and, BOOL + INTEGERS),
    binary("bitwise_or", np.bitwise_or, BOOL + INTEGERS),
    binary("bitwise_xor", np.bitwise_xor, BOOL + INTEGERS),
    binary("bitwise_left_shift", np.left_shift, INTEGERS, right=(0, 70)),
    binary("bitwise_right_shift", np.right_shift, INTEGERS, right=(0, 70)),
    binary("complex", references.join, ORDERED, result=complexified),
    binary("polar", modulus_and_phase, ORDERED, result=complexified, domain=(-4, 4), complex_ulps=8),
    ternary("where", np.where, ALL, first="bool"),
    ternary("clip", lambda x, low, high: np.minimum(np.maximum(x, low), high), REAL_NUMBERS, zero_signs=False),
    ternary(
        "scale",
        lambda x, scale, bias: scale * x + bias,
        NUMBERS,
        ulps=1,
        complex_ulps=8,
        magnitude=lambda x, scale, bias: np.abs(scale * x) + np.abs(bias),
    ),
]
