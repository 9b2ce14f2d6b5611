#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/simd/moves.hpp"

namespace suanzi::cpu {

// Gathers short rows of any fixed arrangement into dense memory, with vector shuffles where the elements lie close.
class Pattern {
 public:
  static constexpr int64_t kFill = INT64_MIN;

  // `offsets` says, in elements, where each of a row's comes from, or holds kFill. Rows start `row_stride` apart.
  // It is tuned for calls of up to `max_rows`.
  Pattern(std::vector<int64_t> offsets, int64_t row_stride, int element_size, int64_t max_rows);

  bool uses_shuffles() const { return !shuffles_.empty(); }
  const std::vector<int64_t>& offsets() const { return offsets_; }

  // `fill` is one element, and is needed only if an offset is kFill.
  void gather(std::byte* to, const std::byte* from, int64_t rows, const void* fill = nullptr) const;
  // The inverse, of a pattern without fills.
  void scatter(std::byte* to, const std::byte* from, int64_t rows) const;

 private:
  void plan_shuffles();

  const Moves* moves_ = &moves();
  std::vector<int64_t> offsets_;
  int64_t row_stride_;
  int size_;
  bool has_fill_;
  // One pass of the shuffles covers this many rows.
  int64_t group_rows_ = 1;
  std::vector<Shuffle> shuffles_;
  std::vector<std::byte> indices_;
};

}  // namespace suanzi::cpu
