import numpy as np
from support.dtypes import FLOATS, REAL_NUMBERS

from records.elementwise import UNARY_SAMPLES
from records.record import Array, Bad, Record, Sample

SELU_ALPHA = np.longdouble("1.6732632423543772848170429916717")
SELU_SCALE = np.longdouble("1.0507009873554804934193349852946")


def elu(x, alpha=1, scale=1, input_scale=1):
    if not (np.isfinite(alpha) and np.isfinite(input_scale)):
        return scale * np.where(x > 0, x, np.where(np.isnan(x), x, -alpha))
    return scale * np.where(x > 0, x, alpha * np.expm1(x * input_scale))


def celu(x, alpha=1):
    return np.where(x > 0, x, alpha * np.expm1(x / alpha))


def power(x, power=1, scale=1, shift=0):
    degree = next((n for n in range(4) if abs(power - n) <= 1e-8 + 1e-5 * n), None)
    base = np.full_like(x, shift) if scale == 0 else scale * x + shift if shift else scale * x
    if degree is not None:
        return base**degree
    magnitude = np.abs(base) ** power
    sign = (-1) ** int(power) if float(power).is_integer() else np.nan
    return np.where(base < 0, sign * magnitude, magnitude)


def with_parameters(*parameters):
    return UNARY_SAMPLES + [Sample(Array(5, 7), **choice) for choice in parameters]


def activation(name, reference, samples, **traits):
    return Record(name, reference, FLOATS, samples, elementwise=True, **traits)


# The parameters are exact in float32, and the scales are powers of two, so that the bases are exact too.
RECORDS = [
    activation(
        "elu",
        elu,
        with_parameters(
            {"alpha": 1.5, "scale": 2.25, "input_scale": 0.5},
            {"alpha": -0.75},
            {"input_scale": -2},
            {"alpha": 3, "scale": 2, "input_scale": np.inf},
            {"alpha": 3, "input_scale": np.nan},
            {"alpha": np.inf},
        ),
        bad=(
            Bad(TypeError, "alpha must be a number", Sample(Array(3), "1")),
            Bad(TypeError, "scale must be a real number", Sample(Array(3), scale=1j)),
        ),
        ulps=4,
    ),
    activation(
        "celu",
        celu,
        with_parameters({"alpha": 2}, {"alpha": 0.375}, {"alpha": 2.0**-133}, {"alpha": 2.0**100}),
        bad=tuple(Bad(ValueError, "alpha", Sample(Array(3), alpha)) for alpha in (0, -0.0, -1, np.inf, np.nan)),
        ulps=4,
    ),
    activation("selu", lambda x: elu(x, SELU_ALPHA, SELU_SCALE), UNARY_SAMPLES, ulps=4),
    activation(
        "power",
        power,
        with_parameters(
            *({"power": exponent} for exponent in (0, 2, 3, 2.00001, 5, 6, 0.5, 2.5, 10.5, -1, -1.5, -3, 2.0**-16)),
            *({"power": exponent, "scale": 0, "shift": shift} for exponent in (2, -1, 0.5) for shift in (0, -4, 2.25)),
            {"power": 1, "scale": 2, "shift": 1},
            {"power": 2.5, "scale": -2},
            {"power": 3, "scale": 0.5},
        ),
        bad=(Bad(TypeError, "power must be a number", Sample(Array(3), Array(3))),),
        ulps=2,
        zero_signs=False,
    ),
    Record(
        "threshold",
        lambda x, limit, value: np.where(x <= limit, x.dtype.type(value), x),
        REAL_NUMBERS,
        [Sample(Array(*shape), 1, 7) for shape in [(5, 7), (), (0, 2)]],
        domain=(-4, 4),
        elementwise=True,
    ),
]
