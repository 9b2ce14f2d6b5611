#pragma once

#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

// The SIMD kernels of a CSR matrix. Each runs on one thread, and sums in an order that its range does not change.
namespace suanzi::cpu {

// Everything is contiguous. The dense matrices have `width` columns; `left` has a row for each of the matrix's rows,
// and `right` one for each of its columns.
struct SparseOperands {
  const int64_t* offsets;
  const std::byte* columns;
  std::byte* values;
  std::byte* left;
  std::byte* right;
  int64_t rows;
  int64_t width;
  bool is_right_cached;  // whether it fits a core's own cache
};

// Each writes one of the three from the other two, for a range of the matrix's rows, or of its columns for `right`.
struct SparseSteps {
  using Step = void (*)(const SparseOperands& operands, int64_t begin, int64_t end);

  Step to_left;
  Step to_right;
  Step to_values;
};

// For int64, float32, float64 and their complex dtypes, with int32 or int64 columns.
const SparseSteps& sparse_steps(DType dtype, DType columns);

}  // namespace suanzi::cpu
