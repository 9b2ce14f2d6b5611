#include "cpu/fft/method.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "core/layout.hpp"

namespace suanzi::cpu::fft {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
// A longer line outgrows a core's own cache, and is worth several threads.
constexpr int64_t kLongestFoldBytes = 256 << 10;

// The model for one kind of vector. It remembers the factorings that it has tried.
class Model {
 public:
  explicit Model(const Steps& steps) : steps_(steps) {}

  std::vector<int> radices(int64_t length) {
    if (length == 1) return {1};
    if (factoring(length).cost == kImpossible) return {};
    std::vector<int> chosen;
    for (; length > 1; length /= chosen.back()) chosen.push_back(factoring(length).radix);
    std::sort(chosen.begin(), chosen.end(), std::greater());
    return chosen;
  }

  Method across(int64_t length) {
    const double cost = factoring(length).cost;
    if (cost == kImpossible) return bluestein(length, Direction::across);
    return {Method::Kind::mixed_radix, length, cost + sweep_cost(bytes_of(length * steps_.lanes)) - 1};
  }

  Method along(int64_t length) {
    const Method direct = factored_along(length);
    if (direct.cost < kImpossible && factoring(length).cost < kImpossible && length % steps_.lanes == 0) return direct;
    const Method convolved = bluestein(length, Direction::along);
    return convolved.cost < direct.cost ? convolved : direct;
  }

 private:
  struct Factoring {
    int radix;
    double cost;
  };

  double bytes_of(int64_t numbers) const { return static_cast<double>(numbers) * steps_.number_bytes; }

  double stage_cost(int radix) const {
    if (radix <= kLargestButterfly && steps_.butterflies[radix][0] != nullptr) {
      return 0.55 + radix / (std::has_single_bit(static_cast<unsigned>(radix)) ? 14.0 : 11.0);
    }
    return radix % 2 == 1 ? 1.2 + radix / 6.0 : kImpossible;
  }

  Factoring factoring(int64_t length) {
    if (length == 1) return {1, 0};
    if (const auto known = factorings_.find(length); known != factorings_.end()) return known->second;
    Factoring best{0, kImpossible};
    for (int radix = 2; radix <= std::min<int64_t>(length, kLargestRadix); ++radix) {
      if (length % radix != 0) continue;
      const double rest = factoring(length / radix).cost;
      if (rest == kImpossible) break;
      if (const double cost = stage_cost(radix) + rest; cost < best.cost) best = {radix, cost};
    }
    return factorings_[length] = best;
  }

  Method factored_along(int64_t length) {
    const int64_t lanes = steps_.lanes;
    const double sweep = sweep_cost(bytes_of(length));
    Method best{Method::Kind::folded, length, kImpossible};
    if (length % lanes == 0 && length >= lanes * lanes && bytes_of(length) <= kLongestFoldBytes) {
      best.cost = across(length / lanes).cost + (0.7 + sweep) * lane_waste(steps_, length / lanes);
      if (factoring(length).cost < kImpossible) return best;
    }
    // The two passes have fixed costs, which show on a short line.
    const double overhead = 2 * sweep + 150.0 * static_cast<double>(lanes) / static_cast<double>(length);
    for (int64_t small = 2; small * small <= length; ++small) {
      if (length % small != 0) continue;
      const int64_t large = length / small;
      if (bytes_of(large * lanes) > 64 * kLongestFoldBytes && small < large / 64) continue;
      const double cost = (across(large).cost + 2) * lane_waste(steps_, small) +
                          (across(small).cost + 1) * lane_waste(steps_, large) + overhead;
      if (cost < best.cost) best = {Method::Kind::four_step, large, cost};
    }
    return best;
  }

  // Tries padding to each product of small odd primes and a power of two.
  Method bluestein(int64_t length, Direction direction) {
    const bool is_across = direction == Direction::across;
    Method best{Method::Kind::bluestein, 0, kImpossible};
    for (int64_t padded : {1, 3, 5, 7, 9, 15, 25, 27, 45, 75}) {
      if (!is_across) padded *= kShortestAlong;
      while (padded < 2 * length - 1) padded *= 2;
      const double sweep = sweep_cost(bytes_of(is_across ? padded * steps_.lanes : padded));
      const double inner = (is_across ? across(padded) : factored_along(padded)).cost;
      const double cost = (2 * inner + 2 * sweep) * static_cast<double>(padded) / static_cast<double>(length);
      if (cost < best.cost) best = {Method::Kind::bluestein, padded, cost};
    }
    return best;
  }

  const Steps& steps_;
  std::map<int64_t, Factoring> factorings_;
};

}  // namespace

Method best_method(const Steps& steps, int64_t length, Direction direction) {
  Model model(steps);
  return direction == Direction::across ? model.across(length) : model.along(length);
}

std::vector<int> radices_of(const Steps& steps, int64_t length) { return Model(steps).radices(length); }

double sweep_cost(double bytes) { return 1 + std::max(0.0, std::log2(bytes / (16 << 10))) / 3; }

double lane_waste(const Steps& steps, int64_t count) {
  return static_cast<double>(round_up(count, steps.lanes)) / static_cast<double>(count);
}

}  // namespace suanzi::cpu::fft
