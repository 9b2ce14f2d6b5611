#include "cpu/matmul/problem.hpp"

#include <utility>

#include "core/layout.hpp"

namespace suanzi::cpu::matmul {
namespace {

// Makes `inner` cover `other` too, if one set of strides walks both.
bool absorb(Axis& inner, const Axis& other) {
  const auto continues = [](const Axis& first, const Axis& next) {
    return next.a == first.a * first.length && next.b == first.b * first.length && next.c == first.c * first.length;
  };
  if (continues(inner, other)) {
    inner.length *= other.length;
  } else if (continues(other, inner)) {
    inner = {inner.length * other.length, other.a, other.b, other.c};
  } else {
    return false;
  }
  return true;
}

// Moves into m or n the batch axes that continue it. If it has length 1, any axis that `fixed` does not move on will
// do.
void fold(Axis& side, int64_t Axis::* fixed, std::vector<Axis>& batch) {
  for (size_t i = batch.size(); i-- != 0;) {
    if (side.length == 1 && batch[i].*fixed == 0) {
      side = batch[i];
    } else if (!absorb(side, batch[i])) {
      continue;
    }
    batch.erase(batch.begin() + i);
  }
}

}  // namespace

Problem::Problem(const MatmulKernel& kernel)
    : steps(&matmul_steps(kernel.out.dtype)), a(kernel.a), b(kernel.b), c(kernel.out) {
  const int64_t size = steps->element_bytes;
  const int rank = kernel.batch.size();
  // An axis of length 1 may have any stride, and counts as dense.
  const auto stride = [size](const Access& access, int axis, int64_t length) {
    return length == 1 ? size : access.strides[axis] * size;
  };
  for (int axis = 0; axis < rank; ++axis) {
    batch.push_back({kernel.batch[axis], a.strides[axis] * size, b.strides[axis] * size, c.strides[axis] * size});
  }
  Axis m = {kernel.m, stride(a, rank, kernel.m), 0, stride(c, rank, kernel.m)};
  Axis n = {kernel.n, 0, stride(b, rank + 1, kernel.n), stride(c, rank + 1, kernel.n)};
  fold(m, &Axis::b, batch);
  fold(n, &Axis::a, batch);
  shape = {.a = {nullptr, m.a, stride(a, rank + 1, kernel.k)},
           .b = {nullptr, stride(b, rank, kernel.k), n.b},
           .c = {nullptr, m.c, n.c},
           .m = m.length,
           .n = n.length,
           .k = kernel.k};
}

Problem Problem::transposed() const {
  Problem other = *this;
  std::swap(other.a, other.b);
  other.shape = shape.transposed();
  for (Axis& axis : other.batch) std::swap(axis.a, axis.b);
  return other;
}

int64_t Problem::batch_size() const {
  int64_t count = 1;
  for (const Axis& axis : batch) count *= axis.length;
  return count;
}

Product Problem::first_product(const Frame& frame) const {
  Product product = shape;
  product.a.data = frame.address(a);
  product.b.data = frame.address(b);
  product.c.data = frame.address(c);
  return product;
}

double Problem::multiply_cycles(double vector_products) const {
  return kind_of(c.dtype) == Kind::complex ? vector_products : vector_products / 2;
}

double Problem::copy_cycles(const Matrix& matrix, int64_t rows, int64_t columns) const {
  constexpr double kCall = 15;
  const int lanes = steps->lanes;
  const double vectors = ceil_divide(columns, lanes);
  if (matrix.column == steps->element_bytes) return kCall + 1.5 * vectors * rows;
  if (matrix.row == steps->element_bytes) return kCall + 5 * vectors * round_up(rows, lanes);
  return kCall + 1.5 * columns * rows;
}

}  // namespace suanzi::cpu::matmul
