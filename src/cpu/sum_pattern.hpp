#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/simd/moves.hpp"
#include "suanzi/dtype.hpp"

namespace suanzi::cpu {

// As Pattern, but each element of a row is the sum of a few sources.
class SumPattern {
 public:
  using Sources = std::vector<std::vector<int64_t>>;

  // `sources` has the offsets, in elements and one at least, for each of a row's elements. The dtype is inexact, and no
  // half type.
  SumPattern(const Sources& sources, int64_t row_stride, DType dtype, int64_t max_rows);

  void gather(std::byte* to, const std::byte* from, int64_t rows) const;

 private:
  void plan_shuffles();
  template <class Real>
  void gather_singly(Real* to, const Real* from, int64_t rows) const;

  const Moves* moves_ = &moves();
  int size_;
  // These count real numbers.
  Sources sources_;
  int64_t row_stride_;
  // One pass of the shuffles covers this many rows.
  int64_t group_rows_ = 1;
  std::vector<Shuffle> shuffles_;
  std::vector<int32_t> indices_;
};

}  // namespace suanzi::cpu
