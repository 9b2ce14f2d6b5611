"""Derives the constants of the elementwise formulas.

Usage: python tools/derive_coefficients.py | clang-format --assume-filename=a.cpp > src/math/coefficients.inc
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath as mp

type Real = Any  # mpmath has no type annotations
type Function = Callable[[Real], Real]

PRECISIONS = (24, 53)
TABLE_SIZE = 32
mp.mp.prec = 300


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def on_grid(value: Real, bits: int) -> Real:
    return mp.ldexp(mp.nint(mp.ldexp(value, bits)), -bits)


def literal(value: Real) -> str:
    mantissa, exponent = float(value).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}"


def literals(values: Sequence[Real]) -> str:
    return ", ".join(literal(value) for value in values)


def nodes(low: Real, high: Real, count: int) -> list[Real]:
    return [low + (high - low) * (1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * count))) / 2 for i in range(count)]


def least_squares(columns: list[list[Real]], target: list[Real], weights: list[Real]) -> list[Real]:
    weighted = [[w * value for w, value in zip(weights, column, strict=True)] for column in columns]
    gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in weighted])
    return list(mp.lu_solve(gram, mp.matrix([mp.fdot(a, target) for a in weighted])))


def residuals(columns: list[list[Real]], target: list[Real], solution: list[Real]) -> list[Real]:
    return [want - mp.fdot(row, solution) for *row, want in zip(*columns, target, strict=True)]


def minimax(columns: list[list[Real]], target: list[Real], bits: int) -> list[Real]:
    """Lawson's reweighting, after which the coefficients are rounded in turn and the later ones refitted."""
    weights = [mp.mpf(1)] * len(target)
    for _ in range(12):
        errors = [abs(error) for error in residuals(columns, target, least_squares(columns, target, weights))]
        largest = max(errors)
        weights = [w * (error / largest + 0.01) for w, error in zip(weights, errors, strict=True)]
    solution = []
    for first in range(len(columns)):
        solution.append(rounded(least_squares(columns[first:], target, weights)[0], bits))
        target = residuals(columns[first : first + 1], target, solution[-1:])
    return solution


def by_precision(name: str, comment: str, parameter: str, bodies: Sequence[str]) -> str:
    return (
        f"// {comment}\ntemplate <class V>\nSUANZI_FORMULA V {name}({parameter}) {{\n"
        f"if constexpr (kIsSingle<V>) {{ return {bodies[0]}; }} else {{ return {bodies[1]}; }}\n}}\n"
    )


@dataclass
class Series:
    """A polynomial for `function`. `weight` turns its error into the relative error of the formula that uses it."""

    name: str
    meaning: str
    function: Function
    weight: Function
    low: float
    high: tuple[float, float]
    terms: tuple[int, int]  # for float and double; 0 where a type does not use it

    def fit(self, which: int) -> tuple[str, str]:
        points = nodes(mp.mpf(self.low), mp.mpf(self.high[which]), 6 * self.terms[which] + 20)
        weights = [self.weight(x) for x in points]
        columns = [[w * x**k for w, x in zip(weights, points, strict=True)] for k in range(self.terms[which])]
        target = [w * self.function(x) for w, x in zip(weights, points, strict=True)]
        solution = minimax(columns, target, PRECISIONS[which])
        error = max(abs(value) for value in residuals(columns, target, solution))
        return f"horner(x, {literals(solution)})", f"2^{float(mp.log(error, 2)):.1f}"

    def source(self) -> str:
        bodies, errors = zip(*(self.fit(which) for which in (0, 1) if self.terms[which]), strict=True)
        comment = f"{self.meaning}. Adds a relative error of {' or '.join(errors)}."
        if len(bodies) == 2:
            return by_precision(self.name, comment, "V x", bodies)
        return f"// {comment}\ntemplate <class V>\nSUANZI_FORMULA V {self.name}(V x) {{ return {bodies[0]}; }}\n"


def of_root(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square))


def normal_tail(a: Real) -> Real:
    return mp.ncdf(-a) * mp.exp(a * a / 2)


def normal_tail_ratio() -> str:
    """A rational function, fitted by dividing each round's residual by the previous round's denominator."""
    bodies = []
    for bits, degree, high in zip(PRECISIONS, (4, 10), (15, 39), strict=True):
        points = [x * x for x in nodes(mp.mpf(0), mp.sqrt(high), 120)]
        values = [normal_tail(x) for x in points]
        below = [mp.mpf(1)]
        for _ in range(4):
            rows = [(x, y, 1 / (y * mp.polyval(below, x, asc=True))) for x, y in zip(points, values, strict=True)]
            columns = []
            for k in range(1, degree + 2):
                columns.append([-w * y * x**k for x, y, w in rows])
                columns.append([w * x**k for x, _, w in rows])
            solution = minimax(columns[:-1], [w * (y - 0.5) for _, y, w in rows], bits)
            above, below = [0.5, *solution[1::2]], [1, *solution[::2]]
        bodies.append(f"horner(x, {literals(above)}) / horner(x, {literals(below)})")
    comment = "exp(x^2 / 2) times the normal distribution's tail beyond x, from 0 to 15 or 39."
    return by_precision("normal_tail_ratio", comment, "V x", bodies)


def constant(name: str, comment: str, value: Callable[[int], Real]) -> str:
    values = literals([rounded(value(bits), bits) for bits in PRECISIONS])
    return f"// {comment}\ntemplate <class V>\nSUANZI_FORMULA V {name}() {{ return per_type<V>({values}); }}\n"


def error_of(value: Real, bits: int) -> Real:
    return value - rounded(value, bits)


def in_double(name: str, comment: str, value: Real) -> str:
    return f"// {comment}\nconstexpr double {name} = {literal(rounded(value, 53))};\n"


def table(name: str, comment: str, entry: Callable[[int], Real]) -> str:
    values = literals([rounded(entry(i), 53) for i in range(TABLE_SIZE)])
    return f"// {comment}\nSUANZI_TABLE double {name}[{TABLE_SIZE}] = {{{values}}};\n"


def inverse(i: int) -> Real:
    """The first and last are powers of two, so that logarithms near 1 do not cancel."""
    return on_grid(1 / (1 + (i + mp.mpf(0.5)) / TABLE_SIZE), 1 if i in (0, TABLE_SIZE - 1) else 6)


def short(value: Real) -> Real:
    """So few bits that multiples by any exponent, in 32nds too, and sums of those are exact."""
    return on_grid(value, 36)


def log_head(value: Real) -> Real:
    return on_grid(value, 42)


def two_over_pi_chunk(i: int) -> Real:
    with mp.workprec(2000):
        return mp.floor(mp.ldexp(2 / mp.pi, 48 * (i + 1))) % 2**48


def root_of_two(i: int) -> Real:
    return mp.mpf(2) ** (mp.mpf(i) / TABLE_SIZE)


SERIES = [
    Series(
        "expm1_series",
        "(expm1(x) - x) / x^2 for |x| <= ln(2) / 2",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        -0.3467,
        (0.3467, 0.3467),
        (5, 10),
    ),
    Series(
        "narrow_expm1_series",
        "(expm1(x) - x) / x^2 for |x| <= ln(2) / 64, in double",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2,
        -0.0112,
        (0.0112, 0.0112),
        (0, 5),
    ),
    Series(
        "sinh_series",
        "(sinh(r) - r) / r^3 in x = r^2, for r <= 1",
        of_root(lambda r: (mp.sinh(r) - r) / r**3),
        of_root(lambda r: r**3 / mp.sinh(r)),
        0,
        (1, 1),
        (3, 7),
    ),
    Series(
        "log1p_series",
        "(log1p(x) - x) / x^2 for 1 + x within a factor of sqrt(2) of 1, in float",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        -0.293,
        (0.4143, 0),
        (8, 0),
    ),
    Series(
        "atanh_series",
        "(2 atanh(r) - 2r) / r^3 in x = r^2, for r <= 0.172, in double",
        of_root(lambda r: 2 * (mp.atanh(r) - r) / r**3),
        lambda x: x / 2,
        0,
        (0, 0.02945),
        (0, 7),
    ),
    Series(
        "narrow_log1p_series",
        "(log1p(x) - x + x^2 / 2) / x^3 for x in [-0.023, 1 / 32], in double",
        lambda x: (mp.log1p(x) - x + x**2 / 2) / x**3,
        lambda x: x**2,
        -0.023,
        (1 / 32, 1 / 32),
        (0, 8),
    ),
    Series(
        "rough_log2_series",
        "log2((1 + r) / (1 - r)) / r in x = r^2, for r <= 0.172, in double for a float result",
        of_root(lambda r: 2 * mp.atanh(r) / r / mp.ln2),
        lambda x: mp.ln2 / 2,
        0,
        (0, 0.02945),
        (0, 5),
    ),
    Series(
        "rough_exp2_series",
        "(2^x - 1) / x for |x| <= 1 / 2, in double for a float result",
        lambda x: mp.expm1(x * mp.ln2) / x,
        lambda x: x / 2**x,
        -0.5,
        (0, 0.5),
        (0, 6),
    ),
    Series(
        "sin_series",
        "(sin(r) - r) / r^3 in x = r^2, for r a little past pi / 4",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        of_root(lambda r: r**3 / mp.sin(r)),
        0,
        (0.626, 0.62),
        (3, 6),
    ),
    Series(
        "cos_series",
        "(cos(r) - 1) / r^2 in x = r^2, for r a little past pi / 4",
        of_root(lambda r: (mp.cos(r) - 1) / r**2),
        of_root(lambda r: r**2 / mp.cos(r)),
        0,
        (0.626, 0.62),
        (4, 7),
    ),
    Series(
        "atan_series",
        "(atan(r) - r) / r^3 in x = r^2, for r <= 1",
        of_root(lambda r: (mp.atan(r) - r) / r**3),
        of_root(lambda r: r**3 / mp.atan(r)),
        0,
        (1, 1),
        (8, 20),
    ),
    Series(
        "erf_series",
        "erf(r) / r - 1 in x = r^2, for r <= 1",
        of_root(lambda r: mp.erf(r) / r - 1),
        of_root(lambda r: r / mp.erf(r)),
        0,
        (1, 1),
        (7, 12),
    ),
    Series(
        "log_erfc_series",
        "log(erfc(1 + x)) from 0 until erf rounds to 1",
        lambda x: mp.log(mp.erfc(1 + x)),
        lambda x: mp.erfc(1 + x),
        0,
        (3, 5),
        (7, 17),
    ),
    Series(
        "lgamma_series",
        "lgamma(2 + x) / x for x in [-0.75, 0.25], in double",
        lambda x: mp.loggamma(2 + x) / x,
        lambda x: x / mp.loggamma(2 + x),
        -0.75,
        (0, 0.25),
        (0, 21),
    ),
]


def main() -> None:
    half_pi = mp.pi / 2
    pieces = [
        "// Constants printed by tools/derive_coefficients.py. Pairs of figures are for float and double.\n",
        constant("ln2_error", "ln 2 less its rounded value.", lambda bits: error_of(mp.ln2, bits)),
        in_double("kLn2Short", "ln 2 in so few bits that its product with n / 32 is exact.", short(mp.ln2)),
        in_double("kLn2PastShort", "The rest of ln 2.", mp.ln2 - short(mp.ln2)),
        in_double("kLn2Head", "ln 2 on the same grid as kLogHead.", log_head(mp.ln2)),
        in_double("kLn2Tail", "The rest of ln 2.", mp.ln2 - log_head(mp.ln2)),
        constant("half_pi_error", "pi / 2 less its rounded value.", lambda bits: error_of(half_pi, bits)),
        constant("half_pi_second_error", "What that still lacks.", lambda b: error_of(error_of(half_pi, b), b)),
        *(series.source() for series in SERIES),
        normal_tail_ratio(),
        table("kShortInverse", "The inverse of the numbers from 1 + i / 32 on, in six bits.", inverse),
        table("kLogHead", "Minus its logarithm, on a coarse grid.", lambda i: log_head(-mp.log(inverse(i)))),
        table("kLogTail", "The rest of that.", lambda i: -mp.log(inverse(i)) - log_head(-mp.log(inverse(i)))),
        table("kRootOfTwo", "2^(i / 32).", root_of_two),
        table("kRootOfTwoError", "Its rounding error.", lambda i: error_of(root_of_two(i), 53)),
        table("kTwoOverPi", "The binary digits of 2 / pi, 48 at a time.", two_over_pi_chunk),
        table("kArctangent", "atan(i / 16).", lambda i: mp.atan(mp.mpf(i) / 16)),
        table("kArctangentError", "Its rounding error.", lambda i: error_of(mp.atan(mp.mpf(i) / 16), 53)),
    ]
    print("\n".join(pieces), end="")


if __name__ == "__main__":
    main()
