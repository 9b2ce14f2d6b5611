#include "ir/primitives.hpp"

#include <algorithm>
#include <cstring>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/trace.hpp"

namespace suanzi::ir {
namespace {

Tensor emit(Primitive primitive, DType dtype, const Dims& shape, const std::vector<Tensor>& operands, int64_t code = 0,
            std::initializer_list<Dims> attributes = {}) {
  Trace& trace = Trace::active();
  Node node{primitive, dtype, shape, {}, code};
  for (const Tensor& operand : operands) node.operands.push_back(trace.node_of(operand));
  for (const Dims& dims : attributes) node.attributes.insert(node.attributes.end(), dims.begin(), dims.end());
  return trace.emit(std::move(node));
}

// A view that changes nothing still ends a scalar's weakness.
bool is_unchanged(const Tensor& x, const Dims& shape) { return x.shape() == shape && !x.is_weak(); }

// What x is a broadcast of, or else x.
Tensor unstretched(const Tensor& x) {
  Trace& trace = Trace::active();
  const Node& node = trace.node(trace.node_of(x));
  return node.primitive == Primitive::broadcast ? trace.tensor_of(node.operands[0]) : x;
}

// The shape of that, at x's rank.
Dims unstretched_shape(const Tensor& x) {
  Dims shape = unstretched(x).shape();
  while (shape.size() < x.ndim()) shape.insert(0, 1);
  return shape;
}

// A view of a cast from a narrow integer, as a cast of the view. The cast then fuses with what reads it.
int with_cast_last(Trace& trace, int id, int depth = 0) {
  Node view = trace.node(id);
  if (!is_view(view.primitive) || depth == 4) return id;
  const Node cast = trace.node(with_cast_last(trace, view.operands[0], depth + 1));
  if (cast.primitive != Primitive::cast) return id;
  view.operands[0] = cast.operands[0];
  view.dtype = trace.node(view.operands[0]).dtype;
  if (kind_of(view.dtype) != Kind::integer || size_of(view.dtype) > 4) return id;
  return trace.node_of(ir::cast(trace.emit(std::move(view)), cast.dtype));
}

Tensor emit_unique(Primitive primitive, DType dtype, const Dims& shape, const std::vector<Tensor>& operands) {
  Trace& trace = Trace::active();
  trace.mark_transformed();
  return emit(primitive, dtype, shape, operands, trace.graph()->size());
}

std::vector<Tensor> table_and_indices(const Tensor& x, std::span<const Tensor> indices) {
  std::vector<Tensor> operands{x};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return operands;
}

}  // namespace

bool has_traced_views(const Tensor& x) { return x.is_traced() || (x.is_weak() && is_tracing()); }

Tensor broadcast(const Tensor& x, const Dims& shape) {
  if (is_unchanged(x, shape)) return x;
  if (const Encoding* encoding = encoding_of(x)) return encoding->broadcast(shape);
  if (has_traced_views(x)) return emit(Primitive::broadcast, x.dtype(), shape, {x});
  check_shape(shape, x.dtype());
  const bool repeats = element_count(shape) > x.size();
  return view_of(x, {x.dtype(), shape, broadcast_strides(x.shape(), x.strides(), shape)}, 0, repeats);
}

Tensor permute(const Tensor& x, const Dims& axes) {
  if (std::is_sorted(axes.begin(), axes.end())) return reshape(x, x.shape());
  if (const Encoding* encoding = encoding_of(x)) return encoding->permute(axes);
  if (has_traced_views(x)) return emit(Primitive::permute, x.dtype(), permuted(x.shape(), axes), {x}, 0, {axes});
  return view_of(x, {x.dtype(), permuted(x.shape(), axes), permuted(x.strides(), axes)}, 0);
}

Tensor slice(const Tensor& x, const Dims& start, const Dims& length, const Dims& step) {
  if (const Encoding* encoding = encoding_of(x)) return encoding->slice(start, length, step);
  if (std::ranges::count(step, 1) == step.size() && is_unchanged(x, length)) return x;
  if (has_traced_views(x)) return emit(Primitive::slice, x.dtype(), length, {x}, 0, {start, step});
  Layout layout{x.dtype(), length, x.strides()};
  const int64_t offset = slice_strides(layout.strides, start, step);
  return view_of(x, layout, offset * size_of(layout.dtype));
}

Tensor diagonal(const Tensor& x) {
  if (const Encoding* encoding = encoding_of(x)) return encoding->diagonal();
  const Dims shape = x.shape().range(0, x.ndim() - 1);
  if (has_traced_views(x)) return emit(Primitive::diagonal, x.dtype(), shape, {x});
  return view_of(x, {x.dtype(), shape, diagonal_strides(x.strides())}, 0);
}

Tensor reshape(const Tensor& x, const Dims& shape) {
  if (is_unchanged(x, shape)) return x;
  if (const Encoding* encoding = encoding_of(x)) return encoding->reshape(shape);
  if (has_traced_views(x)) return emit(Primitive::reshape, x.dtype(), shape, {x});
  const std::optional<Dims> strides = reshaped_strides(x.shape(), x.strides(), shape);
  return strides ? view_of(x, {x.dtype(), shape, *strides}, 0) : Tensor();
}

Tensor constant(const Scalar& value, DType dtype) {
  Dims words{0, 0};
  std::memcpy(words.begin(), value.data(), 2 * sizeof(int64_t));
  return emit(Primitive::constant, dtype, {}, {}, static_cast<int64_t>(value.dtype()), {words});
}

Tensor nothing(DType dtype) {
  return emit(Primitive::constant, dtype, {}, {}, static_cast<int64_t>(DType::boolean), {{0, 0, 1}});
}

Tensor bind_weak(const Tensor& weak, DType dtype) {
  if (!weak.is_traced()) return constant(state_of(weak).value, dtype);
  Trace& trace = Trace::active();
  const int id = trace.node_of(weak);
  if (trace.node(id).primitive != Primitive::parameter) return cast(trace.tensor_of(id), dtype);
  return emit(Primitive::parameter, dtype, {}, {}, trace.node(id).code);
}

Tensor iota(const Dims& shape) { return emit(Primitive::iota, DType::int64, shape, {}); }

Tensor elementwise(Opcode opcode, std::span<const Tensor> operands) {
  const DType dtype = operands.back().dtype();
  if (!accepts(opcode, dtype)) fail(ErrorKind::internal, traits_of(opcode).name, " has no formula for ", dtype);
  Dims shape;
  for (const Tensor& operand : operands) shape = broadcast_shapes(shape, operand.shape());
  std::vector<Tensor> stretched;
  Trace& trace = Trace::active();
  for (const Tensor& operand : operands) {
    stretched.push_back(trace.tensor_of(with_cast_last(trace, trace.node_of(broadcast(operand, shape)))));
  }
  return emit(Primitive::elementwise, result_type(opcode, dtype), shape, stretched, static_cast<int64_t>(opcode));
}

Tensor cast(const Tensor& x, DType dtype) {
  return x.dtype() == dtype ? reshape(x, x.shape()) : emit(Primitive::cast, dtype, x.shape(), {x});
}

Tensor reduce(Opcode combine, const Tensor& x, uint32_t axes) {
  Dims shape = x.shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (has_axis(axes, axis)) shape[axis] = 1;
  }
  if (shape == x.shape()) return x;
  return emit(Primitive::reduce, x.dtype(), shape, {x}, static_cast<int64_t>(combine), {{axes}});
}

Tensor cumulative_sum(const Tensor& x, int axis) {
  return x.shape()[axis] <= 1 ? x : emit(Primitive::cumulative_sum, x.dtype(), x.shape(), {x}, axis);
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  Dims shape = a.shape();
  shape.back() = b.shape().back();
  if (!Trace::active().is_transformed()) return emit(Primitive::matmul, a.dtype(), shape, {a, b});
  const int k_axis = shape.size() - 1;
  Dims left = unstretched_shape(a), right = unstretched_shape(b);
  left.push_back(1);
  right.insert(k_axis - 1, 1);
  // Only the matrices' batch may stay unstretched: a sum needs all its terms.
  for (int axis : {k_axis - 1, k_axis}) left[axis] = a.shape()[axis];
  for (int axis : {k_axis, k_axis + 1}) right[axis] = b.shape()[axis - 1];
  const auto operand = [](const Tensor& x, Dims wanted, int added_axis) {
    wanted.erase(added_axis);
    const Tensor matrices = broadcast(unstretched(x), wanted);
    wanted.insert(added_axis, 1);
    return reshape(matrices, wanted);
  };
  const Tensor product =
      contract(Opcode::multiply, operand(a, left, k_axis + 1), operand(b, right, k_axis - 1), 1U << k_axis);
  Dims own = product.shape();
  own.erase(k_axis);
  return broadcast(reshape(product, own), shape);
}

Tensor contract(Opcode product, const Tensor& a, const Tensor& b, uint32_t axes) {
  Dims shape = broadcast_shapes(a.shape(), b.shape());
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (has_axis(axes, axis)) shape[axis] = 1;
  }
  return emit(Primitive::contract, a.dtype(), shape, {a, b}, static_cast<int64_t>(product), {{axes}});
}

Tensor unpad(const Tensor& x, const Dims& shape, const Dims& before, PadMode mode) {
  return emit(Primitive::unpad, x.dtype(), shape, {x}, static_cast<int64_t>(mode), {before});
}

Tensor pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& fill) {
  Dims shape = x.shape();
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] += before[axis] + after[axis];
  if (std::ranges::count(before, 0) == before.size() && is_unchanged(x, shape)) return x;
  return emit(Primitive::pad, x.dtype(), shape, {x, fill}, static_cast<int64_t>(mode), {before});
}

Tensor concat(std::span<const Tensor> parts, int axis) {
  Dims shape = parts[0].shape();
  for (const Tensor& part : parts.subspan(1)) {
    shape[axis] += part.shape()[axis];
    check_shape(shape, part.dtype());
  }
  return emit(Primitive::concat, parts[0].dtype(), shape, {parts.begin(), parts.end()}, axis);
}

Tensor gather(const Tensor& x, int axis, std::span<const Tensor> indices) {
  const Dims shape = gathered_shape(x.shape(), axis, static_cast<int>(indices.size()), indices[0].shape());
  return emit(Primitive::gather, x.dtype(), shape, table_and_indices(x, indices), axis);
}

Dims gathered_shape(const Dims& shape, int axis, int index_count, const Dims& index_shape) {
  Dims result = shape.range(0, axis);
  for (int64_t length : index_shape) result.push_back(length);
  for (int64_t length : shape.range(axis + index_count, shape.size())) result.push_back(length);
  return result;
}

Tensor scatter(const Tensor& x, int axis, std::span<const Tensor> indices, const Tensor& updates, bool accumulate) {
  std::vector<Tensor> operands = table_and_indices(x, indices);
  operands.push_back(updates);
  return emit(accumulate ? Primitive::scatter_add : Primitive::scatter_set, x.dtype(), x.shape(), operands, axis);
}

Tensor nonzero(const Tensor& mask, int64_t count) { return emit(Primitive::nonzero, DType::int64, {count}, {mask}); }

Tensor routine(Routine routine, const std::vector<Tensor>& operands, DType dtype, const Dims& shape,
               const Dims& attributes) {
  return emit(Primitive::routine, dtype, shape, operands, static_cast<int64_t>(routine), {attributes});
}

Tensor placeholder(DType dtype, const Dims& shape) { return emit_unique(Primitive::placeholder, dtype, shape, {}); }

Tensor variable(const Tensor& x) { return emit_unique(Primitive::variable, x.dtype(), x.shape(), {x}); }

Tensor stop_gradient(const Tensor& x) {
  Trace::active().mark_transformed();
  return emit(Primitive::stop_gradient, x.dtype(), x.shape(), {x});
}

}  // namespace suanzi::ir
