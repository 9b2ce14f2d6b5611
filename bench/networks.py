"""Derivatives of a small network at many points, written once for Suanzi, JAX and PyTorch."""

import importlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

type Tensor = Any
type Function = Callable[..., Any]

VISCOSITY = 0.01 / 3.141592653589793


def transforms_of(xp: Any) -> Any:
    """Something with the library's jit, grad, vmap, jvp, jacfwd, hessian, value_and_grad and elu."""
    if xp.__name__ == "suanzi":
        return xp
    if xp.__name__ == "jax.numpy":
        jax = importlib.import_module("jax")
        return SimpleNamespace(**vars(jax), elu=jax.nn.elu)

    def value_and_grad(f: Function) -> Function:
        return lambda *args: xp.func.grad_and_value(f)(*args)[::-1]

    return SimpleNamespace(**vars(xp.func), value_and_grad=value_and_grad, elu=xp.nn.functional.elu)


class Problems:
    """Each public method takes the weights and biases in turn, and then the points."""

    def __init__(self, xp: Any, activation: str) -> None:
        self.xp, self.t, self.name = xp, transforms_of(xp), activation
        self.activation = self.t.elu if activation == "elu" else getattr(xp, activation)

    def _network(self, weights: list[Tensor], x: Tensor) -> Tensor:
        for w, b in zip(weights[:-2:2], weights[1:-2:2], strict=True):
            x = self.activation(x @ w + b)
        return x @ weights[-2] + weights[-1]

    def _field(self, weights: list[Tensor]) -> Function:
        return lambda point: self._network(weights, point)[0]

    def _step(self, residual: Function, weights: list[Tensor], points: Tensor) -> Any:
        """The loss and its gradient, from the residual at one point."""
        at_points = self.t.vmap(residual, (None, 0))
        return self.t.value_and_grad(lambda weights: (at_points(weights, points) ** 2).mean())(weights)

    def jacobian(self, weights: list[Tensor], points: Tensor) -> Tensor:
        return self.t.vmap(self.t.grad(self._field(weights)))(points)

    def hessian(self, weights: list[Tensor], points: Tensor) -> Tensor:
        return self.t.vmap(self.t.hessian(self._field(weights)))(points)

    def laplacian(self, weights: list[Tensor], points: Tensor) -> Tensor:
        u = self._field(weights)
        if self.xp.__name__ == "suanzi":
            return self.t.vmap(self.t.laplacian(u))(points)
        return self.t.vmap(lambda point: self.xp.trace(self.t.hessian(u)(point)))(points)

    def burgers(self, weights: list[Tensor], points: Tensor) -> Any:
        def residual(weights: list[Tensor], point: Tensor) -> Tensor:
            u = self._field(weights)
            slopes = self.t.grad(u)(point)
            return slopes[1] + u(point) * slopes[0] - VISCOSITY * self.t.hessian(u)(point)[0, 0]

        return self._step(residual, weights, points)

    def navier_stokes(self, weights: list[Tensor], points: Tensor) -> Any:
        """Steady flow in three dimensions. The outputs are the velocity and the pressure."""

        def residual(weights: list[Tensor], point: Tensor) -> Tensor:
            def flow(point: Tensor) -> Tensor:
                return self._network(weights, point)

            slopes, curvatures = self.t.jacfwd(flow)(point), self.t.jacfwd(self.t.jacfwd(flow))(point)
            diffusion = curvatures[:3, 0, 0] + curvatures[:3, 1, 1] + curvatures[:3, 2, 2]
            momentum = slopes[:3] @ flow(point)[:3] + slopes[3] - VISCOSITY * diffusion
            return self.xp.stack([*(momentum[i] for i in range(3)), self.xp.trace(slopes[:3])])

        return self._step(residual, weights, points)

    def plate(self, weights: list[Tensor], points: Tensor) -> Any:
        def of_second_order(f: Function) -> Function:
            return lambda point: self.xp.trace(self.t.hessian(f)(point))

        laplacian = self.t.laplacian if self.xp.__name__ == "suanzi" else of_second_order
        return self._step(lambda weights, point: laplacian(laplacian(self._field(weights)))(point) - 1, weights, points)

    # The peers' fastest forms, in which only the needed derivatives are carried forward through the layers.

    def _slopes(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y = self.activation(z)
        if self.name == "tanh":
            return y, 1 - y * y, -2 * y * (1 - y * y)
        if self.name == "sin":
            return y, self.xp.cos(z), -y
        return y, self.xp.where(z > 0, 1, y + 1), self.xp.where(z > 0, 0, y + 1)

    def _taylor(self, weights: list[Tensor], points: Tensor, curved: int) -> tuple[Tensor, list[Tensor], Tensor]:
        """The outputs, their slope along each coordinate, and their Laplacian in the first `curved` coordinates."""
        z, slopes, curvature = points @ weights[0] + weights[1], list(weights[0]), 0
        for w, b in zip(weights[2::2], weights[3::2], strict=True):
            y, first, second = self._slopes(z)
            curvature = (first * curvature + second * sum(slope * slope for slope in slopes[:curved])) @ w
            z, slopes = y @ w + b, [(first * slope) @ w for slope in slopes]
        return z, slopes, curvature

    def laplacian_by_hand(self, weights: list[Tensor], points: Tensor) -> Tensor:
        return self._taylor(weights, points, points.shape[1])[2][:, 0]

    def burgers_by_hand(self, weights: list[Tensor], points: Tensor) -> Any:
        def loss(weights: list[Tensor]) -> Tensor:
            u, (along_x, along_t), curvature = self._taylor(weights, points, 1)
            return ((along_t + u * along_x - VISCOSITY * curvature) ** 2).mean()

        return self.t.value_and_grad(loss)(weights)

    def navier_stokes_by_hand(self, weights: list[Tensor], points: Tensor) -> Any:
        def loss(weights: list[Tensor]) -> Tensor:
            flow, slopes, diffusion = self._taylor(weights, points, 3)
            transport = sum(flow[:, i : i + 1] * slope[:, :3] for i, slope in enumerate(slopes))
            pressure = self.xp.stack([slope[:, 3] for slope in slopes], 1)
            divergence = sum(slope[:, i] for i, slope in enumerate(slopes))
            momentum = transport + pressure - VISCOSITY * diffusion[:, :3]
            return ((momentum**2).sum() + (divergence**2).sum()) / (4 * len(points))

        return self.t.value_and_grad(loss)(weights)


def problem(xp: Any, name: str, activation: str, peers_form: str) -> Function:
    """Suanzi's is jitted here, and the peers' by the harness."""
    problems = Problems(xp, activation)
    return xp.jit(getattr(problems, name)) if xp.__name__ == "suanzi" else getattr(problems, peers_form)  # type: ignore[no-any-return]


def first_call(xp: Any, *arguments: Any) -> Any:
    """Traces, plans and runs the Burgers step anew."""
    problems = Problems(xp, "tanh")
    return problems.t.jit(problems.burgers)(*arguments)


def rosenbrock_hessian(xp: Any) -> Function:
    t = transforms_of(xp)
    hessian = t.hessian(lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())
    return t.jit(hessian) if xp.__name__ == "suanzi" else hessian  # type: ignore[no-any-return]
