"""Derivatives of networks. Suanzi's are written with nested transforms; the peers get their fastest form."""

from collections.abc import Iterator
from itertools import pairwise

from bench.workload import TIES_PEER, Array, Target, Workload, everywhere, multiplying

TWICE = Target(2)


def network(widths: list[int], points: int, dtype: str) -> tuple[dict[str, Array], str]:
    """The inputs, and the text that passes them."""
    inputs = {}
    for layer, (rows, columns) in enumerate(pairwise(widths)):
        bound = (3 / rows) ** 0.5
        inputs[f"w{layer}"] = Array((rows, columns), dtype, -bound, bound)
        inputs[f"b{layer}"] = Array((columns,), dtype, -0.5, 0.5)
    return inputs | {"x": Array((points, widths[0]), dtype, -1, 1)}, f"[{', '.join(inputs)}], x"


def row(
    name: str,
    target: Target = TWICE,
    *,
    by_hand: bool = True,
    products: int = 0,
    ends: tuple[int, int] = (2, 1),
    width: int = 50,
    activation: str = "tanh",
    points: int = 10_000,
    dtype: str = "float32",
) -> Workload:
    """`name` starts with a method of networks.Problems. The limit is `products` multiplications by each layer."""
    widths, method = [ends[0], *[width] * 4, ends[1]], name.split("/")[0]
    inputs, arguments = network(widths, points, dtype)
    form = f"{method}_by_hand" if by_hand else method
    setup = f"from bench.networks import problem\nstep = problem(xp, {method!r}, {activation!r}, {form!r})"
    # torch.compile is timed where it can compile the function, which it cannot through nested transforms.
    code = everywhere(f"step({arguments})", numpy=None, **({} if by_hand else {"compiled": None}))
    flops = 2 * products * points * sum(rows * columns for rows, columns in pairwise(widths))
    # torch.compile's float32 sums drift over many points.
    tolerance = 1e-3 if points > 100_000 else None
    limit = multiplying(flops) if flops else ""
    return Workload(f"network/{name}", inputs, code, target, limit, setup=setup, tolerance=tolerance)


def workloads(seed: int) -> Iterator[Workload]:
    yield row("jacobian", by_hand=False, products=2)
    yield row("hessian", by_hand=False, products=6)
    yield row("laplacian", Target(2.5), by_hand=False, products=4)
    yield row("laplacian/by-hand", Target(), products=4)
    yield row("burgers", Target(3), products=12)
    for width in (20, 128):
        yield row(f"burgers/width-{width}", width=width, products=12)
    for activation in ("sin", "elu"):
        yield row(f"burgers/{activation}", activation=activation, products=12)
    for points in (200, 200_000):
        yield row(f"burgers/{points}-points", points=points, products=12)
    yield row("burgers/float64", dtype="float64", products=24)
    yield row("navier_stokes", ends=(3, 4), products=15)
    yield row("plate", by_hand=False, points=2000)

    inputs, arguments = network([2, 50, 50, 50, 50, 1], 10_000, "float32")
    setup = "from bench.networks import first_call"
    code = dict.fromkeys(("suanzi", "jax-eager"), f"first_call(xp, {arguments})")
    yield Workload("network/burgers/first-call", inputs, code, Target(10), setup=setup)

    setup = "from bench.networks import rosenbrock_hessian\nhessian = rosenbrock_hessian(xp)"
    code = everywhere("hessian(x)", numpy=None, compiled=None)
    yield Workload("rosenbrock/hessian", {"x": Array((100,), "float64", -2, 2)}, code, TIES_PEER, setup=setup)
