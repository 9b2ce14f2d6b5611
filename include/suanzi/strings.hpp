#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "suanzi/tensor.hpp"

// Tensors of DType::string. They can be indexed, moved by the shape operators, and compared with equal and not_equal.
// They never change.
namespace suanzi {

// Copies the texts, which are valid UTF-8 and may hold NUL, in row-major order.
SUANZI_API Tensor from_strings(std::span<const std::string_view> texts, const Dims& shape, Device device = {});
// The elements in row-major order. Each is followed by a NUL, and lasts as long as x.
SUANZI_API std::vector<std::string_view> to_strings(const Tensor& x);

}  // namespace suanzi
