"""Long double references for the functions that NumPy lacks."""

from functools import cache

import mpmath
import numpy as np
import scipy.special


def precisely(function, elsewhere):
    """mpmath's `function` on arrays, with SciPy's `elsewhere` at zeros, poles, infinities and huge values."""

    @cache
    def at(x):
        with mpmath.workprec(100):
            fraction, exponent = mpmath.frexp(function(mpmath.mpf(x)))
            high = float(fraction)
            value = np.longdouble(high) + np.longdouble(float(fraction - high))
        return np.ldexp(value, max(-16000, min(exponent, 16000)))

    def element(x):
        x = float(x)
        is_regular = 0 < abs(x) < 1e31 and not (x < 0 and x.is_integer() and not np.isfinite(elsewhere(x)))
        return at(x) if is_regular else np.longdouble(elsewhere(x))

    return np.vectorize(element, [np.longdouble])


erf = precisely(mpmath.erf, scipy.special.erf)
gamma = precisely(mpmath.gamma, lambda x: np.nan if x == -np.inf else scipy.special.gamma(x))
_log_gamma = precisely(lambda x: mpmath.log(abs(mpmath.gamma(x))), scipy.special.gammaln)
_normal_cdf = precisely(lambda x: mpmath.ncdf(max(-100, min(x, 100))), scipy.special.ndtr)


def lgamma(x):
    # Stirling's leading terms are exact to long double for huge values, where SciPy's are not.
    return np.where(np.isinf(x), np.inf, np.where(x >= 1e31, x * (np.log(x) - 1), _log_gamma(x)))


def gelu(x):
    return np.where(x < -50, -0.0, x * _normal_cdf(x))


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def silu(x):
    return np.where(x == -np.inf, -0.0, x * sigmoid(x))


def join(real, imaginary):
    result = np.empty(np.broadcast(real, imaginary).shape, np.clongdouble)
    result.real, result.imag = real, imaginary
    return result


def expm1(x):
    if not np.iscomplexobj(x):
        return np.expm1(x)
    return join(np.expm1(x.real) * np.cos(x.imag) - 2 * np.sin(x.imag / 2) ** 2, np.exp(x.real) * np.sin(x.imag))


def integer_or_float_pow(a, b):
    if a.dtype.kind not in "iu":
        return np.power(a, b)
    # A negative exponent truncates the result, which leaves 0 unless the base is 1 or -1.
    negative = b < 0
    return np.where(negative & (a != 1) & (a != -1), 0, np.power(a, np.where(negative, b & 1, b))).astype(a.dtype)
