#include "autodiff/backward.hpp"

#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/activation.hpp"
#include "ops/promotion.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::autodiff {
namespace {

Tensor widened(const Tensor& x) { return convert(x, compute_type(x.dtype())); }

void check_gradient(const Tensor& gradient, const Tensor& result) {
  require_kinds("the result", result.dtype(), kInexact);
  if (gradient.shape() != result.shape()) {
    fail(ErrorKind::dimensions_mismatch, "the gradient has shape ", gradient.shape(), ", but the result has shape ",
         result.shape());
  }
}

template <class Slope>
Tensor through_result(const Tensor& gradient, const Tensor& y, const Slope& slope_from) {
  check_gradient(gradient, y);
  return ir::cast(scaled(widened(gradient), conj(slope_from(widened(y)))), y.dtype());
}

}  // namespace

Tensor input_gradient(const Tensor& gradient, Forward forward, std::span<const Tensor> inputs, size_t position) {
  const Tensor& x = inputs[position];
  require_kinds("an input to differentiate by", x.dtype(), kInexact);
  ir::Trace::active().mark_transformed();
  Tensors operands;
  for (const Tensor& input : inputs) operands.push_back(widened(input));
  operands[position] = ir::variable(operands[position]);
  const Tensor y = forward(operands);
  check_gradient(gradient, y);
  const Tensor pulled = pull_back({operands[position]}, {y}, {ir::cast(gradient, y.dtype())})[0];
  return ir::cast(or_zero(pulled, x), x.dtype());
}

Tensor tanh_gradient(const Tensor& gradient, const Tensor& y) {
  return through_result(gradient, y, [](const Tensor& y) { return slope_from_result(Opcode::tanh, y); });
}

Tensor sigmoid_gradient(const Tensor& gradient, const Tensor& y) {
  return through_result(gradient, y, [](const Tensor& y) { return slope_from_result(Opcode::sigmoid, y); });
}

Tensor elu_gradient(const Tensor& gradient, const Tensor& y, double alpha, double scale, double input_scale) {
  if (alpha < 0 || input_scale < 0) {
    fail(ErrorKind::invalid_argument, "alpha is ", alpha, " and the input scale is ", input_scale,
         ", but if either is negative the result does not tell the input's sign; give the input instead");
  }
  const bool in_float64 = needs_float64(scale) || needs_float64(input_scale) || needs_float64(alpha * scale);
  return through_result(gradient, y, [&](const Tensor& y) {
    return elu_slope_from_result(in_float64 ? convert(y, DType::float64) : y, alpha, scale, input_scale);
  });
}

}  // namespace suanzi::autodiff
