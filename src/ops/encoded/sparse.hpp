#pragma once

#include <span>
#include <string_view>

#include "core/encoding.hpp"
#include "core/function_ref.hpp"
#include "ops/encoded/pattern.hpp"
#include "suanzi/sparse.hpp"

// A sparse tensor is a pattern, which is known on the host, and one part: its values. An operator works out the
// result's pattern there and then, and makes its values with dense operators, which can be traced and differentiated.
namespace suanzi::encoded {

class Sparse final : public Encoding {
 public:
  Sparse(SharedPattern pattern, const Tensor& values, sparse::Format format);

  const Tensor& values() const { return parts[0]; }
  // Other entries, in this tensor's format.
  Tensor with(SharedPattern new_pattern, const Tensor& new_values) const;
  // The same from row-major positions that may be out of order or repeat, which are overwritten.
  Tensor regrouped(const Dims& new_shape, const Tensor& keys, const Tensor& new_values) const;

  Tensor with_parts(std::vector<Tensor> new_parts) const override { return with(pattern, new_parts[0]); }
  bool reads_like(const Encoding& other) const override;
  uint64_t hash() const override;
  Tensor decoded() const override;
  Tensor broadcast(const Dims& new_shape) const override;
  Tensor permute(const Dims& axes) const override;
  Tensor slice(const Dims& start, const Dims& length, const Dims& step) const override;
  Tensor diagonal() const override;
  Tensor reshape(const Dims& new_shape) const override;
  Tensor concat(std::span<const Tensor> tensors, int axis) const override;
  Tensor gather(int /*axis*/, std::span<const Tensor> /*indices*/) const override { return {}; }

  const SharedPattern pattern;
  const sparse::Format format;

 private:
  Tensor selected(const Dims& new_shape, int64_t first, const Tensor& keys) const;

  // Kept, so that a loop that multiplies by A.T moves the values once.
  Once<Tensor> transposed_;
};

Tensor sparse_tensor(SharedPattern pattern, const Tensor& values, sparse::Format format);
// Refuses a tensor that is not sparse.
const Sparse& sparse_of(const Tensor& x);

// The elements of x, which broadcasts to the pattern's shape, at the pattern's entries.
Tensor values_at(const Tensor& x, const Pattern& pattern);

// The elementwise operator of that name, if its result is sparse, or else nothing. `apply` runs it on dense operands.
Tensor sparse_elementwise(std::string_view name, std::span<const Tensor> operands,
                          FunctionRef<Tensor(std::span<const Tensor>)> apply);
// The sum in `dtype` along a mask of axes, which stay with length 1. It is dense if no axis is left.
Tensor sparse_sum(const Tensor& x, uint32_t axes, DType dtype);
// One operand at least is sparse, and their shapes fit. The product is sparse if both are; `out` may be left alone.
Tensor sparse_matmul(const Tensor& a, const Tensor& b, const Tensor& out);

}  // namespace suanzi::encoded
