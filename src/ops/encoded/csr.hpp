#pragma once

#include "suanzi/tensor.hpp"

// The routines on a CSR matrix, for operators' bodies and derivative rules. ir/routine.hpp says what they take.
namespace suanzi::encoded {

struct Csr {
  Tensor offsets;
  Tensor columns;
  // Whether only gather and scatter may be used for what ir/routine.hpp leaves to the CPU. They need a temporary with
  // a row for each entry.
  bool is_on_gpu;

  // The matrix with these values, or its transpose, times `dense`. The result has `rows` rows.
  Tensor multiply(const Tensor& values, const Tensor& dense, int64_t rows, bool transposed) const;
  Tensor sample(const Tensor& left, const Tensor& right) const;
};

}  // namespace suanzi::encoded
