#pragma once

#include <bit>
#include <cstdint>

#include "suanzi/tensor.hpp"

namespace suanzi {

// The n-th power of `base` under `multiply`, for n of 1 or more.
template <class Multiply>
Tensor power_by_squaring(const Tensor& base, int64_t n, const Multiply& multiply) {
  Tensor power = base;
  for (int bit = std::bit_width(static_cast<uint64_t>(n)) - 2; bit >= 0; --bit) {
    power = multiply(power, power);
    if ((n >> bit & 1) != 0) power = multiply(power, base);
  }
  return power;
}

}  // namespace suanzi
