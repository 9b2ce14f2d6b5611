#pragma once

#include <span>
#include <vector>

#include "math/opcode.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/tensor.hpp"

// The primitives that operators are made of. Each applies its shape rule and adds a node to the active trace.
// They promote nothing and trust their arguments: the operator validates.
namespace suanzi {
enum class Routine : uint8_t;
}

namespace suanzi::ir {

bool is_tracing();

// Whether a view of x is a node of the graph. A concrete tensor's is made from its strides, even in a trace.
bool has_traced_views(const Tensor& x);

// Views.

// Adds leading axes and stretches those of length 1.
Tensor broadcast(const Tensor& x, const Dims& shape);
Tensor permute(const Tensor& x, const Dims& axes);
// On each axis, `length` elements from `start`, `step` apart. A step may be negative.
Tensor slice(const Tensor& x, const Dims& start, const Dims& length, const Dims& step);
// Joins the last two axes, which are equally long.
Tensor diagonal(const Tensor& x);
// For a concrete tensor, the result is undefined if strides cannot express the new shape.
Tensor reshape(const Tensor& x, const Dims& shape);

// The rest work in a trace only.

// Rank 0. The value fits the dtype.
Tensor constant(const Scalar& value, DType dtype);
// The zero that stands for no contribution to a derivative. Adding it may be left out, whatever the sign of a zero.
Tensor nothing(DType dtype);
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
// [batch..., m, k] times [batch..., k, n], with equal batch shapes and k > 0, in a dtype of 32 bits or more.
Tensor matmul(const Tensor& a, const Tensor& b);
// The sum along `axes`, which stay with length 1, of the product of two tensors of one rank that broadcast. A
// transformed trace records matmul as this, which keeps its form when batched or transposed.
Tensor contract(Opcode product, const Tensor& a, const Tensor& b, uint32_t axes);

// Outside transforms, wrap may have `after` = -`before`, which rolls an axis.
// `fill` is rank 0, of x's dtype. x is not empty, unless the result is.
Tensor pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& fill);
// The adjoint of padding `shape` in a mode other than constant: each element is the sum of its copies in x, which is
// of float32, float64 or their complex.
Tensor unpad(const Tensor& x, const Dims& shape, const Dims& before, PadMode mode);
Tensor concat(std::span<const Tensor> parts, int axis);

// `indices` are int64 tensors of one shape, one for each of x's axes from `axis` on. Their shape replaces those axes.
Tensor gather(const Tensor& x, int axis, std::span<const Tensor> indices);
Dims gathered_shape(const Dims& shape, int axis, int index_count, const Dims& index_shape);
// x with `updates`, shaped as gather's result, put or added there.
Tensor scatter(const Tensor& x, int axis, std::span<const Tensor> indices, const Tensor& updates, bool accumulate);
// The row-major positions of a mask's true elements, of which there are `count`.
Tensor nonzero(const Tensor& mask, int64_t count);
// routine.hpp says what each one takes and gives.
Tensor routine(Routine routine, const std::vector<Tensor>& operands, DType dtype, const Dims& shape,
               const Dims& attributes = {});

// A value that is not known, until a transform puts something in its place.
Tensor placeholder(DType dtype, const Dims& shape);
// x itself, under a new name that a derivative is taken with respect to.
Tensor variable(const Tensor& x);
Tensor stop_gradient(const Tensor& x);

}  // namespace suanzi::ir
