#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "core/function_ref.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::test {

using Random = std::mt19937_64;

// From `low` to `high`, both included.
inline int64_t draw(Random& random, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random() % (high - low + 1));
}

// Visits each index of `shape` in row-major order.
void for_each_index(const Dims& shape, FunctionRef<void(const Dims&)> visit);
int64_t offset_of(const Dims& index, const Dims& strides);
// Of each element, in row-major order.
std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides);
std::byte* element_at(const Tensor& x, const Dims& index);

// Mixes lengths around the vector and tile sizes with tiny ones.
Dims random_shape(Random& random, int64_t most_elements);
// Axes in any order, some stepped, reversed or with gaps between them. Only with `may_repeat` do elements coincide.
Dims random_strides(Random& random, const Dims& shape, bool may_repeat);

// A tensor whose first or last element touches an unreadable page. The bytes in its gaps hold kGapByte.
inline constexpr std::byte kGapByte{0xa5};
Tensor fenced(Random& random, DType dtype, const Dims& shape, const Dims& strides);
// Overwrites x's elements with kGapByte, and says whether all of the memory between its fences then holds that.
bool gaps_are_intact(const Tensor& x);

// Calls `body` once for each SIMD target that this processor runs, with no plan left over from another.
void on_every_target(FunctionRef<void()> body);

template <class Call>
ErrorKind kind_thrown_by(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.kind();
  }
  ADD_FAILURE() << "nothing was thrown";
  return ErrorKind::internal;
}

}  // namespace suanzi::test
