#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/views.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::autodiff {
namespace {

using ir::Primitive;

// The same product as a tree of multiplications, whose derivatives need no division and so hold at zeros.
Tensor product_by_halves(const Tensor& x, uint32_t mask, const Dims& result_shape) {
  Dims order;
  for (const bool reduced : {true, false}) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (has_axis(mask, axis) == reduced) order.push_back(axis);
    }
  }
  const int64_t results = element_count(result_shape);
  Tensor rows = ir::reshape(ir::permute(x, order), {x.size() / results, results});
  for (int64_t count = rows.shape()[0]; count > 1; count = rows.shape()[0]) {
    const Tensor parts[] = {narrow(rows, 0, 0, count / 2) * narrow(rows, 0, count / 2, count / 2),
                            narrow(rows, 0, count / 2 * 2, count % 2)};
    rows = count % 2 == 0 ? parts[0] : ir::concat(parts, 0);
  }
  return ir::reshape(rows, result_shape);
}

Tensor reduction_tangent(const Step& step) {
  const Tensor &x = step.operands[0], &tangent = step.carried[0];
  const uint32_t mask = step.node.axis_mask();
  const auto combine = static_cast<Opcode>(step.node.code);
  if (combine == Opcode::add) return ir::reduce(combine, tangent, mask);
  if (combine == Opcode::multiply)
    return push_forward({x}, {tangent}, {product_by_halves(x, mask, step.node.shape)})[0];
  // Elements that tie share the derivative evenly.
  const Tensor is_chosen = ir::cast(equal(x, step.result), x.dtype());
  return scaled(ir::reduce(Opcode::add, scaled(tangent, is_chosen), mask),
                1 / ir::reduce(Opcode::add, is_chosen, mask));
}

Tensor contraction_tangent(const Step& step) {
  const auto term = [&](const Tensor& a, const Tensor& b) {
    return a.defined() && b.defined() ? ir::contract(Opcode::multiply_or_zero, a, b, step.node.axis_mask()) : Tensor();
  };
  return plus(term(step.carried[0], step.operands[1]), term(step.operands[0], step.carried[1]));
}

}  // namespace

Tensor tangent_of(const Step& step) {
  if (kind_of(step.node.dtype) < Kind::floating || step.result.size() == 0) return {};
  switch (step.node.primitive) {
    case Primitive::stop_gradient:
      return {};
    case Primitive::variable:
      return step.carried[0];
    case Primitive::elementwise:
      return elementwise_tangent(step);
    case Primitive::reduce:
      return reduction_tangent(step);
    case Primitive::contract:
      return contraction_tangent(step);
    case Primitive::routine:
      return routine_tangent(step);
    case Primitive::broadcast:
    case Primitive::permute:
    case Primitive::slice:
    case Primitive::diagonal:
    case Primitive::reshape:
    case Primitive::cast:
    case Primitive::cumulative_sum:
    case Primitive::pad:
    case Primitive::unpad:
    case Primitive::concat:
    case Primitive::gather:
    case Primitive::scatter_set:
    case Primitive::scatter_add: {
      // These are linear in all their operands together, the indices aside.
      Tensors operands = step.operands;
      for (size_t i = 0; i < operands.size(); ++i) {
        if (kind_of(operands[i].dtype()) >= Kind::floating) operands[i] = or_zero(step.carried[i], operands[i]);
      }
      return ir::Trace::active().emit_like(step.node, operands);
    }
    default:
      fail(ErrorKind::internal, "a primitive has no derivative rule");
  }
}

Tensors push_forward(const Tensors& sources, const Tensors& tangents, const Tensors& results) {
  return sweep(sources, tangents, results, [](const Step& step) { return tangent_of(step); });
}

}  // namespace suanzi::autodiff
