#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/fail.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {
namespace {

constexpr int64_t kMaxBytes = int64_t{1} << 62;

// a * b for non-negative numbers, or more than kMaxBytes.
int64_t capped_product(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) || product > kMaxBytes ? kMaxBytes + 1 : product;
}

}  // namespace

void Dims::refuse_rank() { fail(ErrorKind::dimensions_mismatch, "the rank is above the limit of ", kMaxRank); }

void check_shape(const Dims& shape, DType dtype) {
  int64_t bytes = size_of(dtype);
  for (int64_t length : shape) {
    if (length < 0) fail(ErrorKind::invalid_argument, "shape ", shape, " has a negative length");
    bytes = capped_product(bytes, std::max<int64_t>(length, 1));
  }
  if (bytes > kMaxBytes) {
    fail(ErrorKind::invalid_argument, "the size of shape ", shape, " in ", dtype, " overflows the limit of 2^62 bytes");
  }
}

Extent extent_of(const Layout& layout) {
  if (element_count(layout.shape) == 0) return {};
  Extent extent{0, size_of(layout.dtype)};
  for (int i = 0; i < layout.shape.size(); ++i) {
    const int64_t stride = layout.strides[i];
    const int64_t reach = capped_product(capped_product(layout.shape[i] - 1, std::abs(std::max(stride, -INT64_MAX))),
                                         size_of(layout.dtype));
    if (reach > kMaxBytes - (extent.high - extent.low)) {
      fail(ErrorKind::invalid_argument, "strides ", layout.strides, " over shape ", layout.shape,
           " overflow the limit of 2^62 bytes");
    }
    (stride < 0 ? extent.low : extent.high) += stride < 0 ? -reach : reach;
  }
  return extent;
}

Dims axes_by_stride(const Dims& strides) {
  Dims axes;
  for (int axis = 0; axis < strides.size(); ++axis) {
    int position = axes.size();
    while (position > 0 && std::abs(strides[axes[position - 1]]) < std::abs(strides[axis])) --position;
    axes.insert(position, axis);
  }
  return axes;
}

bool overlaps_itself(const Dims& shape, const Dims& strides) {
  if (element_count(shape) == 0) return false;
  // Only the axes up to the last one that steps within the reach of the finer ones can collide.
  const Dims order = axes_by_stride(strides);
  int first_tangled = order.size();
  int64_t reach = 0;
  for (int i = order.size() - 1; i >= 0; --i) {
    const int64_t length = shape[order[i]], stride = std::abs(strides[order[i]]);
    if (length > 1 && stride <= reach) first_tangled = i;
    reach += (length - 1) * stride;
  }
  const Dims tangled = order.range(first_tangled, order.size());
  if (element_count(permuted(shape, tangled)) > 1'000'000) return true;

  std::vector<int64_t> offsets{0};
  for (int64_t axis : tangled) {
    const size_t known = offsets.size();
    for (size_t i = 0; i < known * (shape[axis] - 1); ++i) offsets.push_back(offsets[i] + strides[axis]);
  }
  std::sort(offsets.begin(), offsets.end());
  return std::adjacent_find(offsets.begin(), offsets.end()) != offsets.end();
}

Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  uint64_t stride = 1;  // Unsigned, as the shape may not have been checked yet.
  for (int i = shape.size() - 1; i >= 0; --i) {
    strides[i] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(shape[i], 1);
  }
  return strides;
}

Dims dense_strides_like(const Dims& shape, const Dims& model) {
  const Dims order = axes_by_stride(model);
  return permuted(row_major_strides(permuted(shape, order)), inverse_permutation(order));
}

std::optional<Dims> reshaped_strides(const Dims& shape, const Dims& strides, const Dims& new_shape) {
  Dims result = row_major_strides(new_shape);
  if (element_count(shape) == 0 || strides == row_major_strides(shape)) return result;
  // From the innermost axis out, new axes are cut from a run of `available` evenly spaced elements.
  int axis = shape.size();
  int64_t available = 1, stride = 1;
  for (int i = new_shape.size() - 1; i >= 0; --i) {
    while (available % new_shape[i] != 0) {
      --axis;
      if (shape[axis] == 1) continue;
      if (available == 1) stride = strides[axis];
      if (strides[axis] != stride * available) return std::nullopt;
      available *= shape[axis];
    }
    result[i] = stride;
    stride *= new_shape[i];
    available /= new_shape[i];
  }
  return result;
}

Dims broadcast_strides(const Dims& shape, const Dims& strides, const Dims& new_shape) {
  Dims result = Dims::filled(new_shape.size() - shape.size(), 0);
  for (int i = 0; i < shape.size(); ++i) result.push_back(shape[i] == 1 ? 0 : strides[i]);
  return result;
}

int64_t slice_strides(Dims& strides, const Dims& start, const Dims& step) {
  int64_t offset = 0;
  for (int i = 0; i < strides.size(); ++i) {
    offset += start[i] * strides[i];
    strides[i] *= step[i];
  }
  return offset;
}

Dims diagonal_strides(const Dims& strides) {
  Dims result = strides.range(0, strides.size() - 1);
  result.back() += strides.back();
  return result;
}

Dims permuted(const Dims& dims, const Dims& axes) {
  Dims result;
  for (int64_t axis : axes) result.push_back(dims[axis]);
  return result;
}

Dims inverse_permutation(const Dims& axes) {
  Dims inverse = axes;
  for (int i = 0; i < axes.size(); ++i) inverse[axes[i]] = i;
  return inverse;
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const bool a_is_longer = a.size() >= b.size();
  Dims result = a_is_longer ? a : b;
  const Dims& shorter = a_is_longer ? b : a;
  for (int i = 0; i < shorter.size(); ++i) {
    int64_t& length = result[result.size() - shorter.size() + i];
    if (length == 1) length = shorter[i];
    if (shorter[i] != length && shorter[i] != 1) {
      fail(ErrorKind::dimensions_mismatch, "shapes ", a, " and ", b, " do not broadcast together");
    }
  }
  return result;
}

int normal_axis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) fail(ErrorKind::out_of_range, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

uint32_t axis_mask(const Axes& axes, int rank) {
  if (axes.is_all()) return (1U << rank) - 1;
  uint32_t mask = 0;
  for (int64_t axis : axes.list()) {
    const int normal = normal_axis(axis, rank);
    if (has_axis(mask, normal)) fail(ErrorKind::invalid_argument, "axes ", axes.list(), " repeat axis ", normal);
    mask |= 1U << normal;
  }
  return mask;
}

}  // namespace suanzi
