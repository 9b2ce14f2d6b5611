#pragma once

#include "suanzi/tensor.hpp"

namespace suanzi {

// `length` elements from `start` along one axis, all within range.
Tensor narrow(const Tensor& x, int axis, int64_t start, int64_t length);

}  // namespace suanzi
