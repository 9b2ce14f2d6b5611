// eig, eigvals, solve and inv.

#include <algorithm>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ops/call.hpp"
#include "ops/matmul.hpp"
#include "ops/promotion.hpp"
#include "ops/views.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::linalg {
namespace {

// Keeps the lengths of LAPACK's workspaces within its 32-bit integers.
constexpr int64_t kMostOrder = 1 << 17;

int64_t order_of(const Tensor& a) {
  const int64_t order = square_order("a", a);
  if (order > kMostOrder) {
    fail(ErrorKind::invalid_argument, "a has shape ", a.shape(), ", but may have at most ", kMostOrder, " rows");
  }
  return order;
}

// The routine's result: a row of values, and then the vectors if they are wanted.
Tensor decompose(std::string_view name, const Tensor& a, bool vectors) {
  const auto body = [vectors](const Tensor& a) {
    const int64_t order = order_of(a);
    const DType dtype = compute_type(inexact_type(a.dtype()));
    const Dims shape = followed_by(batch_of(a.shape()), {vectors ? 1 + order : 1, order});
    check_shape(shape, complex_type(dtype));
    if (a.size() == 0) return ir::broadcast(ir::constant(false, complex_type(dtype)), shape);
    return ir::routine(Routine::eig, {convert(a, dtype)}, complex_type(dtype), shape, {vectors});
  };
  return Call(name).attr(vectors).run(body, a);
}

Tensor values_of(const Tensor& packed) { return squeeze(narrow(packed, packed.ndim() - 2, 0, 1), -2); }

// For a b of matrices.
Tensor traced_solve(const Tensor& a, const Tensor& b) {
  const DType dtype = inexact_type(common_type({a, b})), working = compute_type(dtype);
  const int64_t order = a.shape().back();
  const Dims batch = broadcast_shapes(batch_of(a.shape()), batch_of(b.shape()));
  const Dims shape = followed_by(batch, {order, b.shape().back()}), square = followed_by(batch, {order, order});
  check_shape(shape, working);
  if (element_count(shape) == 0) return ir::broadcast(ir::constant(false, dtype), shape);
  check_shape(square, working);
  const std::vector operands = {ir::broadcast(convert(a, working), square), ir::broadcast(convert(b, working), shape)};
  return ir::cast(ir::routine(Routine::solve, operands, working, shape, {true}), dtype);
}

}  // namespace

Eigensystem eig(const Tensor& a) {
  const Tensor packed = decompose("eig", a, true);
  return {values_of(packed), narrow(packed, packed.ndim() - 2, 1, packed.shape().back())};
}

// A trace may be differentiated later, which needs the vectors of these very values: a second decomposition could
// round differently, and so put values with equal real parts in another order.
Tensor eigvals(const Tensor& a) { return values_of(decompose("eigvals", a, ir::is_tracing())); }

Tensor solve(const Tensor& a, const Tensor& b) {
  const auto body = [](const Tensor& a, const Tensor& b) {
    const int64_t order = order_of(a);
    const auto refuse = [&](const auto&... cause) {
      fail(ErrorKind::dimensions_mismatch, "a has shape ", a.shape(), " and b has shape ", b.shape(), ", but ",
           cause...);
    };
    if (b.ndim() == 0 || b.shape()[std::max(b.ndim() - 2, 0)] != order) {
      refuse("b must be a vector of length ", order, " or matrices with ", order, " rows");
    }
    if (!batches_broadcast(a.shape(), b.shape())) refuse("the axes before the last two must broadcast");
    return b.ndim() > 1 ? traced_solve(a, b) : squeeze(traced_solve(a, ir::reshape(b, {order, 1})), -1);
  };
  return Call("solve").run(body, a, b);
}

Tensor inv(const Tensor& a) {
  const auto body = [](const Tensor& a) { return traced_solve(a, traced_identity(order_of(a), a.dtype())); };
  return Call("inv").run(body, a);
}

}  // namespace suanzi::linalg
