#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "suanzi/tensor.hpp"

namespace suanzi {

// NumPy's matmul: leading axes broadcast, and a vector counts as a row on the left or a column on the right.
SUANZI_API Tensor matmul(const Tensor& a, const Tensor& b, const Tensor& out = {});
SUANZI_API Tensor einsum(std::string_view equation, std::span<const Tensor> operands, const Tensor& out = {});

namespace linalg {

// For n >= 0, over the last two axes.
SUANZI_API Tensor matrix_power(const Tensor& x, int64_t n, const Tensor& out = {});
// NumPy's norm. Without an order it is the 2-norm of the elements along `axes`, which for matrices is Frobenius's.
SUANZI_API Tensor norm(const Tensor& x, std::optional<double> order = {}, const Axes& axes = {}, bool keepdims = false,
                       const Tensor& out = {});

}  // namespace linalg
}  // namespace suanzi
