#pragma once

#include <cstdint>
#include <optional>

#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/tensor_state.hpp"

// Arithmetic on shapes and strides.
namespace suanzi {

// Of a shape that check_shape has passed.
inline int64_t element_count(const Dims& shape) {
  int64_t count = 1;
  for (int64_t length : shape) count *= length;
  return count;
}

inline int64_t ceil_divide(int64_t a, int64_t b) { return (a + b - 1) / b; }
inline int64_t round_up(int64_t a, int64_t multiple) { return ceil_divide(a, multiple) * multiple; }

// Refuses negative lengths, and more than 2^62 bytes with the empty axes left aside.
void check_shape(const Dims& shape, DType dtype);

// The bytes that a view can touch, relative to its first element: from `low` up to, but without, `high`.
struct Extent {
  int64_t low = 0;
  int64_t high = 0;
};
// Refuses strides that overflow. An empty view touches nothing.
Extent extent_of(const Layout& layout);

// Whether two indices reach the same element. Past a million elements, axes that interleave count as overlapping.
bool overlaps_itself(const Dims& shape, const Dims& strides);

// The axes from the widest stride to the narrowest, with ties in order.
Dims axes_by_stride(const Dims& strides);
// Dense strides whose axes are in the same order as `model`'s.
Dims dense_strides_like(const Dims& shape, const Dims& model);
// Strides that show the same elements under `new_shape`, if there are any.
std::optional<Dims> reshaped_strides(const Dims& shape, const Dims& strides, const Dims& new_shape);
Dims broadcast_strides(const Dims& shape, const Dims& strides, const Dims& new_shape);
// Scales the strides by the steps, and returns the offset of `start`.
int64_t slice_strides(Dims& strides, const Dims& start, const Dims& step);
// Joins the last two axes.
Dims diagonal_strides(const Dims& strides);

// dims[axes[0]], dims[axes[1]] and so on.
Dims permuted(const Dims& dims, const Dims& axes);
Dims inverse_permutation(const Dims& axes);

// The shape that both broadcast to. Refuses shapes that have none.
Dims broadcast_shapes(const Dims& a, const Dims& b);

// Counts a negative axis from the end, and refuses one out of range.
int normal_axis(int64_t axis, int rank);
// A bit for each axis. Refuses repeats too.
uint32_t axis_mask(const Axes& axes, int rank);
inline bool has_axis(uint32_t mask, int axis) { return (mask >> axis & 1) != 0; }

}  // namespace suanzi
