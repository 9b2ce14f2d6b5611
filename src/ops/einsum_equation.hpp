#pragma once

#include <array>
#include <bitset>
#include <span>
#include <string_view>
#include <vector>

#include "suanzi/tensor.hpp"

namespace suanzi {

// Labels are numbers: A to Z, a to z, and then the axes of the ellipsis, counted from its end.
inline constexpr int kLetterCount = 52;
inline constexpr int kLabelCount = kLetterCount + kMaxRank;
using LabelSet = std::bitset<kLabelCount>;
using LabelLengths = std::array<int64_t, kLabelCount>;

inline LabelSet set_of(const Dims& labels) {
  LabelSet set;
  for (int64_t label : labels) set.set(label);
  return set;
}

// An einsum equation that fits its operands, with a label for every axis.
struct Equation {
  std::vector<Dims> inputs;
  Dims output;
  LabelLengths lengths;  // after broadcasting
};

// Refuses malformed text, and operands whose shapes do not fit it.
Equation parse_equation(std::string_view text, std::span<const Tensor> operands);

}  // namespace suanzi
