#pragma once

#include <span>

#include "math/opcode.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/tensor.hpp"

// The primitives that operators are made of. Each applies its shape rule and adds a node to the active trace.
// They promote nothing and trust their arguments: the operator validates.
namespace suanzi::ir {

bool is_tracing();

// Views. Outside a trace they work on the tensor's strides directly.

// Adds leading axes and stretches those of length 1.
Tensor broadcast(const Tensor& x, const Dims& shape);
Tensor permute(const Tensor& x, const Dims& axes);
// On each axis, `length` elements from `start`, `step` apart. A step may be negative.
Tensor slice(const Tensor& x, const Dims& start, const Dims& length, const Dims& step);
// Joins the last two axes, which are equally long.
Tensor diagonal(const Tensor& x);
// Outside a trace the result is undefined if strides cannot express the new shape.
Tensor reshape(const Tensor& x, const Dims& shape);

// The rest work in a trace only.

// Rank 0. The value fits the dtype.
Tensor constant(const Scalar& value, DType dtype);
// A weak scalar as a rank-0 value of `dtype`. If it does not fit, the call is refused before anything is written.
Tensor bind_weak(const Tensor& weak, DType dtype);
// Each element's row-major position, as int64.
Tensor iota(const Dims& shape);

// Operands broadcast, and share a dtype that the opcode accepts.
Tensor elementwise(Opcode opcode, std::span<const Tensor> operands);
inline Tensor elementwise(Opcode opcode, std::initializer_list<Tensor> operands) {
  return elementwise(opcode, std::span(operands.begin(), operands.size()));
}
Tensor cast(const Tensor& x, DType dtype);

// `combine` is add, multiply, maximum or minimum. The reduced axes are not empty, and stay with length 1.
Tensor reduce(Opcode combine, const Tensor& x, uint32_t axes);
// x is not of a half type or bool.
Tensor cumulative_sum(const Tensor& x, int axis);
// [batch..., m, k] times [batch..., k, n], with equal batch shapes and k > 0, in float32, float64 or their complex.
Tensor matmul(const Tensor& a, const Tensor& b);

// `fill` is rank 0, of x's dtype. x is not empty, unless the result is.
Tensor pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& fill);
Tensor concat(std::span<const Tensor> parts, int axis);

// `indices` are int64 tensors of one shape, one for each of x's axes from `axis` on. Their shape replaces those axes.
Tensor gather(const Tensor& x, int axis, std::span<const Tensor> indices);
Dims gathered_shape(const Dims& shape, int axis, int index_count, const Dims& index_shape);
// x with `updates`, shaped as gather's result, put or added there.
Tensor scatter(const Tensor& x, int axis, std::span<const Tensor> indices, const Tensor& updates, bool accumulate);
// The row-major positions of a mask's true elements, of which there are `count`.
Tensor nonzero(const Tensor& mask, int64_t count);

}  // namespace suanzi::ir
