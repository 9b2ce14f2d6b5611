#include <bit>
#include <cmath>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "ops/random_bits.hpp"
#include "science/box.hpp"
#include "science/chunks.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::integrate {
namespace {

using namespace science;

// Sobol points are not independent, so their error comes from the spread of this many scrambles, which take turns.
constexpr int64_t kScrambles = 32;
// Coordinate j of plain point i is word j * kMaxMonteCarloPoints + i of the seed's sequence.
constexpr int64_t kMostPlainDimensions = 1 << 19;

// The middle of one of 2^52 equal cells, so that no point is on a bound.
Tensor inside_unit_interval(const Tensor& words) {
  return scale(ir::cast(ir::cast(bitwise_right_shift(words, 12), DType::int64), DType::float64), 0x1p-52, 0x1p-53);
}

// Every scramble's points, with the digits of each coordinate in a word.
class SobolSequences {
 public:
  SobolSequences(int64_t dimensions, int64_t n, random::Seed seed)
      : dimensions_(dimensions),
        bits_(std::bit_width(static_cast<uint64_t>(n / kScrambles))),
        origins_(dimensions * kScrambles),
        directions_(origins_.size() * bits_) {
    for (int64_t i = 0; i < std::ssize(origins_); ++i) {
      const std::span directions = std::span(directions_).subspan(i * bits_, bits_);
      origins_[i] = random::scrambled_directions(i / kScrambles, i % kScrambles, directions, seed);
    }
  }

  // [dimensions, count, scrambles], from index `first` on. It is linear in the bits of the index, but for the origin.
  Tensor words(int64_t first, int64_t count, bool with_origin, Device device) const {
    std::vector<uint64_t> words(dimensions_ * count * kScrambles);
    for (int64_t i = 0; i < std::ssize(origins_); ++i) {
      uint64_t word = with_origin ? origins_[i] : 0, code = 0;
      for (int64_t index = first; index < first + count; ++index) {
        const uint64_t gray = index ^ index >> 1;
        for (uint64_t flips = std::exchange(code, gray) ^ gray; flips != 0; flips &= flips - 1) {
          word ^= directions_[i * bits_ + std::countr_zero(flips)];
        }
        words[(i / kScrambles * count + index - first) * kScrambles + i % kScrambles] = word;
      }
    }
    return from_host(words.data(), DType::uint64, {dimensions_, count, kScrambles}, device);
  }

 private:
  int64_t dimensions_, bits_;
  std::vector<uint64_t> origins_, directions_;
};

Box checked_box(const Bounds& bounds, int64_t n, Sampling method) {
  if (n < 2 || n > kMaxMonteCarloPoints) fail(ErrorKind::invalid_argument, "n is ", n, ", but must be 2 to 2^44");
  const int64_t most = method == Sampling::sobol ? random::kMaxSobolDimensions : kMostPlainDimensions;
  if (std::ssize(bounds) > most) {
    fail(ErrorKind::invalid_argument, "there are ", bounds.size(), " dimensions, but this method takes ", most,
         " at most");
  }
  return Box(bounds);
}

class MonteCarlo {
 public:
  MonteCarlo(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method)
      : box_(checked_box(bounds, n, method)),
        f_(f, box_),
        n_(n),
        seed_(seed),
        chunk_(std::max(kScrambles,
                        ChunkedSum::chunk_length(n, std::max(box_.dimensions(), f_.components()), box_.device()))),
        sum_(n, chunk_, box_.device(),
             {[this](int64_t first, int64_t /*count*/) { return arguments(first); },
              [this](const Tensors& arguments, int64_t count) { return sums(arguments, count); }}) {
    if (method == Sampling::sobol) {
      sobol_.emplace(box_.dimensions(), n, seed);
      offsets_ = sobol_->words(0, ceil_divide(std::min(chunk_, n), kScrambles), false, box_.device());
    }
    const Tensor first = stop_gradient(samples(arguments(0), std::min(n, kScrambles)));
    const Tensor guess = mean(first, 1, true), size = max(abs(first), 1, true);
    centre_ = where(isfinite(guess), guess, 0);
    unit_ = where(logical_and(greater(size, 0), isfinite(size)), clip(size, 1e-100, 1e100), 1);
  }

  ChunkedSum& sum() { return sum_; }

  Estimate estimate(const Tensors& totals) const {
    const auto n = static_cast<double>(n_);
    const Tensor centre = squeeze(centre_, 1), unit = squeeze(unit_, 1);
    if (!sobol_) {
      const Tensor shift = totals[0] / n;
      return f_.estimate(centre + unit * shift, unit * sqrt(maximum(totals[1] / n - square(shift), 0) / (n - 1)));
    }
    const int64_t scrambles = std::min(n_, kScrambles);
    std::vector<double> counts;
    for (int64_t i = 0; i < scrambles; ++i) counts.push_back(ceil_divide(n_ - i, kScrambles));
    const Tensor means = entries(totals[0], 1, 0, scrambles) / asarray(counts, box_.device());
    return f_.estimate(centre + unit * mean(means, 1), unit * stddev(means, 1, false, 1) / std::sqrt(scrambles));
  }

 private:
  Tensors arguments(int64_t first) const {
    if (sobol_) return {sobol_->words(first / kScrambles, 1, true, box_.device())};
    return {first, seed_.key, seed_.stream};
  }

  // As [dimensions, count].
  Tensor unit_points(const Tensors& arguments, int64_t count) const {
    const int64_t dimensions = box_.dimensions();
    if (sobol_) {
      const auto body = [](const Tensor& a, const Tensor& b) { return inside_unit_interval(bitwise_xor(a, b)); };
      const Tensor offsets = entries(offsets_, 1, 0, ceil_divide(count, kScrambles));
      return entries(reshape(Call("monte_carlo").run(body, offsets, arguments[0]), {dimensions, -1}), 1, 0, count);
    }
    const auto body = [&](std::span<const Tensor> given) {
      const Tensor position = ir::iota({count}) + scale(ir::iota({dimensions, 1}), kMaxMonteCarloPoints, given[0]);
      return inside_unit_interval(ir::elementwise(
          Opcode::random_bits,
          {ir::cast(position, DType::uint64), convert(given[2], DType::uint64), convert(given[1], DType::uint64)}));
    };
    return Call("monte_carlo").attr(dimensions).attr(count).on(box_.device()).run_list(body, arguments);
  }

  // [components, count], each of which has the integral as its mean.
  Tensor samples(const Tensors& arguments, int64_t count) const {
    const Box::Mapped mapped = box_.map(unit_points(arguments, count));
    return times_or_zero(f_(mapped.x), prod(mapped.slope, 0));
  }

  Tensors sums(const Tensors& arguments, int64_t count) const {
    const Tensor distances = (samples(arguments, count) - centre_) * (1 / unit_);
    if (!sobol_) return {suanzi::sum(distances, 1), suanzi::sum(square(distances), 1)};
    const int64_t whole = round_up(count, kScrambles);
    const Tensor padded = whole == count ? distances : pad(distances, {0, 0}, {0, whole - count});
    return {suanzi::sum(reshape(padded, {f_.components(), whole / kScrambles, kScrambles}), 1)};
  }

  Box box_;
  Integrand f_;
  int64_t n_;
  random::Seed seed_;
  int64_t chunk_;
  ChunkedSum sum_;
  std::optional<SobolSequences> sobol_;
  // What each point of a chunk adds to the chunk's first.
  Tensor offsets_;
  // The mean of the first few samples. Distances from it are summed, in a unit near the largest of those samples, so
  // that their squares neither cancel nor leave the range.
  Tensor centre_, unit_;
};

template <class Body>
auto in_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method,
              const Body& body) {
  return named("monte_carlo", [&] {
    if (is_tracing()) {
      fail(ErrorKind::type_mismatch,
           "a transform cannot follow work that is sent elsewhere; leave the executor out, or integrate a derivative");
    }
    MonteCarlo run(f, bounds, n, seed, method);
    return body(run);
  });
}

}  // namespace

Estimate monte_carlo(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method) {
  return named("monte_carlo", [&] {
    MonteCarlo run(f, bounds, n, seed, method);
    return run.estimate(run.sum().total());
  });
}

int64_t monte_carlo_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method) {
  return in_parts(f, bounds, n, seed, method, [](MonteCarlo& run) { return run.sum().parts(); });
}

Tensors monte_carlo_part(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method,
                         int64_t part) {
  return in_parts(f, bounds, n, seed, method, [&](MonteCarlo& run) {
    if (part < 0 || part >= run.sum().parts()) {
      fail(ErrorKind::out_of_range, "the part is ", part, ", but there are ", run.sum().parts());
    }
    return run.sum().part(part);
  });
}

Estimate monte_carlo_from_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed,
                                Sampling method, const std::function<Tensors(int64_t)>& part) {
  return in_parts(f, bounds, n, seed, method, [&](MonteCarlo& run) {
    return run.estimate(run.sum().total_of([&](int64_t index) {
      Tensors sums = part(index);
      if (sums.size() != (method == Sampling::plain ? 2 : 1)) {
        fail(ErrorKind::invalid_argument, "part ", index, " is not what monte_carlo_part gives");
      }
      return sums;
    }));
  });
}

}  // namespace suanzi::integrate
