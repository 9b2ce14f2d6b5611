#pragma once

#include <cstdint>
#include <vector>

#include "cpu/fft/transform.hpp"

// Chooses how to transform a length, from a model of the cost. Nothing is timed, so the same call always rounds alike.
namespace suanzi::cpu::fft {

struct Method {
  enum class Kind : uint8_t {
    mixed_radix,  // across, for a length with no prime factor above kLargestRadix
    folded,       // along, for a multiple of the lanes that is at least their square
    four_step,    // along, for `length` times another factor
    bluestein,    // either way, for any length, by a convolution of `length`
  };

  Kind kind;
  int64_t length;
  // In sweeps over the data, one of which loads each vector, does a little with it and stores it.
  double cost;
};

// Shorter lines are transformed across, even if there is only one.
inline constexpr int64_t kShortestAlong = 64;

Method best_method(const Steps& steps, int64_t length, Direction direction);

// The radices of a mixed-radix transform, largest first, or none if the length has too large a prime factor.
std::vector<int> radices_of(const Steps& steps, int64_t length);

// The cost of one sweep over so many bytes, which grows as they leave each cache.
double sweep_cost(double bytes);
// What using only `count` of whole vectors' lanes multiplies a cost by.
double lane_waste(const Steps& steps, int64_t count);

}  // namespace suanzi::cpu::fft
