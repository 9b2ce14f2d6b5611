#pragma once

#include <vector>

#include "ops/einsum_equation.hpp"

namespace suanzi {

// Joins two terms into a new one, which takes the next number after the inputs and the earlier results.
struct Contraction {
  int left;
  int right;
  LabelSet kept;
};

// The order with the fewest multiplications for up to kMostForBestOrder terms, and a greedy one for more. Each label
// of an input is in the output or in another input.
inline constexpr int kMostForBestOrder = 10;
std::vector<Contraction> contraction_order(const std::vector<LabelSet>& inputs, const LabelSet& output,
                                           const LabelLengths& lengths);

}  // namespace suanzi
