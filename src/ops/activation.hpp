#pragma once

#include <cmath>

namespace suanzi {

// Whether float32 would turn a parameter to zero or infinity, or cost it digits.
inline bool needs_float64(double value) {
  const auto narrow = static_cast<float>(value);
  return std::isfinite(value) && narrow != value && !std::isnormal(narrow);
}

}  // namespace suanzi
