"""A tensor behaves as someone who knows NumPy expects."""

import copy
import operator
import pickle
import weakref
from fractions import Fraction

import numpy as np
import pytest
import suanzi as sz
from support.dtypes import ALL
from support.values import assert_same_bits, draw

ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
]
A, B = np.array([[7, 2], [5, 4]]), np.array([[1, 2], [4, 8]])


@pytest.mark.parametrize("name", [*ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge"])
def test_binary_operators_with_anything_on_either_side(name):
    apply = getattr(operator, name)
    others = [sz.asarray(B), B, B.tolist()] + ([] if name == "matmul" else [2, np.int64(2)])
    for other in others:
        for got, want in [
            (apply(sz.asarray(A), other), apply(A, np.array(other))),
            (apply(other, sz.asarray(B)), apply(np.array(other), B)),
        ]:
            assert isinstance(got, sz.Tensor)
            assert_same_bits(got, want)


@pytest.mark.parametrize("name", ARITHMETIC)
def test_in_place_operators_write_to_the_same_memory(name):
    apply = getattr(operator, "i" + name.rstrip("_"))
    memory = A.astype(float if name == "truediv" else int)
    want, tensor = apply(memory.copy(), B), sz.asarray(memory)
    assert apply(tensor, B) is tensor
    assert_same_bits(memory, want)

    array = A.astype(memory.dtype)
    assert apply(array, sz.asarray(B)) is array
    assert_same_bits(array, want)


def test_an_in_place_operator_keeps_the_dtype_and_shape():
    x = sz.asarray(A, copy=True)
    with pytest.raises(TypeError, match=r"int64.*float64"):
        x /= 2
    with pytest.raises(ValueError, match="shape"):
        x += np.ones((3, 2, 2), int)
    assert_same_bits(x, A)


def test_unary_operators_and_divmod():
    x = sz.asarray(A - 5)
    for apply in (operator.neg, operator.pos, operator.invert, abs):
        assert_same_bits(apply(x), apply(A - 5))
    assert_same_bits(divmod(x, B), divmod(A - 5, B))
    assert_same_bits(divmod(A, sz.asarray(B)), divmod(A, B))


def test_operators_leave_unknown_objects_their_turn():
    class Eager:
        def __radd__(self, other):
            return "reflected"

    x = sz.ones(2)
    assert x + Eager() == "reflected"
    assert (operator.eq(x, None), x != "text") == (False, True)
    for attempt in (
        lambda: x + "text",
        lambda: x < None,
        lambda: pow(x, 2, 3),
        lambda: divmod(x, None),
        lambda: hash(x),
    ):
        with pytest.raises(TypeError):
            attempt()


def test_properties():
    array = (np.arange(24) * (1 + 2j)).astype(np.complex64).reshape(2, 3, 4)[:, ::-1]
    x = sz.asarray(array)
    for name in ("shape", "ndim", "size", "dtype", "device", "itemsize", "nbytes", "strides"):
        assert getattr(x, name) == getattr(array, name)
    for name in ("T", "mT", "real", "imag"):
        assert_same_bits(getattr(x, name), getattr(array, name))
    x.real, x.imag = 1, [1, 2, 3, 4]
    x.imag *= 2
    assert array[0, 0].tolist() == [1 + 2j, 1 + 4j, 1 + 6j, 1 + 8j]
    with pytest.raises(TypeError, match="not complex"):
        sz.ones(2).imag = 1
    assert weakref.ref(x)() is x


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}()" for name in ["sum", "prod", "mean", "var", "std", "max", "min", "any", "all", "cumsum", "copy"]),
        *(
            f"{name}()"
            for name in ["conj", "conjugate", "round", "ravel", "flatten", "squeeze", "transpose", "nonzero"]
        ),
        *["sum(0)", "mean(axis=(0, 2), keepdims=True)", "var(2, ddof=1)", "cumsum(2)", "astype(np.int8)", "clip(1, 3)"],
        *[
            "clip(max=2)",
            "reshape(4, 2)",
            "reshape((2, -1))",
            "reshape(-1)",
            "transpose(1, 0, 2)",
            "transpose([2, 0, 1])",
        ],
        *[
            "swapaxes(0, -1)",
            "swapaxes(2, -1)",
            "take([1, 0], axis=2)",
            "squeeze(1)",
            "diagonal(0, 0, 2)",
            "trace(0, 0, 2)",
        ],
    ],
)
def test_methods(call):
    array = np.array([[[0.0, 4, 0, 4]], [[4, 0, 0, 4]]]) if "ddof" not in call else np.array([[[1.0, 3, 5]]])
    assert_same_bits(eval(f"x.{call}", {"x": sz.asarray(array), "np": np}), eval(f"x.{call}", {"x": array, "np": np}))


def test_copies_are_independent():
    x = sz.asarray(A, copy=True)
    copies = [
        x.copy(),
        x.flatten(),
        +x,
        x.astype(x.dtype),
        copy.copy(x),
        copy.deepcopy([x])[0],
        sz.asarray(x, copy=True),
    ]
    x.fill(0)
    assert all(each.flatten().tolist() == [7, 2, 5, 4] for each in copies)
    assert x.astype(x.dtype, copy=False) is x is sz.asarray(x)


def test_length_iteration_and_membership():
    x = sz.asarray(A)
    assert len(x) == 2
    assert [row.tolist() for row in x] == [row.tolist() for row in reversed(x)][::-1] == A.tolist()
    assert (5 in x, 6 in x, None in x) == (True, False, False)
    assert list(sz.zeros((0, 2))) == []
    for attempt in (len, iter):
        with pytest.raises(TypeError, match="rank 0"):
            attempt(x.sum())


def test_conversion_to_python_numbers():
    assert (bool(sz.asarray([0.5])), int(sz.asarray(-2.7)), float(sz.asarray([[3]])), complex(sz.asarray(2j))) == (
        True,
        -2,
        3,
        2j,
    )
    assert ("abc"[sz.asarray(1)], round(sz.asarray(2.567), 1), round(sz.asarray(2.5))) == ("b", 2.6, 2)
    for dtype in ALL:
        x = sz.ones((1, 1), dtype)
        python_type = {"b": bool, "i": int, "u": int, "f": float, "c": complex}[x.dtype.kind]
        assert (type(x.item()), type(x.tolist()[0][0]), x.item()) == (python_type, python_type, 1)
    for size in (0, 2):
        with pytest.raises(ValueError, match=r"ambiguous.*any\(\)"):
            bool(sz.ones(size))
        with pytest.raises(ValueError, match="one element"):
            sz.ones(size).item()
    for attempt in (
        lambda: float(sz.ones(2)),
        lambda: float(sz.asarray(1j)),
        lambda: range(sz.asarray(1.0)),
        lambda: range(sz.asarray([1])),
    ):
        with pytest.raises(TypeError):
            attempt()


def test_text():
    assert repr(sz.asarray(A, sz.int8)) == "Tensor([[7, 2],\n        [5, 4]], dtype=int8)"
    assert repr(sz.asarray(1.5, sz.bfloat16)) == "Tensor(1.5, dtype=bfloat16)"
    assert repr(sz.zeros((0, 3))) == "Tensor([], shape=(0, 3), dtype=float64)"
    assert (
        repr(sz.broadcast_to(sz.asarray(1), 10**12))
        == "Tensor([1, 1, 1, ..., 1, 1, 1], shape=(1000000000000,), dtype=int64)"
    )
    for array in (A, np.arange(7 * 6 * 50).reshape(7, 6, 50), np.float32(0.1)):
        assert str(sz.asarray(array)) == f"{sz.asarray(array)}" == str(array)
    assert f"{sz.asarray(np.pi):6.2f} {sz.asarray([255]):x}" == "  3.14 ff"
    with pytest.raises(TypeError, match="one element"):
        format(sz.ones(2), ".1f")


@pytest.mark.parametrize("dtype", ALL)
def test_pickling(dtype, rng, device):
    for shape in [(), (0, 2), (3, 4)]:
        array = draw(rng, shape, dtype).T
        for protocol in (2, pickle.HIGHEST_PROTOCOL):
            restored = pickle.loads(pickle.dumps(sz.asarray(array, device=device), protocol))
            assert_same_bits(restored, array)
            assert (restored.device, restored.is_read_only) == (device, False)
    assert pickle.loads(pickle.dumps(getattr(sz, dtype))) is getattr(sz, dtype)


STORED = (
    b"\x80\x03csuanzi._pickling\nrestore\n(K\x01X\x05\x00\x00\x00int16K\x02K\x01\x86X\x03\x00\x00\x00cpu"
    b"C\x04\x01\x02\xff\xfftR."
)


def test_a_stored_pickle_still_loads():
    assert_same_bits(pickle.loads(STORED), np.int16([[513], [-1]]))


def test_a_damaged_or_newer_pickle_is_refused():
    with pytest.raises(ValueError, match="format 2"):
        pickle.loads(STORED.replace(b"(K\x01", b"(K\x02"))
    with pytest.raises(ValueError, match="shape"):
        pickle.loads(STORED.replace(b"K\x02K\x01", b"K\x09K\x01"))
    with pytest.raises(ValueError, match="middle of an element"):
        pickle.loads(STORED.replace(b"int16", b"int64"))


@pytest.mark.parametrize("name", ALL)
def test_dtypes(name):
    dtype = getattr(sz, name)
    for spelling in (dtype, name, np.dtype(name), np.dtype(name).type):
        assert sz.zeros(1, spelling).dtype is dtype
        assert dtype == spelling
        assert spelling == dtype
    assert [other for other in (*ALL, None, "nonsense", 3) if dtype == other] == [name]
    assert np.zeros(1, dtype).dtype == np.dtype(name)
    assert (str(dtype), repr(dtype), dtype.itemsize) == (name, f"suanzi.{name}", np.dtype(name).itemsize)
    assert dtype(1).dtype is dtype
    assert name == "bfloat16" or {np.dtype(name): 1}[dtype] == 1


def test_creation_defaults():
    made = [sz.asarray(value).dtype for value in (True, 1, 1.0, 1j, [], [1, 2.0], range(2), [sz.float32(1)])]
    assert made == ["bool", "int64", "float64", "complex128", "float64", "float64", "int64", "float32"]
    assert [x.dtype for x in (sz.empty(1), sz.arange(2), sz.arange(2.0), sz.full(1, True), sz.linspace(0, 1))] == [
        float,
        int,
        float,
        bool,
        float,
    ]
    like = sz.empty_like(np.zeros((2, 3), np.int8), device="cpu")
    assert (like.shape, like.dtype) == ((2, 3), "int8")
    assert (sz.pi, sz.e, sz.inf, sz.newaxis, sz.nan != sz.nan) == (np.pi, np.e, np.inf, None, True)


def test_parameters_take_any_kind_of_number():
    for alpha in (2, np.float16(2), np.array(2), sz.asarray([2.0]), Fraction(2)):
        assert sz.elu(-sz.inf, alpha).item() == -2
    for shape in ([2, 1], np.array([2, 1]), sz.asarray([2, 1]), (np.int8(2), sz.asarray(1))):
        assert sz.zeros(shape).shape == (2, 1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sz.elu(), TypeError, "elu: the argument 'x' is missing"),
        (lambda: sz.elu(1.0, beta=1), TypeError, "elu: the argument 'beta' is unknown.*alpha"),
        (lambda: sz.elu(1.0, x=1.0), TypeError, "elu: the argument 'x' is given twice"),
        (lambda: sz.exp(1, 2), TypeError, "exp: 2 positional arguments are too many"),
        (lambda: sz.meshgrid(arrays=[1]), TypeError, "meshgrid: the argument 'arrays' is unknown"),
        (lambda: sz.exp(None), TypeError, "exp: x must be an array.*None"),
        (lambda: sz.exp([[1], [1, 2]]), ValueError, "exp: x does not make an array"),
        (lambda: sz.exp(np.zeros(2, np.longdouble)), TypeError, "exp: x has dtype"),
        (lambda: sz.exp(np.zeros((1,) * 17)), ValueError, "exp: .*16"),
        (lambda: sz.concat(3), TypeError, "concat: arrays must be a sequence"),
        (lambda: sz.zeros(2**70), ValueError, "zeros: shape must fit int64"),
        (lambda: sz.zeros(1, device="tpu"), ValueError, "zeros: .*tpu"),
        (lambda: sz.zeros(1, device=0), TypeError, "zeros: device must be a string"),
        (lambda: sz.zeros(1, device="cuda:99"), RuntimeError, "zeros: "),
        (lambda: sz.ones(2).std(correction=1, ddof=1), ValueError, "std: .*not both"),
        (lambda: sz.random.Generator(-1), ValueError, "Generator: seed is -1"),
        (lambda: sz.Tensor([1]), TypeError, "Tensor: .*asarray"),
    ],
)
def test_a_bad_call_says_what_is_wrong(call, error, message):
    with pytest.raises(error, match=f"^{message}"):
        call()
