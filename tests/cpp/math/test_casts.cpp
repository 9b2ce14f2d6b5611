#include <gtest/gtest.h>

#include <cmath>

#include "harness.hpp"

namespace suanzi::test {
namespace {

void expect_cast(const Array& from, DType to) {
  const Array got = cast(from, to);
  const bool wraps = kind_of(from.dtype) == Kind::integer && kind_of(to) == Kind::integer;
  for (size_t i = 0; i < from.size(); ++i) {
    const Real x = from[i].real();
    const Number want = wraps ? wrapped_to(to, x < 0 ? -uint64_t(-x) : uint64_t(x)) : rounded_to(to, from[i]);
    ASSERT_TRUE(identical(got[i], want)) << name_of(from.dtype) << " " << describe(from[i]) << " to " << name_of(to)
                                         << " is " << describe(got[i]) << ", not " << describe(want);
  }
}

// Values at, and barely beside, each integer type's limits and the ties of each narrower float type.
Numbers boundaries() {
  Numbers values;
  for (const int exponent : {7, 8, 15, 16, 24, 25, 31, 32, 40, 53, 54, 62, 63, 64, 127}) {
    for (const Real tie : {0.0L, 0x1p-8L, 0x3p-8L, 0x1p-11L, 0x3p-11L, 0x1p-24L, 0x3p-24L, 0x1p-53L, 1 - 0x1p-11L}) {
      for (const Real nudge :
           {0.0L, 1.0L, -1.0L, 0.5L, -0.5L, std::ldexp(1.0L, exponent - 52), -std::ldexp(1.0L, exponent - 52)}) {
        const Real value = std::ldexp(1 + tie, exponent) + nudge;
        values.insert(values.end(), {value, -value});
      }
    }
  }
  return values;
}

TEST(Casts, EveryPair) {
  for (const DType from : all_dtypes()) {
    const Array values = is_half(from) ? every_half(from) : samples(from, 1, 10'000)[0];
    for (const DType to : all_dtypes()) {
      if (from == to) continue;
      expect_cast(values, to);
      expect_cast({from, boundaries()}, to);
    }
  }
}

TEST(Casts, RoundOnceBesideEveryTieOfTheHalfTypes) {
  for (const DType half : {DType::float16, DType::bfloat16}) {
    const Array halves = every_half(half);
    for (const auto& [from, epsilon] : {std::pair{DType::float32, 0x1p-23L}, {DType::float64, 0x1p-52L}}) {
      Numbers values;
      for (size_t i = 0; i + 1 < halves.size(); ++i) {
        const Real tie = (halves[i].real() + halves[i + 1].real()) / 2;
        values.insert(values.end(), {tie * (1 - epsilon), tie, tie * (1 + epsilon)});
      }
      expect_cast({from, values}, half);
    }
  }
}

TEST(Casts, KeepANaNWhosePayloadIsInItsLowestBit) {
  for (const DType from : {DType::float32, DType::float64}) {
    Array nan(from, Numbers{kInfinity});
    nan.bytes[0] = std::byte{1};
    for (const DType half : {DType::float16, DType::bfloat16}) EXPECT_TRUE(std::isnan(cast(nan, half)[0].real()));
  }
}

}  // namespace
}  // namespace suanzi::test
