#include <algorithm>
#include <unordered_map>

#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/views.hpp"
#include "suanzi/suanzi.hpp"

// Reverse mode is forward mode, transposed: tangents are linear in one another, and each linear primitive has an
// adjoint under the inner product Re(conj(a) b).
namespace suanzi::autodiff {
namespace {

using ir::Node;
using ir::Primitive;

// The axes along which `shape` was stretched to `wide`, which may have more in front.
Dims stretched_axes(const Dims& shape, const Dims& wide) {
  Dims axes;
  const int lead = wide.size() - shape.size();
  for (int axis = 0; axis < wide.size(); ++axis) {
    if (wide[axis] != 1 && (axis < lead || shape[axis - lead] == 1)) axes.push_back(axis);
  }
  return axes;
}

Tensor zero_padded(const Tensor& x, const Dims& before, const Dims& after) {
  return ir::pad(x, before, after, PadMode::constant, ir::nothing(x.dtype()));
}

// Puts `step - 1` zeros between neighbours along an axis.
Tensor dilated(const Tensor& x, int axis, int64_t step) {
  const Tensor columns = expand_dims(x, {axis + 1});
  Dims none = Dims::filled(columns.ndim(), 0), after = none, shape = x.shape();
  after[axis + 1] = step - 1;
  shape[axis] *= step;
  return narrow(ir::reshape(zero_padded(columns, none, after), shape), axis, 0, shape[axis] - step + 1);
}

Tensor unslice(const Node& node, Tensor cotangent, const Dims& shape) {
  Dims before = node.per_axis(0), after = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t step = node.per_axis(1)[axis];
    if (step < 0) {
      cotangent = flip(cotangent, axis);
      before[axis] += (node.shape[axis] - 1) * step;
    }
    if (std::abs(step) > 1) cotangent = dilated(cotangent, axis, std::abs(step));
    after[axis] -= before[axis] + cotangent.shape()[axis];
  }
  return zero_padded(cotangent, before, after);
}

// One linear node, and the cotangent of its result.
class Adjoint {
 public:
  Adjoint(const Node& node, Tensor cotangent) : node_(node), cotangent_(std::move(cotangent)) {
    for (int operand : node.operands) operands_.push_back(ir::Trace::active().tensor_of(operand));
  }

  // The cotangent of the operand at a position. They are asked for in order.
  Tensor of(size_t position) {
    const Tensor& operand = operands_[position];
    const Dims& shape = operand.shape();
    const int axis = static_cast<int>(node_.code);
    switch (node_.primitive) {
      case Primitive::broadcast:
        return ir::reshape(sum(cotangent_, stretched_axes(shape, node_.shape), true), shape);
      case Primitive::permute:
        return ir::permute(cotangent_, inverse_permutation(node_.per_axis(0)));
      case Primitive::slice:
        return unslice(node_, cotangent_, shape);
      case Primitive::diagonal:
        return masked(equal(ir::iota({shape.back(), 1}), ir::iota({shape.back()})), expand_dims(cotangent_, {-1}));
      case Primitive::reshape:
        return ir::reshape(cotangent_, shape);
      case Primitive::cast:
        return ir::cast(cotangent_, operand.dtype());
      case Primitive::reduce:
        return ir::broadcast(cotangent_, shape);
      case Primitive::cumulative_sum:
        return flip(ir::cumulative_sum(flip(cotangent_, axis), axis), axis);
      case Primitive::elementwise:
        return of_formula(position);
      case Primitive::contract:
        return of_contraction(position);
      case Primitive::routine:
        return routine_adjoint(node_, operands_, position, cotangent_);
      case Primitive::pad:
        return of_padding(position);
      case Primitive::unpad:
        return ir::pad(cotangent_, node_.per_axis(0), widths_after(node_, node_.shape, shape),
                       static_cast<PadMode>(node_.code), ir::nothing(node_.dtype));
      case Primitive::concat:
        for (; parts_passed_ < position; ++parts_passed_) start_ += operands_[parts_passed_].shape()[axis];
        return narrow(cotangent_, axis, start_, shape[axis]);
      case Primitive::gather:
        return ir::cast(
            ir::scatter(zero_of(widened().dtype(), shape), axis, std::span(operands_).subspan(1), widened(), true),
            node_.dtype);
      case Primitive::scatter_set:
      case Primitive::scatter_add:
        return of_scatter(position);
      default:
        fail(ErrorKind::internal, "a derivative rule is not linear in its tangents");
    }
  }

 private:
  Tensor widened() const { return ir::cast(cotangent_, compute_type(node_.dtype)); }
  static Tensor masked(const Tensor& keep, const Tensor& x) { return where(keep, x, ir::nothing(x.dtype())); }

  Tensor of_formula(size_t position) const {
    const Tensor none = ir::nothing(node_.dtype);
    switch (static_cast<Opcode>(node_.code)) {
      case Opcode::add:
        return cotangent_;
      case Opcode::subtract:
        return position == 0 ? cotangent_ : -cotangent_;
      case Opcode::negative:
        return -cotangent_;
      case Opcode::multiply_or_zero:
        return scaled(cotangent_, conj(operands_[1 - position]));
      case Opcode::where:
        return position == 1 ? where(operands_[0], cotangent_, none) : where(operands_[0], none, cotangent_);
      case Opcode::conj:
        return conj(cotangent_);
      case Opcode::real:
        return complex(cotangent_, none);
      case Opcode::imag:
        return complex(none, cotangent_);
      case Opcode::complex:
        return position == 0 ? real(cotangent_) : imag(cotangent_);
      default:
        fail(ErrorKind::internal, "a derivative rule applies ", traits_of(static_cast<Opcode>(node_.code)).name,
             " to a tangent");
    }
  }

  Tensor of_contraction(size_t position) const {
    const Tensor &own = operands_[position], &other = operands_[1 - position];
    const Dims all = broadcast_shapes(own.shape(), other.shape());
    const uint32_t axes = axis_mask(stretched_axes(own.shape(), all), all.size());
    return ir::broadcast(ir::contract(Opcode::multiply_or_zero, cotangent_, conj(other), axes), own.shape());
  }

  Tensor of_padding(size_t position) const {
    const Dims& inner = operands_[0].shape();
    const auto mode = static_cast<PadMode>(node_.code);
    if (position == 1) return sum(masked(margin_of(node_, inner), cotangent_));
    if (mode == PadMode::constant)
      return ir::slice(cotangent_, node_.per_axis(0), inner, Dims::filled(inner.size(), 1));
    return ir::cast(ir::unpad(widened(), inner, node_.per_axis(0), mode), node_.dtype);
  }

  Tensor of_scatter(size_t position) const {
    const int axis = static_cast<int>(node_.code);
    const auto indices = std::span(operands_).subspan(1, operands_.size() - 2);
    const Dims& update_shape = operands_.back().shape();
    const bool adds = node_.primitive == Primitive::scatter_add;
    if (position == 0)
      return adds ? cotangent_ : ir::scatter(cotangent_, axis, indices, zero_of(node_.dtype, update_shape), false);
    Tensor picked = ir::gather(cotangent_, axis, indices);
    if (adds) return picked;
    // Of the updates that go to one element, only the one that stays there counts.
    const Tensor names = ir::iota(update_shape);
    const Tensor winners = ir::scatter(zero_of(DType::int64, node_.shape), axis, indices, names, false);
    return masked(equal(ir::gather(winners, axis, indices), names), picked);
  }

  const Node& node_;
  Tensor cotangent_;
  Tensors operands_;
  // How far along a concatenation the positions have come.
  size_t parts_passed_ = 0;
  int64_t start_ = 0;
};

}  // namespace

Tensors pull_back(const Tensors& sources, const Tensors& results, const Tensors& cotangents) {
  ir::Trace& trace = ir::Trace::active();
  Tensors directions;
  for (const Tensor& source : sources) directions.push_back(ir::placeholder(source.dtype(), source.shape()));
  const Tensors tangents = push_forward(sources, directions, results);

  // Holds every node that is linear in the directions, with its cotangent so far.
  std::unordered_map<int, Tensor> linear;
  for (const Tensor& direction : directions) linear[trace.node_of(direction)];
  std::vector<int> nodes = nodes_between(directions, tangents);
  for (int id : nodes) {
    const std::vector<int>& operands = trace.node(id).operands;
    if (std::any_of(operands.begin(), operands.end(), [&](int operand) { return linear.contains(operand); }))
      linear[id];
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (!tangents[i].defined()) continue;
    Tensor& total = linear[trace.node_of(tangents[i])];
    total = plus(total, cotangents[i]);
  }

  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const auto found = linear.find(*id);
    if (found == linear.end() || !found->second.defined() || found->second.size() == 0) continue;
    const Node& node = trace.node(*id);
    Adjoint adjoint(node, std::move(found->second));
    for (size_t position = 0; position < node.operands.size(); ++position) {
      const auto operand = linear.find(node.operands[position]);
      if (operand != linear.end()) operand->second = plus(operand->second, adjoint.of(position));
    }
  }
  Tensors pulled;
  for (const Tensor& direction : directions) pulled.push_back(linear[trace.node_of(direction)]);
  return pulled;
}

}  // namespace suanzi::autodiff
