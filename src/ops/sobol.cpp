#include <bit>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <vector>

#include "core/fail.hpp"
#include "cpu/thread_pool.hpp"
#include "math/opcode.hpp"
#include "ops/promotion.hpp"
#include "ops/random_bits.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

// Coordinates are binary fractions in 64 bits, the first digit highest.
namespace suanzi::random {
namespace {

// Joe and Kuo's primitive polynomials and initial numbers, from the second dimension on.
using Table = boost::random::default_sobol_table;

constexpr int kDigits = 64;

// Direction number j is what bit j of a point's Gray-coded index adds to its coordinate.
void fill_directions(int64_t dimension, std::span<uint64_t> directions) {
  const unsigned polynomial = dimension == 0 ? 0 : Table::polynomial(dimension - 1);
  const size_t degree = dimension == 0 ? kDigits : std::bit_width(polynomial) - 1;
  for (size_t j = 0; j < directions.size(); ++j) {
    if (j < degree) {
      directions[j] = uint64_t{dimension == 0 ? 1U : Table::minit(dimension - 1, j)} << (kDigits - 1 - j);
      continue;
    }
    directions[j] = directions[j - degree] >> degree;
    for (size_t back = 1; back <= degree; ++back) {
      if ((polynomial >> (degree - back) & 1) != 0) directions[j] ^= directions[j - back];
    }
  }
}

// Matousek's scramble: each digit flips a random set of the later ones. Returns a random first point.
uint64_t scramble_directions(int64_t first_word, std::span<uint64_t> directions, Seed seed) {
  uint64_t words[kDigits];
  fill_with_bits(std::span(words, directions.size() + 1), first_word, seed);
  for (uint64_t& direction : directions) {
    for (uint64_t digits = direction; digits != 0; digits &= digits - 1) {
      const int digit = kDigits - 1 - std::countr_zero(digits);
      direction ^= words[digit + 1] >> (digit + 1);
    }
  }
  return words[0];
}

Tensor host_points(int64_t count, int64_t dimensions, bool scramble, int precision, Seed seed) {
  Tensor result = host_tensor({count, dimensions}, DType::float64);
  const size_t index_bits = std::bit_width(static_cast<uint64_t>(count));
  std::vector<uint64_t> origin(dimensions), steps(index_bits * dimensions), directions(index_bits);
  for (int64_t dimension = 0; dimension < dimensions; ++dimension) {
    fill_directions(dimension, directions);
    if (scramble) origin[dimension] = scramble_directions(dimension * kDigits, directions, seed);
    for (size_t bit = 0; bit < index_bits; ++bit) steps[bit * dimensions + dimension] = directions[bit];
  }

  // Cutting digits off, where rounding could reach 1, keeps each point in its cell.
  const double unit = std::ldexp(1.0, -precision);
  cpu::parallel_ranges(count, static_cast<double>(result.size()), [&](int64_t begin, int64_t end) {
    std::vector<uint64_t> point = origin;
    for (uint64_t code = begin ^ begin >> 1; code != 0; code &= code - 1) {
      for (int64_t i = 0; i < dimensions; ++i) point[i] ^= steps[std::countr_zero(code) * dimensions + i];
    }
    double* coordinate = static_cast<double*>(result.data()) + begin * dimensions;
    for (int64_t index = begin; index < end; ++index) {
      const uint64_t* step = &steps[std::countr_one(static_cast<uint64_t>(index)) * dimensions];
      for (uint64_t& digits : point) {
        *coordinate++ = static_cast<double>(static_cast<int64_t>(digits >> (kDigits - precision))) * unit;
        digits ^= *step++;
      }
    }
  });
  return result;
}

}  // namespace

uint64_t scrambled_directions(int64_t dimension, int64_t scramble, std::span<uint64_t> directions, Seed seed) {
  fill_directions(dimension, directions);
  return scramble_directions((scramble * kMaxSobolDimensions + dimension) * kDigits, directions, seed);
}

Tensor sobol(int64_t count, int64_t dimensions, bool scramble, DType dtype, Seed seed, Device device) {
  static_assert(kMaxSobolDimensions == Table::max_dimension);
  return named("sobol", [&] {
    require_kinds("dtype", dtype, kFloat);
    if (count < 0) fail(ErrorKind::invalid_argument, "the count is ", count, ", but must be 0 or more");
    if (dimensions < 1 || dimensions > kMaxSobolDimensions) {
      fail(ErrorKind::invalid_argument, "there are ", dimensions, " dimensions, but must be 1 to ",
           kMaxSobolDimensions);
    }
    const Tensor points = host_points(count, dimensions, scramble, precision_of(dtype), seed);
    return to_device(dtype == DType::float64 ? points : astype(points, dtype), device);
  });
}

}  // namespace suanzi::random
