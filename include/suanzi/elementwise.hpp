#pragma once

#include "suanzi/tensor.hpp"

// Operands broadcast, and are promoted to a common dtype. Functions defined on real numbers turn integers to float64.
namespace suanzi {

// clang-format off
#define SUANZI_UNARY_OPERATORS(X)                                              \
  X(negative, "-x")                                                            \
  X(square, "x * x")                                                           \
  X(abs, "The absolute value, or a complex number's modulus")                  \
  X(sign, "-1, 0, 1 or NaN; x / abs(x) for a complex number")                  \
  X(is_positive, "Whether x > 0")                                              \
  X(floor, "The largest integer that is not above x")                          \
  X(ceil, "The smallest integer that is not below x")                          \
  X(round, "The nearest integer, with halves going to the even one")           \
  X(sqrt, "The principal square root")                                         \
  X(exp, "e to the power x")                                                   \
  X(expm1, "exp(x) - 1, accurate near 0")                                      \
  X(log, "The natural logarithm")                                              \
  X(log1p, "log(1 + x), accurate near 0")                                      \
  X(sin, "The sine")                                                           \
  X(cos, "The cosine")                                                         \
  X(tan, "The tangent")                                                        \
  X(sinh, "The hyperbolic sine")                                               \
  X(cosh, "The hyperbolic cosine")                                             \
  X(tanh, "The hyperbolic tangent")                                            \
  X(atan, "The inverse tangent")                                               \
  X(erf, "The error function")                                                 \
  X(gamma, "The gamma function")                                               \
  X(lgamma, "log(abs(gamma(x)))")                                              \
  X(sigmoid, "1 / (1 + exp(-x))")                                              \
  X(relu, "maximum(x, 0)")                                                     \
  X(softplus, "log(1 + exp(x))")                                               \
  X(silu, "x * sigmoid(x)")                                                    \
  X(gelu, "x * (1 + erf(x / sqrt(2))) / 2")                                    \
  X(isnan, "Whether x, or either part of it, is NaN")                          \
  X(isfinite, "Whether x is neither infinite nor NaN")                         \
  X(logical_not, "Whether x is zero")                                          \
  X(bitwise_invert, "Each bit of an integer or bool flipped")                  \
  X(conj, "The complex conjugate")                                             \
  X(angle, "The phase, from -pi to pi")

#define SUANZI_BINARY_OPERATORS(X)                                             \
  X(add, "a + b")                                                              \
  X(subtract, "a - b")                                                         \
  X(multiply, "a * b")                                                         \
  X(divide, "a / b; integers give float64")                                    \
  X(floor_divide, "floor(a / b); an integer divided by zero gives 0")          \
  X(remainder, "a - b * floor(a / b), which has the sign of b")                \
  X(pow, "a to the power b, with IEEE 754's special values")                   \
  X(atan2, "The angle of the point (b, a)")                                    \
  X(maximum, "The larger one; NaN if either is")                               \
  X(minimum, "The smaller one; NaN if either is")                              \
  X(equal, "a == b")                                                           \
  X(not_equal, "a != b")                                                       \
  X(less, "a < b")                                                             \
  X(less_equal, "a <= b")                                                      \
  X(greater, "a > b")                                                          \
  X(greater_equal, "a >= b")                                                   \
  X(logical_and, "Whether both are non-zero")                                  \
  X(logical_or, "Whether either is non-zero")                                  \
  X(logical_xor, "Whether exactly one is non-zero")                            \
  X(bitwise_and, "a & b, of integers or bools")                                \
  X(bitwise_or, "a | b, of integers or bools")                                 \
  X(bitwise_xor, "a ^ b, of integers or bools")                                \
  X(bitwise_left_shift, "a << b")                                              \
  X(bitwise_right_shift, "a >> b")                                             \
  X(complex, "The complex number with real part a and imaginary part b")       \
  X(polar, "The complex number with modulus a and phase b")
// clang-format on

#define SUANZI_DECLARE(name, summary) SUANZI_API Tensor name(const Tensor& x, const Tensor& out = {});
SUANZI_UNARY_OPERATORS(SUANZI_DECLARE)
#undef SUANZI_DECLARE
#define SUANZI_DECLARE(name, summary) SUANZI_API Tensor name(const Tensor& a, const Tensor& b, const Tensor& out = {});
SUANZI_BINARY_OPERATORS(SUANZI_DECLARE)
#undef SUANZI_DECLARE

SUANZI_API Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, const Tensor& out = {});
// minimum(maximum(x, low), high). An undefined bound is no bound.
SUANZI_API Tensor clip(const Tensor& x, const Tensor& low, const Tensor& high, const Tensor& out = {});
// scale * x + bias, rounded once.
SUANZI_API Tensor scale(const Tensor& x, const Tensor& scale = 1, const Tensor& bias = 0, const Tensor& out = {});

// The dtype that operators give to a mix of the two.
SUANZI_API DType promote(DType a, DType b);

inline Tensor operator-(const Tensor& x) { return negative(x); }
inline Tensor operator+(const Tensor& a, const Tensor& b) { return add(a, b); }
inline Tensor operator-(const Tensor& a, const Tensor& b) { return subtract(a, b); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return multiply(a, b); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return divide(a, b); }

}  // namespace suanzi
