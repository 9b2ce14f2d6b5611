#pragma once

#include <cstddef>
#include <cstdint>

#include "math/opcode.hpp"

namespace suanzi::cpu {

// Reduces a rectangle whose rows are dense and `pitch` bytes apart, into dense `out` or, if `accumulate`, onto it.
// If it `prefetches`, the memory that follows is wanted next.
using Fold = void (*)(std::byte* out, const std::byte* in, int64_t pitch, int64_t rows, int64_t columns,
                      bool accumulate, bool prefetches);

// No element passes through more than a few dozen operations within these sizes.
inline constexpr int64_t kFoldedRows = 64;
inline constexpr int64_t kFoldedBytes = 32 << 10;

struct Folds {
  // One result for each row, which has up to kFoldedBytes.
  Fold along_rows;
  // One result for each column. There are up to kFoldedRows rows, or any number if pitch leaves no gap, a row has
  // under 64 bytes and all of them have up to kFoldedBytes.
  Fold down_columns;
};

// `combine` is add, multiply, maximum or minimum, and accepts the dtype.
Folds find_folds(Opcode combine, DType dtype);
// Sums in float32 of terms in a half type. The sizes above count each term as a float32.
Folds find_half_sums(DType half);

}  // namespace suanzi::cpu
