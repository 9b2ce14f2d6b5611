#include <cmath>
#include <numbers>

#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"

// The tangent of each formula. Derivatives of every order follow, as the rules are written with operators that have
// rules. A derivative that may be infinite or NaN only ever meets a tangent through `scaled`.
namespace suanzi::autodiff {
namespace {

constexpr std::complex<double> kI{0, 1};

// The recurrence up to where the asymptotic series converges, and the reflection formula below a half.
Tensor digamma(const Tensor& x) {
  constexpr int kShift = 16;
  const Tensor wide = convert(x, DType::float64), reflects = less(wide, 0.5);
  const Tensor near = where(reflects, 1 - wide, wide), far = near + kShift, step = 1 / square(far);
  Tensor series = 0.0;
  for (double coefficient : {1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12}) {
    series = step * (series + coefficient);
  }
  Tensor value = log(far) - 0.5 / far - series;
  for (int i = kShift - 1; i >= 0; --i) value = value - 1 / (near + i);
  const Tensor cotangent = std::numbers::pi / tan(std::numbers::pi * (wide - round(wide)));
  return convert(where(reflects, value - cotangent, value), x.dtype());
}

Tensor normal_density(const Tensor& x) {
  return exp(-0.5 * square(x)) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

// Of a function of one operand that is differentiable in the usual sense. Undefined for any other.
Tensor slope_of(Opcode opcode, const Tensor& x, const Tensor& y) {
  switch (opcode) {
    case Opcode::sqrt:
      return 0.5 / y;
    case Opcode::exp:
      return y;
    case Opcode::expm1:
      return exp(x);
    case Opcode::log:
      return 1 / x;
    case Opcode::log1p:
      return 1 / (1 + x);
    case Opcode::sin:
      return cos(x);
    case Opcode::cos:
      return -sin(x);
    case Opcode::tan:
      return 1 + square(y);
    case Opcode::sinh:
      return cosh(x);
    case Opcode::cosh:
      return sinh(x);
    case Opcode::tanh:
    case Opcode::sigmoid:
      return slope_from_result(opcode, y);
    case Opcode::atan:
      return 1 / (1 + square(x));
    case Opcode::erf:
      return exp(-square(x)) * (2 * std::numbers::inv_sqrtpi);
    case Opcode::gamma:
      return y * digamma(x);
    case Opcode::lgamma:
      return digamma(x);
    case Opcode::softplus:
      return sigmoid(x);
    case Opcode::silu:
      return sigmoid(x) + scaled(y, sigmoid(-x));
    case Opcode::gelu:
      return 0.5 * (1 + erf(x / std::numbers::sqrt2)) + scaled(x, normal_density(x));
    case Opcode::elu:
      return where(greater(x, 0), 1, exp(x));
    case Opcode::one_minus_square:
      return -2 * x;
    default:
      return {};
  }
}

Tensor minus(const Tensor& a, const Tensor& b) { return !b.defined() ? a : a.defined() ? a - b : -b; }

// At a tie each operand gets half.
Tensor extreme_tangent(const Step& step) {
  const auto share = [&](int own) {
    const Tensor is_tie = equal(step.operands[0], step.operands[1]);
    const Tensor weight = where(is_tie, convert(0.5, step.node.dtype), equal(step.operands[own], step.result));
    return scaled(step.carried[own], weight);
  };
  return plus(share(0), share(1));
}

// The opcodes of the operators that take their parameters as plain numbers.
Tensor activation_tangent(Opcode opcode, const Tensors& x, const Tensor& tangent) {
  if (opcode == Opcode::celu) return scaled(tangent, where(greater(x[0], 0), 1, exp(x[0] / x[1])));
  if (opcode == Opcode::power) return scaled(tangent, x[1] * x[2] * pow(scale(x[0], x[2], x[3]), x[1] - 1));
  return scaled(tangent, where(greater(x[0], 0), x[2], x[1] * x[2] * x[3] * exp(x[0] * x[3])));
}

}  // namespace

Tensor slope_from_result(Opcode opcode, const Tensor& y) {
  if (opcode == Opcode::sigmoid) return y * (1 - y);
  return is_complex(y) ? 1 - square(y) : compute(Opcode::one_minus_square, y.dtype(), {y});
}

Tensor elu_slope_from_result(const Tensor& y, double alpha, double scale, double input_scale) {
  const bool is_step = !std::isfinite(alpha) || !std::isfinite(input_scale);
  const Tensor curve = is_step ? convert(0, y.dtype()) : y + alpha * scale;
  return where(scale < 0 ? less(y, 0) : greater(y, 0), scale,
               is_step || input_scale == 1 ? curve : curve * input_scale);
}

Tensor elementwise_tangent(const Step& step) {
  const auto opcode = static_cast<Opcode>(step.node.code);
  const Tensors &x = step.operands, &t = step.carried;
  const Tensor& y = step.result;
  if (const Tensor slope = slope_of(opcode, x[0], y); slope.defined()) return scaled(t[0], slope);
  const auto dense = [&](int i) { return or_zero(t[i], x[i]); };
  switch (opcode) {
    case Opcode::floor:
    case Opcode::ceil:
    case Opcode::round:
    case Opcode::floor_divide:
    case Opcode::quantize:
      return {};
    case Opcode::dequantize:  // The code and the zero point come from integers.
      return scaled(t[1], x[0] - x[2]);
    case Opcode::negative:
    case Opcode::real:
    case Opcode::imag:
    case Opcode::conj:
      return ir::elementwise(opcode, {t[0]});
    case Opcode::complex:
      return complex(dense(0), dense(1));
    case Opcode::add:
      return plus(t[0], t[1]);
    case Opcode::subtract:
      return minus(t[0], t[1]);
    case Opcode::multiply:
    case Opcode::multiply_or_zero:
      if (step.node.operands[0] == step.node.operands[1]) return scaled(t[0], x[0] + x[0]);
      return plus(scaled(t[0], x[1]), scaled(t[1], x[0]));
    case Opcode::multiply_add:
      return plus(plus(scaled(t[0], x[1]), scaled(t[1], x[0])), t[2]);
    case Opcode::divide:
      return scaled(minus(t[0], scaled(t[1], y)), 1 / x[1]);
    case Opcode::remainder:
      return minus(t[0], scaled(t[1], floor_divide(x[0], x[1])));
    case Opcode::pow:
      return plus(scaled(t[0], scaled(x[1], pow(x[0], x[1] - 1))), scaled(t[1], scaled(y, log(x[0]))));
    case Opcode::abs:
      return real(scaled(t[0], conj(sign(x[0]))));
    case Opcode::sign:
      if (!is_complex(y)) return {};
      return scaled(imag(scaled(t[0], conj(y))), scaled(kI * y, 1 / abs(x[0])));
    case Opcode::angle:
      return is_complex(x[0]) ? imag(scaled(t[0], 1 / x[0])) : Tensor();
    case Opcode::atan2:
      return imag(scaled(complex(dense(1), dense(0)), 1 / complex(x[1], x[0])));
    case Opcode::polar:
      return plus(scaled(t[0], polar(1, x[1])), scaled(t[1], kI * y));
    case Opcode::maximum:
    case Opcode::minimum:
      return extreme_tangent(step);
    case Opcode::where:
      return where(x[0], dense(1), dense(2));
    case Opcode::clip:
      return where(greater(maximum(x[0], x[1]), x[2]), dense(2), where(less(x[0], x[1]), dense(1), dense(0)));
    case Opcode::celu:
    case Opcode::scaled_elu:
    case Opcode::power:
      return activation_tangent(opcode, x, t[0]);
    default:
      fail(ErrorKind::internal, traits_of(opcode).name, " has no derivative rule");
  }
}

}  // namespace suanzi::autodiff
