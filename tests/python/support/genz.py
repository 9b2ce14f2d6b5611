"""Genz's six families of integrands on the unit cube, with their integrals in closed form."""

import itertools
import math

import mpmath
import numpy as np
import suanzi as sz

# The sum of the coefficients, which sets how hard a family is.
DIFFICULTY = {"oscillatory": 9, "product_peak": 7.25, "corner_peak": 1.85, "gaussian": 7.03, "kink": 6, "jump": 4.3}


def draw(family, dimensions, rng):
    """(integrand, integral)."""
    c, w = rng.uniform(0.2, 1, dimensions), rng.uniform(0.05, 0.95, dimensions)
    c *= DIFFICULTY[family] / c.sum()
    return globals()[family](c, w)


def oscillatory(c, w):
    exact = math.cos(2 * math.pi * w[0] + c.sum() / 2) * np.prod(2 * np.sin(c / 2) / c)
    return lambda x: sz.cos(2 * math.pi * w[0] + x @ c), exact


def product_peak(c, w):
    exact = np.prod(c * (np.arctan(c * (1 - w)) + np.arctan(c * w)))
    return lambda x: sz.prod(1 / (c**-2 + (x - w) ** 2), 1), exact


def corner_peak(c, w):
    with mpmath.workdps(40):
        corners = itertools.product((0, 1), repeat=len(c))
        total = sum((-1) ** sum(corner) / (1 + mpmath.fdot(c.tolist(), corner)) for corner in corners)
    return lambda x: (1 + x @ c) ** -(len(c) + 1), float(total) / math.factorial(len(c)) / np.prod(c)


def gaussian(c, w):
    exact = math.prod(
        math.sqrt(math.pi) / 2 / a * (math.erf(a * (1 - b)) + math.erf(a * b)) for a, b in zip(c, w, strict=True)
    )
    return lambda x: sz.exp(-sz.sum((c * (x - w)) ** 2, 1)), exact


def kink(c, w):
    exact = np.prod((2 - np.exp(-c * w) - np.exp(-c * (1 - w))) / c)
    return lambda x: sz.exp(-sz.sum(c * abs(x - w), 1)), exact


def jump(c, w):
    ends = np.where(np.arange(len(c)) < 2, w, 1)
    return lambda x: sz.where(sz.all(x <= ends, 1), sz.exp(x @ c), 0), np.prod(np.expm1(c * ends) / c)
