#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "math/opcode.hpp"

// References for the real functions, from the C library in a wider type W, with the bounds that the docs state.
namespace suanzi::test {

template <class W>
struct RealFunction {
  Opcode opcode;
  W (*reference)(W);
  double float_bound, double_bound;  // in ULP
};

template <class W>
W logistic(W x) {
  return x < 0 ? std::exp(x) / (1 + std::exp(x)) : 1 / (1 + std::exp(-x));
}

// x * weight, with the limit 0 at minus infinity.
template <class W>
W gated(W x, W weight) {
  return weight == 0 ? -weight : x * weight;
}

template <class W>
W normal_distribution(W x) {
  // erfc magnifies the rounding of its argument, so the first-order term of that is put back.
  const W root_two = std::sqrt(W{2}), t = -x / root_two;
  if (!(t > 1 && t < 30)) return std::erfc(t) / 2;
  return std::erfc(t) / 2 * (1 - (std::fma(x, x / 2, -(t * t)) - std::fma(t, t, -(t * t))));
}

template <class W>
W log_gamma(W x) {
  int sign = 0;  // std::lgamma writes a global
  return sizeof(W) == sizeof(double) ? lgamma_r(x, &sign) : lgammal_r(x, &sign);
}

template <class W>
inline constexpr RealFunction<W> kRealFunctions[] = {
    {Opcode::floor, [](W x) { return std::floor(x); }, 0, 0},
    {Opcode::ceil, [](W x) { return std::ceil(x); }, 0, 0},
    {Opcode::round, [](W x) { return std::nearbyint(x); }, 0, 0},
    {Opcode::sqrt, [](W x) { return std::sqrt(x); }, 0.5, 0.5},
    {Opcode::exp, [](W x) { return std::exp(x); }, 1.5, 1.5},
    {Opcode::expm1, [](W x) { return std::expm1(x); }, 2.5, 2.5},
    {Opcode::log, [](W x) { return std::log(x); }, 2, 2},
    {Opcode::log1p, [](W x) { return std::log1p(x); }, 2.5, 2.5},
    {Opcode::sin, [](W x) { return std::sin(x); }, 2, 2},
    {Opcode::cos, [](W x) { return std::cos(x); }, 2, 2},
    {Opcode::tan, [](W x) { return std::tan(x); }, 4, 4},
    {Opcode::sinh, [](W x) { return std::sinh(x); }, 2.5, 2.5},
    {Opcode::cosh, [](W x) { return std::cosh(x); }, 2, 2},
    {Opcode::tanh, [](W x) { return std::tanh(x); }, 3, 3},
    {Opcode::atan, [](W x) { return std::atan(x); }, 2.5, 2.5},
    {Opcode::erf, [](W x) { return std::erf(x); }, 2, 2},
    {Opcode::gamma, [](W x) { return std::tgamma(x); }, 1, 6},
    {Opcode::lgamma, log_gamma<W>, 1, 6},
    {Opcode::sigmoid, logistic<W>, 3, 3},
    {Opcode::softplus, [](W x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); }, 3, 3},
    {Opcode::silu, [](W x) { return gated(x, logistic(x)); }, 4, 4},
    {Opcode::gelu, [](W x) { return gated(x, normal_distribution(x)); }, 10, 10},
    {Opcode::elu, [](W x) { return x > 0 ? x : std::expm1(x); }, 1.5, 1.5},
};

// The distance from `got` to `want`, in T's last place at `scale`. NaN must meet NaN, and a zero's sign must be right.
// Infinity counts as the first power of two past the finite numbers.
template <class T, class W>
double ulp_error(W got, W want, W scale) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want) ? 0 : kWrong;
  if (got == want) return std::signbit(got) == std::signbit(want) ? 0 : kWrong;
  if (std::isinf(want)) return kWrong;
  const W past = W{Limits::max()} / (1 - W{Limits::epsilon()} / 2);
  const int exponent = std::ilogb(std::clamp<W>(std::abs(scale), Limits::min(), Limits::max()));
  return std::ldexp(std::abs(std::clamp(got, -past, past) - std::clamp(want, -past, past)),
                    Limits::digits - 1 - exponent);
}

}  // namespace suanzi::test
