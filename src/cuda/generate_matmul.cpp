#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "cuda/sequence.hpp"
#include "plan/lower.hpp"

namespace suanzi::cuda {
namespace {

// A batch of products as BLAS sees them: in column-major order, c[m, n] = a[m, k] times b[k, n].
struct Gemm {
  struct Matrix {
    int operation() const { return transposed ? kTransposed : kAsStored; }

    bool transposed;
    int64_t pitch;
    int64_t batch_stride;
  };

  void run(Handle blas, const void* a_data, const void* b_data, void* c_data) const {
    // Complex numbers, whose real parts serve as the real ones.
    alignas(16) static constexpr float kOne32[] = {1, 0};
    alignas(16) static constexpr double kOne64[] = {1, 0}, kZero[] = {0, 0};
    const bool is_single = real_type(dtype) == DType::float32;
    const int type = library_type(dtype);
    // With a handle's default maths mode, these compute types never round operands to TF32.
    cublas().multiply(blas, a.operation(), b.operation(), m, n, k,
                      is_single ? static_cast<const void*>(kOne32) : kOne64, a_data, type, a.pitch, a.batch_stride,
                      b_data, type, b.pitch, b.batch_stride, kZero, c_data, type, c.pitch, c.batch_stride, batches,
                      is_single ? kCompute32 : kCompute64, kDefaultAlgorithm);
  }

  DType dtype;
  int64_t batches, m, n, k;
  Matrix a, b, c;
};

struct Operand {
  Access access;
  Dims shape;  // the batch axes, then rows and columns

  // How BLAS sees it, if it can. A row-major matrix is the transpose of a column-major one.
  std::optional<Gemm::Matrix> as_matrix() const {
    const int batch_rank = shape.size() - 2;
    int64_t batch_stride = 0, span = 1;
    for (int axis = batch_rank - 1; axis >= 0; --axis) {
      if (shape[axis] == 1) continue;
      if (span == 1) batch_stride = access.strides[axis];
      if (batch_stride < 0 || access.strides[axis] != batch_stride * span) return std::nullopt;
      span *= shape[axis];
    }
    for (const bool by_rows : {true, false}) {
      const int inner = batch_rank + (by_rows ? 1 : 0), outer = batch_rank + (by_rows ? 0 : 1);
      const int64_t pitch = shape[outer] == 1 ? shape[inner] : access.strides[outer];
      if ((shape[inner] == 1 || access.strides[inner] == 1) && pitch >= shape[inner]) {
        return Gemm::Matrix{by_rows, pitch, batch_stride};
      }
    }
    return std::nullopt;
  }
};

// An operand where BLAS reads or writes it.
struct Placed {
  Access access;
  Gemm::Matrix matrix;
  bool is_copy;
};

Placed place(Sequence& sequence, const Operand& operand, bool must_copy) {
  const auto matrix = operand.as_matrix();
  if (matrix && !must_copy) return {operand.access, *matrix, false};
  const Dims& shape = operand.shape;
  const Access copy = sequence.reserve_dense(operand.access.dtype, shape);
  return {copy, {true, shape.back(), shape[shape.size() - 2] * shape.back()}, true};
}

void generate_product(Sequence& sequence, const MatmulKernel& kernel, bool must_copy) {
  const auto operand = [&](const Access& access, int64_t rows, int64_t columns) {
    Operand result = {access, kernel.batch};
    result.shape.push_back(rows);
    result.shape.push_back(columns);
    return result;
  };
  const auto place_input = [&](const Operand& input) {
    const Placed placed = place(sequence, input, must_copy);
    if (placed.is_copy) generate_copy(sequence, input.shape, input.access, placed.access);
    return placed;
  };
  Placed a = place_input(operand(kernel.a, kernel.m, kernel.k)), b = place_input(operand(kernel.b, kernel.k, kernel.n));
  const Operand out = operand(kernel.out, kernel.m, kernel.n);
  const Placed c = place(sequence, out, must_copy);

  Gemm gemm = {kernel.out.dtype, element_count(kernel.batch), kernel.m, kernel.n, kernel.k, a.matrix, b.matrix,
               c.matrix};
  if (c.matrix.transposed) {
    // BLAS writes by columns, and the transpose of a times b is b's transpose times a's.
    std::swap(a, b);
    std::swap(gemm.a, gemm.b);
    std::swap(gemm.m, gemm.n);
    for (Gemm::Matrix* matrix : {&gemm.a, &gemm.b, &gemm.c}) matrix->transposed = !matrix->transposed;
  }
  sequence.append([&machine = sequence.machine(), gemm, a, b, c](const Frame& frame) {
    machine.blas().use(frame.stream, [&](Handle blas) {
      gemm.run(blas, address_in(frame, a.access), address_in(frame, b.access), address_in(frame, c.access));
    });
  });
  if (c.is_copy) generate_copy(sequence, out.shape, c.access, out.access);
}

}  // namespace

void generate(Sequence& sequence, const MatmulKernel& kernel) {
  if (kind_of(kernel.out.dtype) == Kind::integer) return generate(sequence, as_reduction(kernel));
  generate_aligned(sequence, {kernel.a, kernel.b, kernel.out}, size_of(kernel.out.dtype),
                   [kernel](Sequence& steps, bool must_copy) { generate_product(steps, kernel, must_copy); });
}

}  // namespace suanzi::cuda
