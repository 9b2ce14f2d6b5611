#include "ops/matmul.hpp"

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/encoded/sparse.hpp"
#include "ops/promotion.hpp"
#include "ops/repeated_squaring.hpp"
#include "suanzi/linalg.hpp"

namespace suanzi {
namespace {

void check_operands(const Dims& a, const Dims& b) {
  const auto refuse = [&](const auto&... cause) {
    fail(ErrorKind::dimensions_mismatch, "a has shape ", a, " and b has shape ", b, ", but ", cause...);
  };
  if (a.empty() || b.empty()) refuse("each needs at least one axis; use multiply for a scalar");
  const int64_t rows = b[std::max(b.size() - 2, 0)];
  if (a.back() != rows) refuse("a's ", a.back(), " columns must match b's ", rows, " rows");
  if (!batches_broadcast(a, b)) refuse("the axes before the last two must broadcast");
}

}  // namespace

Dims followed_by(Dims shape, std::initializer_list<int64_t> lengths) {
  for (int64_t length : lengths) shape.push_back(length);
  return shape;
}

bool batches_broadcast(const Dims& a, const Dims& b) {
  for (int i = a.size() - 3, j = b.size() - 3; i >= 0 && j >= 0; --i, --j) {
    if (a[i] != b[j] && a[i] != 1 && b[j] != 1) return false;
  }
  return true;
}

int64_t square_order(std::string_view name, const Tensor& x) {
  if (x.ndim() < 2 || x.shape().back() != x.shape()[x.ndim() - 2]) {
    fail(ErrorKind::dimensions_mismatch, name, " has shape ", x.shape(), ", but must end in two axes of equal length");
  }
  return x.shape().back();
}

Tensor traced_identity(int64_t order, DType dtype) {
  return ir::cast(ir::elementwise(Opcode::equal, {ir::iota({order, 1}), ir::iota({1, order})}), dtype);
}

Tensor traced_multiply(const Tensor& a, const Tensor& b) {
  return ir::elementwise(a.dtype() == DType::boolean ? Opcode::minimum : Opcode::multiply, {a, b});
}

Tensor traced_sum(const Tensor& x, uint32_t axes) {
  return ir::reduce(x.dtype() == DType::boolean ? Opcode::maximum : Opcode::add, x, axes);
}

Tensor traced_matmul(const Tensor& a, const Tensor& b) {
  const int64_t m = a.shape()[a.ndim() - 2], k = a.shape().back(), n = b.shape().back();
  const Dims batch = broadcast_shapes(batch_of(a.shape()), batch_of(b.shape()));
  const Dims shape = followed_by(batch, {m, n});
  check_shape(shape, a.dtype());
  if (k == 0 || element_count(shape) == 0) return ir::broadcast(ir::constant(false, a.dtype()), shape);
  if (k == 1) return traced_multiply(a, b);

  check_shape({element_count(batch), m, k, n}, DType::boolean);
  if (has_kind(kInexact, a.dtype()))
    return ir::matmul(ir::broadcast(a, followed_by(batch, {m, k})), ir::broadcast(b, followed_by(batch, {k, n})));

  // The low bits of a wider product are those of the narrow one. Bools are counted, in a type that k cannot wrap.
  const DType dtype = a.dtype();
  const DType wide = size_of(dtype) >= 4 ? dtype : k <= UINT32_MAX ? DType::uint32 : DType::uint64;
  const Dims lead = batch.size() > kMaxBatchRank ? Dims{element_count(batch)} : batch;
  const auto matrices = [&](const Tensor& x, int64_t rows, int64_t columns) {
    return ir::reshape(ir::broadcast(ir::cast(x, wide), followed_by(batch, {rows, columns})),
                       followed_by(lead, {rows, columns}));
  };
  return ir::cast(ir::reshape(ir::matmul(matrices(a, m, k), matrices(b, k, n)), shape), dtype);
}

Tensor matmul(const Tensor& a, const Tensor& b, const Tensor& out) {
  const auto body = [](const Tensor& a, const Tensor& b) {
    check_operands(a.shape(), b.shape());
    const DType dtype = common_type({a, b});
    Tensor left = convert(a, compute_type(dtype)), right = convert(b, compute_type(dtype));
    if (a.ndim() == 1) left = ir::reshape(left, {1, a.size()});
    if (b.ndim() == 1) right = ir::reshape(right, {b.size(), 1});
    const Tensor product = traced_matmul(left, right);
    Dims shape = product.shape();
    if (a.ndim() == 1) shape.erase(shape.size() - 2);
    if (b.ndim() == 1) shape.pop_back();
    return ir::cast(ir::reshape(product, shape), dtype);
  };
  const auto if_sparse = [&] {
    check_operands(a.shape(), b.shape());
    return a.is_sparse() || b.is_sparse() ? encoded::sparse_matmul(a, b, out) : Tensor();
  };
  return Call("matmul").if_encoded(if_sparse).into(out).run(body, a, b);
}

Tensor linalg::matrix_power(const Tensor& x, int64_t n, const Tensor& out) {
  const auto body = [n](const Tensor& x) {
    const int64_t order = square_order("x", x);
    if (n < 0) fail(ErrorKind::invalid_argument, "n is ", n, ", but must be 0 or more");
    if (n == 0) return ir::broadcast(traced_identity(order, x.dtype()), x.shape());
    return ir::cast(power_by_squaring(convert(x, compute_type(x.dtype())), n, traced_matmul), x.dtype());
  };
  return Call("matrix_power").attr(n).into(out).run(body, x);
}

}  // namespace suanzi
