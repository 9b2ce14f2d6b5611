"""Families of matrices that are hard for eigensolvers, and the residual that they are judged by."""

import numpy as np
import scipy.linalg

from support.values import widen


def normal(rng, n, is_complex):
    return rng.normal(size=(n, n)) + (1j * rng.normal(size=(n, n)) if is_complex else 0)


def rotated(a, rng, is_complex):
    q = np.linalg.qr(normal(rng, len(a), is_complex))[0]
    return q @ a @ q.conj().T


def jordan(rng, n, is_complex):
    return rotated(rng.choice([0, 1, -3]) * np.eye(n) + np.eye(n, k=1), rng, is_complex)


def repeated(rng, n, is_complex):
    return rotated(np.diag(rng.choice([0.0, 2], n)), rng, is_complex)


def badly_scaled(rng, n, is_complex):
    scales = 10 ** rng.uniform(-2.5, 2.5, n) if rng.random() < 0.5 else 10 ** rng.uniform(-8, 8, n)
    return normal(rng, n, is_complex) * scales[:, None] / scales


def graded(rng, n, is_complex):
    scales = np.logspace(0, rng.choice([-5, 5]), n)
    return normal(rng, n, is_complex) * scales[:, None] * scales


def wild(rng, n, is_complex):
    return normal(rng, n, is_complex) * 10 ** rng.uniform(-5, 5, (n, n))


def nearly_triangular(rng, n, is_complex):
    """Balancing can ruin its vectors."""
    return np.triu(normal(rng, n, is_complex)) + 1e-9 * np.roll(np.eye(n), 1, 0)


def companion(rng, n, is_complex):
    a = np.eye(n, k=-1) + 0 * normal(rng, n, is_complex)
    a[0] = -np.poly(rng.integers(1, 4, n) / 2)[1:]
    return a


def cycle(rng, n, is_complex):
    """The usual shifts make no progress on it."""
    return np.roll(np.eye(n), 1, 0) * (1j if is_complex else 1) * rng.integers(1, 9)


def skew(rng, n, is_complex):
    a = normal(rng, n, is_complex)
    return a - a.conj().T


def sparse_integers(rng, n, is_complex):
    return np.round(normal(rng, n, is_complex) * 0.6)


FAMILIES = [normal, jordan, repeated, badly_scaled, graded, wild, nearly_triangular, companion, cycle, skew]
FAMILIES += [sparse_integers]


def batch_of(family, rng, count, n, dtype):
    return np.stack([family(rng, n, "complex" in dtype) for _ in range(count)]).astype(dtype)


def residuals(a, values, vectors):
    """The largest |a v - value v| of each matrix, in units of its dtype's epsilon times its Frobenius norm."""
    wide, values, vectors = widen(a), widen(values), widen(vectors)
    worst = np.linalg.norm(wide @ vectors - vectors * values[..., None, :], axis=-2).max(-1)
    norms = np.linalg.norm(wide, axis=(-2, -1))
    return (worst / np.where(norms == 0, 1, norms) / np.finfo(a.dtype).eps).astype(float)


def lapack_residuals(a):
    """SciPy, unlike NumPy, computes in a's own precision."""
    return np.array([residuals(each, *scipy.linalg.eig(each)) for each in a])
