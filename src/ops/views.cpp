#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"
#include "ops/views.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

Dims normal_axes(const Dims& axes, int rank) {
  axis_mask(axes, rank);
  Dims normal;
  for (int64_t axis : axes) normal.push_back(normal_axis(axis, rank));
  return normal;
}

// Fills in a length of -1.
Dims resolved_shape(const Tensor& x, const Dims& wanted) {
  Dims shape = wanted;
  int64_t* unknown = std::find(shape.begin(), shape.end(), -1);
  if (unknown != shape.end()) *unknown = 1;
  check_shape(shape, x.dtype());
  const int64_t known = element_count(shape);
  if (unknown != shape.end() && known > 0) *unknown = x.size() / known;
  if (element_count(shape) != x.size() || (unknown != shape.end() && known == 0)) {
    fail(ErrorKind::dimensions_mismatch, "shape ", x.shape(), " cannot become ", wanted);
  }
  return shape;
}

}  // namespace

Tensor narrow(const Tensor& x, int axis, int64_t start, int64_t length) {
  Dims starts = Dims::filled(x.ndim(), 0), lengths = x.shape();
  starts[axis] = start;
  lengths[axis] = length;
  return ir::slice(x, starts, lengths, Dims::filled(x.ndim(), 1));
}

Tensor reshape(const Tensor& x, const Dims& shape) {
  return named("reshape", [&] {
    const Dims resolved = resolved_shape(x, shape);
    Tensor view = ir::reshape(x, resolved);
    return view.defined() ? view : ir::reshape(copy(x), resolved);
  });
}

Tensor broadcast_to(const Tensor& x, const Dims& shape) {
  return named("broadcast_to", [&] {
    check_shape(shape, x.dtype());
    if (broadcast_shapes(x.shape(), shape) != shape) {
      fail(ErrorKind::dimensions_mismatch, "shape ", x.shape(), " does not broadcast to ", shape);
    }
    return ir::broadcast(x, shape);
  });
}

Tensor squeeze(const Tensor& x, const Axes& axes) {
  return named("squeeze", [&] {
    const uint32_t mask = axis_mask(axes, x.ndim());
    Dims shape;
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const int64_t length = x.shape()[axis];
      if (length != 1 && has_axis(mask, axis) && !axes.is_all()) {
        fail(ErrorKind::dimensions_mismatch, "axis ", axis, " of shape ", x.shape(), " does not have length 1");
      }
      if (length != 1 || !has_axis(mask, axis)) shape.push_back(length);
    }
    return ir::reshape(x, shape);
  });
}

Tensor expand_dims(const Tensor& x, const Dims& axes) {
  return named("expand_dims", [&] {
    Dims shape = Dims::filled(x.ndim() + axes.size(), 1);
    const uint32_t mask = axis_mask(axes, shape.size());
    for (int axis = 0, old = 0; axis < shape.size(); ++axis) {
      if (!has_axis(mask, axis)) shape[axis] = x.shape()[old++];
    }
    return ir::reshape(x, shape);
  });
}

Tensor permute_dims(const Tensor& x, const Dims& axes) {
  return named("permute_dims", [&] {
    if (axes.size() != x.ndim()) {
      fail(ErrorKind::dimensions_mismatch, "axes are ", axes, ", but must list each axis of shape ", x.shape());
    }
    return ir::permute(x, normal_axes(axes, x.ndim()));
  });
}

Tensor moveaxis(const Tensor& x, const Dims& source, const Dims& destination) {
  return named("moveaxis", [&] {
    if (source.size() != destination.size()) {
      fail(ErrorKind::invalid_argument, "source ", source, " and destination ", destination, " differ in length");
    }
    const Dims from = normal_axes(source, x.ndim()), to = normal_axes(destination, x.ndim());
    Dims axes = Dims::filled(x.ndim(), -1);
    for (int i = 0; i < from.size(); ++i) axes[static_cast<int>(to[i])] = from[i];
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (!std::ranges::contains(from, axis)) *std::find(axes.begin(), axes.end(), -1) = axis;
    }
    return ir::permute(x, axes);
  });
}

Tensor matrix_transpose(const Tensor& x) {
  return named("matrix_transpose", [&] {
    if (x.ndim() < 2) fail(ErrorKind::dimensions_mismatch, "x has shape ", x.shape(), ", but needs two axes at least");
    return moveaxis(x, {-1}, {-2});
  });
}

Tensor flip(const Tensor& x, const Axes& axes) {
  return named("flip", [&] {
    const uint32_t mask = axis_mask(axes, x.ndim());
    Dims start = Dims::filled(x.ndim(), 0), step = Dims::filled(x.ndim(), 1);
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (!has_axis(mask, axis) || x.shape()[axis] <= 1) continue;
      start[axis] = x.shape()[axis] - 1;
      step[axis] = -1;
    }
    return ir::slice(x, start, x.shape(), step);
  });
}

Tensor slice(const Tensor& x, const Dims& begin, const Dims& size, const Dims& step) {
  return named("slice", [&] {
    const Dims& shape = x.shape();
    if (begin.size() != shape.size() || size.size() != shape.size() || step.size() != shape.size()) {
      fail(ErrorKind::dimensions_mismatch, "begin ", begin, ", size ", size, " and step ", step,
           " each need a value for every axis of shape ", shape);
    }
    Dims length = size, stride = step;
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (step[axis] <= 0) fail(ErrorKind::invalid_argument, "step is ", step, ", but must be positive");
      if (size[axis] < 0) fail(ErrorKind::invalid_argument, "size is ", size, ", but must not be negative");
      if (begin[axis] < 0 || begin[axis] > shape[axis] - size[axis]) {
        fail(ErrorKind::out_of_range, "begin ", begin, " and size ", size, " are out of range for shape ", shape);
      }
      length[axis] = size[axis] == 0 ? 0 : (size[axis] - 1) / step[axis] + 1;
      if (length[axis] <= 1) stride[axis] = 1;
    }
    return ir::slice(x, begin, length, stride);
  });
}

Tensor diagonal(const Tensor& x, int64_t offset, int64_t axis1, int64_t axis2) {
  return named("diagonal", [&] {
    if (x.ndim() < 2) fail(ErrorKind::dimensions_mismatch, "x has shape ", x.shape(), ", but needs two axes at least");
    const Tensor matrices = axis1 == -2 && axis2 == -1 ? x : moveaxis(x, {axis1, axis2}, {-2, -1});
    const int last = x.ndim() - 1;
    const int64_t rows = matrices.shape()[last - 1], columns = matrices.shape()[last];
    const int64_t row = -std::clamp(offset, -rows, int64_t{0}), column = std::clamp(offset, int64_t{0}, columns);
    const int64_t length = std::min(rows - row, columns - column);
    if (x.is_dense() && !x.is_traced()) {
      // One view in place of three.
      const Dims& strides = matrices.strides();
      Layout layout{x.dtype(), matrices.shape().range(0, last), diagonal_strides(strides)};
      layout.shape.back() = length;
      return view_of(matrices, layout, (row * strides[last - 1] + column * strides[last]) * size_of(x.dtype()));
    }
    return ir::diagonal(narrow(narrow(matrices, last - 1, row, length), last, column, length));
  });
}

std::vector<Tensor> split(const Tensor& x, int64_t sections, int64_t axis) {
  return named("split", [&] {
    const int normal = normal_axis(axis, x.ndim());
    const int64_t length = x.shape()[normal];
    if (sections <= 0 || length % sections != 0) {
      fail(ErrorKind::invalid_argument, "an axis of length ", length, " does not split into ", sections,
           " equal parts");
    }
    std::vector<Tensor> parts;
    parts.reserve(sections);
    for (int64_t i = 0; i < sections; ++i)
      parts.push_back(narrow(x, normal, i * (length / sections), length / sections));
    return parts;
  });
}

std::vector<Tensor> split(const Tensor& x, const std::vector<int64_t>& positions, int64_t axis) {
  return named("split", [&] {
    const int normal = normal_axis(axis, x.ndim());
    const int64_t length = x.shape()[normal];
    std::vector<Tensor> parts;
    int64_t start = 0;
    for (size_t i = 0; i <= positions.size(); ++i) {
      const int64_t position = i < positions.size() ? positions[i] : length;
      const int64_t stop = std::clamp(position < 0 ? position + length : position, int64_t{0}, length);
      parts.push_back(narrow(x, normal, start, std::max(stop - start, int64_t{0})));
      start = stop;
    }
    return parts;
  });
}

std::vector<Tensor> unstack(const Tensor& x, int64_t axis) {
  return named("unstack", [&] {
    const int normal = normal_axis(axis, x.ndim());
    Dims shape = x.shape();
    shape.erase(normal);
    std::vector<Tensor> parts;
    parts.reserve(x.shape()[normal]);
    if (x.is_dense() && !ir::has_traced_views(x)) {
      Layout layout{x.dtype(), shape, x.strides()};
      layout.strides.erase(normal);
      const int64_t pitch = x.strides()[normal] * size_of(x.dtype());
      for (int64_t i = 0; i < x.shape()[normal]; ++i) parts.push_back(view_of(x, layout, i * pitch));
      return parts;
    }
    for (int64_t i = 0; i < x.shape()[normal]; ++i) parts.push_back(ir::reshape(narrow(x, normal, i, 1), shape));
    return parts;
  });
}

}  // namespace suanzi
