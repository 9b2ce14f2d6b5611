#include "suanzi/indexing.hpp"

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/encoded/route.hpp"
#include "ops/memory_order.hpp"
#include "ops/promotion.hpp"
#include "ops/selection.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

// As int64 tensors of one shape.
std::vector<Tensor> aligned_indices(std::span<const Tensor> indices) {
  Dims shape;
  for (const Tensor& index : indices) {
    try {
      shape = broadcast_shapes(shape, index.shape());
    } catch (const Error& error) {
      fail(ErrorKind::out_of_range, "the indices' ", error.cause());
    }
  }
  std::vector<Tensor> aligned;
  for (const Tensor& index : indices) {
    // A huge uint64 must stay out of range, not wrap round to count from the end.
    const Tensor bounded = index.dtype() == DType::uint64 ? minimum(index, INT64_MAX) : index;
    aligned.push_back(ir::broadcast(convert(bounded, DType::int64), shape));
  }
  return aligned;
}

// Along one axis, the result keeps the order that the table's axes have in memory.
Tensor gathered(const Tensor& table, int axis, std::span<const Tensor> indices) {
  const std::vector<Tensor> aligned = aligned_indices(indices);
  const Dims order = axes_in_memory(table);
  if (aligned.size() > 1 || std::ranges::is_sorted(order)) return ir::gather(table, axis, aligned);
  const int added = aligned[0].ndim() - 1;
  Dims result_order;
  for (int64_t each : order) {
    const int64_t first = each > axis ? each + added : each, last = each < axis ? each : each + added;
    for (int64_t own = first; own <= last; ++own) result_order.push_back(own);
  }
  const Tensor result = ir::gather(ir::permute(table, order), inverse_permutation(order)[axis], aligned);
  return laid_out(ir::permute(result, inverse_permutation(result_order)), result_order);
}

// A value to be stored, in the dtype and shape of its destination.
Tensor fitted_value(const Tensor& value, DType dtype, const Dims& shape) {
  if (kind_of(dtype) != Kind::complex) require_kinds("the value", value.dtype(), kOrdered);
  Dims own = value.shape();
  while (own.size() > shape.size() && own[0] == 1) own.erase(0);
  return broadcast_to(ir::reshape(convert(value, dtype), own), shape);
}

// The inputs are a tensor, a value, and any indices along its axes from `axis` on.
Tensor updated(std::span<const Tensor> inputs, int axis, bool accumulate) {
  const Tensor& x = inputs[0];
  const DType dtype = x.dtype();
  if (accumulate && kind_of(inputs[1].dtype()) > kind_of(dtype)) {
    fail(ErrorKind::type_mismatch, "the value is ", inputs[1].dtype(), ", which cannot be added to ", dtype);
  }
  if (inputs.size() == 2) {
    const Tensor updates = fitted_value(inputs[1], dtype, x.shape());
    return accumulate ? x + updates : updates;
  }
  const std::vector<Tensor> indices = aligned_indices(inputs.subspan(2));
  const Dims shape = ir::gathered_shape(x.shape(), axis, static_cast<int>(indices.size()), indices[0].shape());
  const DType wide = !accumulate ? dtype : dtype == DType::boolean ? DType::int64 : compute_type(dtype);
  const Tensor updates = fitted_value(inputs[1], wide, shape);
  return ir::cast(ir::scatter(ir::cast(x, wide), axis, indices, updates, accumulate), dtype);
}

// The selected view with its elements changed, in `out` if that is defined.
Tensor update(const Selection& selection, const Tensor& value, bool accumulate, const Tensor& out) {
  const bool is_host_scalar = value.ndim() == 0 && value.device().is_cpu();
  const Tensor pair[] = {selection.view, is_host_scalar ? value : to_device(value, selection.view.device())};
  std::vector<Tensor> all;
  if (!selection.indices.empty()) {
    all.reserve(2 + selection.indices.size());
    all.assign(pair, pair + 2);
    all.insert(all.end(), selection.indices.begin(), selection.indices.end());
  }
  const auto body = [&](std::span<const Tensor> traced) { return updated(traced, selection.axis, accumulate); };
  return Call("assign")
      .attr(selection.axis)
      .attr(accumulate)
      .into(out)
      .run_list(body, all.empty() ? pair : std::span<const Tensor>(all));
}

void update_in_place(const Tensor& x, const std::vector<Index>& indices, const Tensor& value, bool accumulate) {
  if (!x.is_dense()) {
    fail(ErrorKind::invalid_argument, "sparse, quantised and string tensors are read-only; use .at, or to_dense first");
  }
  if (x.is_read_only()) fail(ErrorKind::invalid_argument, "the tensor is read-only");
  const Selection selection = select(x, indices);
  update(selection, value, accumulate, selection.view);
}

Tensor updated_copy(const Tensor& x, const std::vector<Index>& indices, const Tensor& value, bool accumulate) {
  Tensor result = x.is_dense() ? copy(x) : to_dense(x);
  if (!result.is_traced()) {
    update_in_place(result, indices, value, accumulate);
    return result;
  }
  // A graph has no views to write through, so the index picks positions in the flattened tensor.
  const Selection flat{reshape(result, {x.size()}), 0, {index(ir::iota(x.shape()), indices)}};
  return reshape(update(flat, value, accumulate, {}), x.shape());
}

}  // namespace

Tensor index(const Tensor& x, const std::vector<Index>& indices) {
  return named("index", [&] {
    Selection selection = select(x, indices);
    if (selection.indices.empty()) return std::move(selection.view);
    const auto body = [&](std::span<const Tensor> inputs) {
      return gathered(inputs.back(), selection.axis, inputs.first(inputs.size() - 1));
    };
    const size_t count = selection.indices.size();
    selection.indices.push_back(selection.view);
    const auto kept = [&] {
      return encoded::gather(selection.view, selection.axis, {selection.indices.data(), count});
    };
    return Call("index").attr(selection.axis).if_encoded(kept).run_list(body, selection.indices);
  });
}

void assign(const Tensor& x, const std::vector<Index>& indices, const Tensor& value) {
  named("assign", [&] { update_in_place(x, indices, value, false); });
}

Tensor at_set(const Tensor& x, const std::vector<Index>& indices, const Tensor& value) {
  return named("at.set", [&] { return updated_copy(x, indices, value, false); });
}

Tensor at_add(const Tensor& x, const std::vector<Index>& indices, const Tensor& value) {
  return named("at.add", [&] { return updated_copy(x, indices, value, true); });
}

Tensor take(const Tensor& x, const Tensor& indices, std::optional<int64_t> axis, const Tensor& out) {
  const auto body = [&](const Tensor& x, const Tensor& indices) {
    require_kinds("indices", indices.dtype(), kInteger);
    const Tensor table = axis ? x : reshape(x, {x.size()});
    return gathered(table, normal_axis(axis.value_or(0), table.ndim()), {&indices, 1});
  };
  const auto kept = [&] {
    require_kinds("indices", indices.dtype(), kInteger);
    const Tensor table = axis ? x : reshape(x, {x.size()});
    return encoded::gather(table, normal_axis(axis.value_or(0), table.ndim()), {&indices, 1});
  };
  return Call("take").attr(axis).if_encoded(kept).into(out).run(body, x, indices);
}

std::vector<Tensor> nonzero(const Tensor& x) {
  return named("nonzero", [&] {
    if (x.ndim() == 0) fail(ErrorKind::dimensions_mismatch, "x has rank 0, but needs one axis at least");
    return nonzero_coordinates(x);
  });
}

}  // namespace suanzi
