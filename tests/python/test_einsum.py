import contextlib
import string

import numpy as np
import pytest
import suanzi as sz
from numpy.testing import assert_allclose, assert_array_equal
from support.products import scattered, small_integers


def random_equation(rng, operand_count):
    """An equation and its operands' shapes, with repeated labels, ellipses, spaces and lengths of 1 that broadcast."""
    lengths = {label: rng.choice([1, 2, 2, 3, 3, 4]) for label in rng.choice(list("abcxyzABZ"), 6).tolist()}
    ellipsis = rng.integers(1, 4, rng.integers(3))
    terms, shapes = [], []
    for _ in range(operand_count):
        labels = rng.choice(list(lengths), rng.integers(5)).tolist()
        own = {label: 1 if rng.random() < 0.1 else length for label, length in lengths.items()}
        shape = [own[label] for label in labels]
        if rng.random() < 0.3:
            at = rng.integers(len(labels) + 1)
            labels.insert(at, "...")
            shape[at:at] = np.where(rng.random(len(ellipsis)) < 0.3, 1, ellipsis)[rng.integers(len(ellipsis) + 1) :]
        terms.append(rng.choice(["", " "]).join(labels))
        shapes.append(shape)
    equation = ",".join(terms)
    if rng.random() < 0.75:
        output = [label for label in lengths if label in equation and rng.random() < 0.5] + ["..."] * ("." in equation)
        equation += " -> " + "".join(rng.permutation(output).tolist())
    return equation, shapes


@pytest.mark.parametrize("operand_count", [1, 2, 3, 5, 12])
@pytest.mark.parametrize("dtype", ["float64", "complex128", "int64", "bool"])
def test_random_equations(operand_count, dtype, device, rng):
    for _ in range(300 // operand_count):
        equation, shapes = random_equation(rng, operand_count)
        operands = [small_integers(rng, shape, dtype) for shape in shapes]
        got = sz.einsum(equation, *(scattered(rng, operand, device) for operand in operands))
        assert_array_equal(np.asarray(got), np.einsum(equation, *operands), strict=True, err_msg=f"{equation} {shapes}")


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("b, i, o, x, y", [(20, 32, 32, 12, 12), (3, 70, 5, 7, 3), (66, 3, 67, 5, 4)])
def test_spectral_convolution(b, i, o, x, y, dtype, device, rng):
    spectrum, weights = small_integers(rng, (b, i, x + 2, y + 1), dtype), small_integers(rng, (i, o, x, y), dtype)
    for modes in [
        sz.asarray(spectrum, device=device)[..., :x, :y],
        sz.asarray(spectrum[..., :x, :y].copy(), device=device),
    ]:
        got = sz.einsum("bixy,ioxy->boxy", modes, sz.asarray(weights, device=device))
        assert_array_equal(np.asarray(got), np.einsum("bixy,ioxy->boxy", spectrum[..., :x, :y], weights))


@pytest.mark.parametrize("pairs", [2, 5, 20])
def test_the_order_avoids_huge_intermediates(pairs, device):
    """Taken from the left, the first two vectors alone would need eight terabytes."""
    labels = string.ascii_letters[:pairs]
    vector = sz.broadcast_to(sz.asarray(2.0**-10, device=device), (2**20,))
    assert sz.einsum(",".join(labels * 2), *[vector] * (2 * pairs)).item() == 1


def test_a_thousand_operands(device):
    x = sz.asarray([1.0, -1.0, 1.001], device=device)
    assert_allclose(np.asarray(sz.einsum(",".join("i" * 1001) + "->i", *[x] * 1001)), [1, -1, 1.001**1001], rtol=1e-12)


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_fifteen_batch_axes(dtype, device, rng):
    x = small_integers(rng, (2,) * 16, dtype)
    tensor = sz.asarray(x, device=device)
    assert_array_equal(np.asarray(sz.einsum("...i,...i", tensor, tensor)), (x * x).sum(-1))


@pytest.mark.parametrize(
    "equation, shapes", [("ij,jk", [(2, 0), (0, 3)]), ("ij,j", [(0, 2), (2,)]), ("i,i", [(0,), (1,)])]
)
def test_empty_operands(equation, shapes, device):
    got = sz.einsum(equation, *(sz.ones(shape, device=device) for shape in shapes))
    assert_array_equal(np.asarray(got), np.einsum(equation, *map(np.ones, shapes)), strict=True)


def test_dtypes_meet_before_any_sum(device):
    counts, halves = sz.full((300,), 100, dtype=sz.int8, device=device), sz.ones((2,), dtype=sz.float16, device=device)
    assert_array_equal(np.asarray(sz.einsum("i,j,->", counts, halves, 0.5)), np.float16(30000), strict=True)


def test_the_result_is_no_view(device):
    x = sz.ones((2, 2), device=device)
    sz.einsum("ij->ji", x)[0, 1] = 5
    assert x.tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    "equation, shapes, cause",
    [
        ("ij,jk", [(2, 3)], "for 2 operands, but was given 1"),
        ("", [], "was given 0"),
        ("i1", [(2, 3)], "stray '1'"),
        ("i..", [(2, 3)], r"stray '\.'"),
        ("ij-ji", [(2, 3)], "stray '-'"),
        ("ij->i->j", [(2, 3)], "one '->'"),
        ("ij->i,j", [(2, 3)], "stray ','"),
        ("ié", [(2, 3)], "byte 195"),
        ("...i...", [(2, 3)], "twice"),
        ("ijk", [(2, 3)], "3 labels"),
        ("i", [(2, 3)], "1 labels"),
        ("a" * 17, [(2,)], "16 axes"),
        ("ij->k", [(2, 3)], "'k', which no operand has"),
        ("ij->ii", [(2, 3)], "repeats label 'i'"),
        ("...j->j", [(2, 3)], "output needs '...'"),
        ("ii", [(1, 3)], "equally long"),
        (
            "ij,jk",
            [(2, 64), (67, 3)],
            "'j' has length 64 in operand 0 of shape .2, 64. and 67 in operand 1 of shape .67, 3.",
        ),
        ("...,...", [(2,), (3,)], "an axis of '...' has length 2"),
        ("abcdefghi,jklmnopq", [(1,) * 9, (1,) * 8], "16"),
    ],
)
def test_equations_that_are_refused(equation, shapes, cause):
    with pytest.raises(ValueError, match=f"einsum: .*{cause}"):
        sz.einsum(equation, *map(np.ones, shapes))


def test_any_text_is_computed_as_numpy_does_or_refused(rng):
    x = small_integers(rng, (2, 2), "float64")

    def outcome(library, equation):
        with contextlib.suppress(ValueError):
            return library.einsum(equation, *[x] * (equation.count(",") + 1)).tolist()

    for _ in range(3000):
        equation = "".join(rng.choice(["i", "j", "ij", "K", ",", "->", "...", " ", ".", ">"], rng.integers(6)))
        assert outcome(sz, equation) == outcome(np, equation), equation
