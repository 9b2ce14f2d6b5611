#include "suanzi/activation.hpp"

#include <cmath>

#include "ir/primitives.hpp"
#include "ops/activation.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi {
namespace {

// Runs `body` on x and the parameters in the type that x computes in, or in float64, and rounds to x's dtype.
template <class Body, class... Parameters>
Tensor activate(Call& call, const Tensor& x, const Tensor& out, bool in_float64, const Body& body,
                Parameters... parameters) {
  in_float64 = (in_float64 || ... || needs_float64(parameters));
  const auto checked = [&](const Tensor& x, const auto&... traced) {
    require_kinds("x", x.dtype(), kFloat);
    const DType wide = in_float64 ? DType::float64 : compute_type(x.dtype());
    return ir::cast(body(convert(x, wide), convert(traced, wide)...), x.dtype());
  };
  return call.attr(in_float64).elementwise().into(out).run(checked, x, Tensor(parameters)...);
}

Tensor general_elu(std::string_view name, const Tensor& x, double alpha, double scale, double input_scale,
                   const Tensor& out) {
  Call call(name);
  if (alpha == 1 && scale == 1 && input_scale == 1) {
    return activate(call, x, out, false, [](const Tensor& x) { return ir::elementwise(Opcode::elu, {x}); });
  }
  if (!std::isfinite(alpha) || !std::isfinite(input_scale)) {
    const auto step = [](const Tensor& x, const Tensor& alpha, const Tensor& scale) {
      return threshold(x, 0, -alpha) * scale;
    };
    return activate(call, x, out, false, step, alpha, scale);
  }
  const auto scaled = [](const auto&... operands) { return ir::elementwise(Opcode::scaled_elu, {operands...}); };
  return activate(call, x, out, false, scaled, alpha, scale, input_scale);
}

// 0, 1, 2 or 3 if the power counts as that, or else -1.
int small_integer_near(double power) {
  for (int n = 0; n <= 3; ++n) {
    if (std::abs(power - n) <= 1e-8 + 1e-5 * n) return n;
  }
  return -1;
}

// Whether rounding a power to float32 could change the sign of a negative base's result, or make it NaN or not.
bool float32_hides_parity(double power) {
  const auto narrow = static_cast<float>(power);
  return narrow != power && narrow == std::floor(narrow);
}

}  // namespace

Tensor elu(const Tensor& x, double alpha, double scale, double input_scale, const Tensor& out) {
  return general_elu("elu", x, alpha, scale, input_scale, out);
}

Tensor selu(const Tensor& x, const Tensor& out) {
  return general_elu("selu", x, 1.6732632423543772848170429916717, 1.0507009873554804934193349852946, 1, out);
}

Tensor celu(const Tensor& x, double alpha, const Tensor& out) {
  if (!(alpha > 0 && std::isfinite(alpha))) {
    throw Error(ErrorKind::invalid_argument, "celu", text_of("alpha is ", alpha, ", but must be positive and finite"));
  }
  if (alpha == 1) return general_elu("celu", x, 1, 1, 1, out);
  Call call("celu");
  const auto body = [](const Tensor& x, const Tensor& alpha) { return ir::elementwise(Opcode::celu, {x, alpha}); };
  return activate(call, x, out, false, body, alpha);
}

Tensor power(const Tensor& x, double power, double scale, double shift, const Tensor& out) {
  const int degree = small_integer_near(power);
  const bool is_constant = degree == 0 || scale == 0;
  const bool is_affine = scale != 1 || shift != 0;
  const bool in_float64 = degree < 0 && float32_hides_parity(power);
  const auto body = [&](const Tensor& x, const Tensor& power, const Tensor& scale, const Tensor& shift) {
    // A constant result does not look at x, which may hold NaN.
    const Tensor input = is_constant ? convert(0, x.dtype()) : x;
    const Tensor base = is_affine ? suanzi::scale(input, scale, shift) : input;
    Tensor result = degree < 0    ? ir::elementwise(Opcode::power, {input, power, scale, shift})
                    : degree == 0 ? convert(1, x.dtype())
                                  : base;
    for (int factors = 1; factors < degree; ++factors) result = result * base;
    return ir::broadcast(result, x.shape());
  };
  Call call("power");
  call.attr(degree).attr(is_constant).attr(is_affine);
  // Adding -0 changes nothing, whereas adding +0 would lose the sign of a zero.
  return activate(call, x, out, in_float64, body, power, scale, shift == 0 ? -0.0 : shift);
}

Tensor threshold(const Tensor& x, const Tensor& limit, const Tensor& value, const Tensor& out) {
  const auto body = [](const Tensor& x, const Tensor& limit, const Tensor& value) {
    require_kinds("x", x.dtype(), kRealNumber);
    require_kinds("value", value.dtype(), kOrdered);
    return where(less_equal(x, limit), convert(value, x.dtype()), x);
  };
  return Call("threshold").elementwise().into(out).run(body, x, limit, value);
}

}  // namespace suanzi
