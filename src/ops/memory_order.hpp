#pragma once

#include <algorithm>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"

// Lets an operator's body work along its input's memory, so that nothing in between transposes or repeats.
namespace suanzi {

// x's axes from the outermost in memory to the innermost. A broadcast tensor has no such order, and keeps its own.
inline Dims axes_in_memory(const Tensor& x) {
  Dims strides = ir::Trace::active().strides_of(x), natural = row_major_strides(x.shape());
  if (reshaped_strides(x.shape(), strides, {x.size()}) || std::ranges::contains(strides, 0)) strides = natural;
  return axes_by_stride(strides);
}

// x with one element left along each of `axes` that is broadcast in memory.
inline Tensor without_repeats(const Tensor& x, uint32_t axes) {
  const Dims strides = ir::Trace::active().strides_of(x);
  Dims shape = x.shape();
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (has_axis(axes, axis) && strides[axis] == 0 && shape[axis] > 1) shape[axis] = 1;
  }
  return shape == x.shape() ? x : ir::slice(x, Dims::filled(x.ndim(), 0), shape, Dims::filled(x.ndim(), 1));
}

// Asks that a new tensor for `result` have its axes in this order in memory, the outermost first.
inline Tensor laid_out(const Tensor& result, const Dims& axes) {
  if (!std::ranges::is_sorted(axes)) {
    const Dims strides = permuted(row_major_strides(permuted(result.shape(), axes)), inverse_permutation(axes));
    ir::Trace::active().note_strides(result, strides);
  }
  return result;
}

}  // namespace suanzi
