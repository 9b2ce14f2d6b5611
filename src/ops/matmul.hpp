#pragma once

#include "suanzi/tensor.hpp"

namespace suanzi {

// Products keep this many batch axes apart. Integers need the other three.
inline constexpr int kMaxBatchRank = kMaxRank - 3;

// For bodies of operators. The operands are traced and share a dtype, which is not a half type. Integers wrap, and
// bools multiply with `and` and add with `or`.

Tensor traced_multiply(const Tensor& a, const Tensor& b);
// The summed axes have elements, and stay with length 1.
Tensor traced_sum(const Tensor& x, uint32_t axes);
// [batch..., m, k] times [batch..., k, n], whose batch shapes broadcast.
Tensor traced_matmul(const Tensor& a, const Tensor& b);

}  // namespace suanzi
