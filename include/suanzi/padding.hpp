#pragma once

#include "suanzi/tensor.hpp"

// Padding takes every dtype.
namespace suanzi {

enum class PadMode : uint8_t { constant, reflect, symmetric, edge, wrap };

// NumPy's pad, with one width for each axis in `before` and in `after`. Widths may exceed the axis in every mode.
// `value` has one element.
SUANZI_API Tensor pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode = PadMode::constant,
                      const Tensor& value = false, const Tensor& out = {});

// `padding` holds (before, after) for each of the last 1, 2 or 3 axes, last axis first. x has a channel axis in front
// of them and may have a batch axis, which alone may be empty. A reflection is narrower than its axis.
SUANZI_API Tensor reflection_pad1d(const Tensor& x, const Dims& padding, const Tensor& out = {});
SUANZI_API Tensor reflection_pad2d(const Tensor& x, const Dims& padding, const Tensor& out = {});
SUANZI_API Tensor reflection_pad3d(const Tensor& x, const Dims& padding, const Tensor& out = {});
SUANZI_API Tensor replication_pad1d(const Tensor& x, const Dims& padding, const Tensor& out = {});
SUANZI_API Tensor replication_pad2d(const Tensor& x, const Dims& padding, const Tensor& out = {});
SUANZI_API Tensor replication_pad3d(const Tensor& x, const Dims& padding, const Tensor& out = {});

}  // namespace suanzi
