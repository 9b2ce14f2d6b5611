"""Derivatives and integrals of fractional order, of functions and of samples. The order may be traced too."""

from suanzi._core import derivative, derivative_sampled, integral, integral_sampled

__all__ = ["derivative", "derivative_sampled", "integral", "integral_sampled"]
