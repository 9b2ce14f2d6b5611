#pragma once

#include <optional>
#include <span>
#include <vector>

#include "suanzi/tensor.hpp"

namespace suanzi {

// A row-major copy, or x broadcast into `out`.
SUANZI_API Tensor copy(const Tensor& x, const Tensor& out = {});
// Always a copy. Floats saturate to integers, with NaN as 0; integers wrap; complex numbers keep their real part.
SUANZI_API Tensor astype(const Tensor& x, DType dtype, const Tensor& out = {});

// Views.

// One length may be -1. It copies only where strides cannot express the new shape.
SUANZI_API Tensor reshape(const Tensor& x, const Dims& shape);
// Read-only where it repeats elements.
SUANZI_API Tensor broadcast_to(const Tensor& x, const Dims& shape);
// By default, every axis of length 1.
SUANZI_API Tensor squeeze(const Tensor& x, const Axes& axes = {});
// `axes` are positions in the result.
SUANZI_API Tensor expand_dims(const Tensor& x, const Dims& axes);
SUANZI_API Tensor permute_dims(const Tensor& x, const Dims& axes);
SUANZI_API Tensor moveaxis(const Tensor& x, const Dims& source, const Dims& destination);
// Swaps the last two axes.
SUANZI_API Tensor matrix_transpose(const Tensor& x);
SUANZI_API Tensor flip(const Tensor& x, const Axes& axes = {});
// On each axis, every step-th element of the `size` that start at `begin`. Steps are positive.
SUANZI_API Tensor slice(const Tensor& x, const Dims& begin, const Dims& size, const Dims& step);
// Drops both axes and puts the diagonal last.
SUANZI_API Tensor diagonal(const Tensor& x, int64_t offset = 0, int64_t axis1 = -2, int64_t axis2 = -1);
// Into `sections` equal parts.
SUANZI_API std::vector<Tensor> split(const Tensor& x, int64_t sections, int64_t axis = 0);
// In front of each of `positions`.
SUANZI_API std::vector<Tensor> split(const Tensor& x, const std::vector<int64_t>& positions, int64_t axis = 0);
SUANZI_API std::vector<Tensor> unstack(const Tensor& x, int64_t axis = 0);

// Copies.

SUANZI_API Tensor concat(std::span<const Tensor> parts, int64_t axis = 0, const Tensor& out = {});
SUANZI_API Tensor stack(std::span<const Tensor> parts, int64_t axis = 0, const Tensor& out = {});
// One shift, or one for each axis. Without axes, x rolls as if flattened.
SUANZI_API Tensor roll(const Tensor& x, const Dims& shifts, const Axes& axes = {});

}  // namespace suanzi
