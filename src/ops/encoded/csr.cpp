#include "ops/encoded/csr.hpp"

#include <array>

#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ops/views.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::encoded {
namespace {

// The members of a batch share their indices.
Tensor of_first_member(const Tensor& indices) {
  Dims length = Dims::filled(indices.ndim(), 1);
  length.back() = indices.shape().back();
  const Tensor first = ir::slice(indices, Dims::filled(length.size(), 0), length, Dims::filled(length.size(), 1));
  return ir::cast(ir::reshape(first, {length.back()}), DType::int64);
}

// An entry's row is the number of rows that end at or before it.
Tensor row_of_each(const Csr& matrix) {
  const int64_t count = matrix.columns.shape().back();
  const Tensor offsets = of_first_member(matrix.offsets), ends = narrow(offsets, 0, 1, offsets.size() - 1);
  const Tensor marks = ir::scatter(zeros({count + 1}, DType::int64), 0, std::array{ends}, ones_like(ends), true);
  return narrow(ir::cumulative_sum(marks, 0), 0, 0, count);
}

Tensor rows_at(const Tensor& dense, const Tensor& rows) {
  return ir::gather(dense, dense.ndim() - 2, std::array{rows});
}

}  // namespace

Tensor Csr::multiply(const Tensor& values, const Tensor& dense, int64_t rows, bool transposed) const {
  Dims shape = dense.shape();
  shape[shape.size() - 2] = rows;
  if (values.size() == 0 || dense.size() == 0) return zeros(shape, dense.dtype());
  // Each sum of a transposed product is one long chain, which needs the wider type.
  if (transposed && real_type(dense.dtype()) == DType::float32) {
    const DType wide = promote(dense.dtype(), DType::float64);
    return ir::cast(multiply(ir::cast(values, wide), ir::cast(dense, wide), rows, true), dense.dtype());
  }
  if (!is_on_gpu || (!transposed && kind_of(dense.dtype()) >= Kind::floating)) {
    return ir::routine(Routine::sparse_matmul, {offsets, columns, values, dense}, dense.dtype(), shape,
                       {transposed ? 1 : 0});
  }
  Tensor targets = row_of_each(*this), sources = of_first_member(columns);
  if (transposed) std::swap(targets, sources);
  const Opcode product = kind_of(dense.dtype()) >= Kind::floating ? Opcode::multiply_or_zero : Opcode::multiply;
  const Tensor terms = ir::elementwise(product, {expand_dims(values, {-1}), rows_at(dense, sources)});
  return ir::scatter(zeros(shape, dense.dtype()), shape.size() - 2, std::array{targets}, terms, true);
}

Tensor Csr::sample(const Tensor& left, const Tensor& right) const {
  if (columns.size() == 0 || left.size() == 0) return zeros(columns.shape(), left.dtype());
  if (!is_on_gpu) {
    return ir::routine(Routine::sampled_matmul, {offsets, columns, left, right}, left.dtype(), columns.shape());
  }
  const Tensor terms = ir::elementwise(Opcode::multiply_or_zero,
                                       {rows_at(left, row_of_each(*this)), rows_at(right, of_first_member(columns))});
  return sum(terms, -1);
}

}  // namespace suanzi::encoded
