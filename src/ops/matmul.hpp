#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "suanzi/tensor.hpp"

namespace suanzi {

// Products keep this many batch axes apart. A GPU needs the other three for integers.
inline constexpr int kMaxBatchRank = kMaxRank - 3;

inline Dims batch_of(const Dims& shape) { return shape.range(0, std::max(shape.size() - 2, 0)); }
Dims followed_by(Dims shape, std::initializer_list<int64_t> lengths);
// Whether the axes before the last two broadcast.
bool batches_broadcast(const Dims& a, const Dims& b);
// The length of the last two axes. Refuses a tensor that is not a batch of square matrices.
int64_t square_order(std::string_view name, const Tensor& x);

// For bodies of operators. The operands are traced and share a dtype, which is not a half type. Integers wrap, and
// bools multiply with `and` and add with `or`.

Tensor traced_identity(int64_t order, DType dtype);
Tensor traced_multiply(const Tensor& a, const Tensor& b);
// The summed axes have elements, and stay with length 1.
Tensor traced_sum(const Tensor& x, uint32_t axes);
// [batch..., m, k] times [batch..., k, n], whose batch shapes broadcast.
Tensor traced_matmul(const Tensor& a, const Tensor& b);

}  // namespace suanzi
