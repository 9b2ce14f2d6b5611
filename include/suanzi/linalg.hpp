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

// The next four work on the last two axes of a, which are equally long, and refuse an entry that is not finite.

// Both are complex. Column j of `vectors` belongs to value j.
struct Eigensystem {
  Tensor values;
  Tensor vectors;
};

// Values ascend by real part, then by imaginary part. A vector has norm 1, and its largest entry is real and positive.
SUANZI_API Eigensystem eig(const Tensor& a);
SUANZI_API Tensor eigvals(const Tensor& a);
// The x for which a x = b. A b with one axis is a vector; otherwise the batches broadcast. A singular a is refused.
SUANZI_API Tensor solve(const Tensor& a, const Tensor& b);
SUANZI_API Tensor inv(const Tensor& a);

}  // namespace linalg
}  // namespace suanzi
