#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

// What each primitive becomes when some of its operands have a batch axis in front.
namespace suanzi::autodiff {
namespace {

using ir::Primitive;

class Batcher {
 public:
  Batcher(const Step& step, int64_t size) : step_(step), node_(step.node), size_(size) {}

  Tensor result() const {
    const Tensor& x = step_.carried[0];
    const int axis = static_cast<int>(node_.code);
    switch (node_.primitive) {
      case Primitive::variable:
        return x;
      case Primitive::stop_gradient:
        return ir::stop_gradient(x);
      case Primitive::broadcast:
        return ir::broadcast(at_rank(x, node_.shape.size()), batched(node_.shape));
      case Primitive::permute: {
        Dims axes = node_.per_axis(0);
        for (int64_t& each : axes) ++each;
        return ir::permute(x, prepended(0, axes));
      }
      case Primitive::slice:
        return ir::slice(x, prepended(0, node_.per_axis(0)), batched(node_.shape), prepended(1, node_.per_axis(1)));
      case Primitive::diagonal:
        return ir::diagonal(x);
      case Primitive::reshape:
        return ir::reshape(x, batched(node_.shape));
      case Primitive::cast:
        return ir::cast(x, node_.dtype);
      case Primitive::elementwise:
        return ir::elementwise(static_cast<Opcode>(node_.code), all_batched());
      case Primitive::reduce:
        return ir::reduce(static_cast<Opcode>(node_.code), x, node_.axis_mask() << 1);
      case Primitive::cumulative_sum:
        return ir::cumulative_sum(x, axis + 1);
      case Primitive::contract:
        return ir::contract(static_cast<Opcode>(node_.code), lined_up(0), lined_up(1), node_.axis_mask() << 1);
      case Primitive::pad:
        return padded();
      case Primitive::unpad:
        return ir::unpad(x, batched(node_.shape), prepended(0, node_.per_axis(0)), static_cast<PadMode>(node_.code));
      case Primitive::concat:
        return ir::concat(all_batched(), axis + 1);
      case Primitive::routine:
        return ir::routine(static_cast<Routine>(node_.code), all_batched(), node_.dtype, batched(node_.shape),
                           std::span(node_.attributes));
      case Primitive::gather:
        return gathered(axis);
      case Primitive::scatter_set:
      case Primitive::scatter_add:
        return scattered(axis);
      default:
        fail(ErrorKind::internal, "a primitive has no batching rule");
    }
  }

 private:
  Dims batched(const Dims& shape) const { return prepended(size_, shape); }

  // A batched tensor with axes of length 1 added behind the batch's, up to `rank` others.
  static Tensor at_rank(const Tensor& x, int rank) {
    Dims shape = x.shape();
    while (shape.size() <= rank) shape.insert(1, 1);
    return ir::reshape(x, shape);
  }

  // An operand with a batch axis, of length 1 if it had none.
  Tensor lined_up(size_t i) const {
    return step_.carried[i].defined() ? step_.carried[i] : expand_dims(step_.operands[i], {0});
  }
  Tensor with_batch(size_t i) const {
    return step_.carried[i].defined() ? step_.carried[i]
                                      : ir::broadcast(step_.operands[i], batched(step_.operands[i].shape()));
  }
  Tensors all_batched() const {
    Tensors operands;
    for (size_t i = 0; i < step_.operands.size(); ++i) operands.push_back(with_batch(i));
    return operands;
  }

  Tensor padded() const {
    const Dims& inner = step_.operands[0].shape();
    const Tensor& fill = step_.carried[1];
    const Tensor result =
        ir::pad(with_batch(0), prepended(0, node_.per_axis(0)), prepended(0, widths_after(node_, inner, node_.shape)),
                static_cast<PadMode>(node_.code), fill.defined() ? ir::nothing(node_.dtype) : step_.operands[1]);
    return fill.defined() ? where(margin_of(node_, inner), at_rank(fill, inner.size()), result) : result;
  }

  bool has_batched_indices(size_t count) const {
    return std::any_of(step_.carried.begin() + 1, step_.carried.begin() + 1 + count,
                       [](const Tensor& each) { return each.defined(); });
  }

  // With `picks_batch`, one more in front picks each index's own member of a batched table.
  Tensors batched_indices(size_t count, bool picks_batch) const {
    Tensors indices;
    const Dims& shape = step_.operands[1].shape();
    if (picks_batch) indices.push_back(ir::broadcast(at_rank(ir::iota({size_}), shape.size()), batched(shape)));
    for (size_t i = 1; i <= count; ++i) indices.push_back(with_batch(i));
    return indices;
  }

  Tensor gathered(int axis) const {
    const size_t count = step_.operands.size() - 1;
    const Tensor& table = step_.carried[0];
    if (!has_batched_indices(count)) return ir::gather(table, axis + 1, std::span(step_.operands).subspan(1));
    const Tensor source = table.defined() ? moveaxis(table, {0}, {axis}) : step_.operands[0];
    return moveaxis(ir::gather(source, axis, batched_indices(count, table.defined())), {axis}, {0});
  }

  Tensor scattered(int axis) const {
    const size_t count = step_.operands.size() - 2;
    const bool adds = node_.primitive == Primitive::scatter_add;
    const Tensor table = with_batch(0), updates = with_batch(count + 1);
    if (!has_batched_indices(count))
      return ir::scatter(table, axis + 1, std::span(step_.operands).subspan(1, count), updates, adds);
    const auto moved = [&](const Tensor& x) { return moveaxis(x, {0}, {axis}); };
    return moveaxis(ir::scatter(moved(table), axis, batched_indices(count, true), moved(updates), adds), {axis}, {0});
  }

  const Step& step_;
  const ir::Node& node_;
  int64_t size_;
};

}  // namespace

Tensor batched(const Step& step, int64_t size) { return Batcher(step, size).result(); }

Tensors batch(const Tensors& placeholders, const Tensors& batches, const Tensors& results) {
  const int64_t size = batches[0].shape()[0];
  return sweep(placeholders, batches, results, [&](const Step& step) { return batched(step, size); });
}

}  // namespace suanzi::autodiff
