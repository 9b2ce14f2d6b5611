#include <gtest/gtest.h>

#include "cpu/fft/pass.hpp"
#include "cpu/fft/root_runs.hpp"
#include "cpu/fft/roots.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

Spec across(int64_t length) { return {&steps_for(DType::complex128), length, -1, Direction::across}; }

TEST(FftTables, TheLeastRecentlyUsedAreDropped) {
  const std::weak_ptr<const Transform> idle = cached_transform(across(2)), busy = cached_transform(across(3));
  for (int64_t length = 4; length < 80; ++length) {
    cached_transform(across(length));
    EXPECT_EQ(cached_transform(across(3)), busy.lock());
  }
  EXPECT_TRUE(idle.expired());
}

TEST(FftTables, TheirBytesAreBounded) {
  // Each has 16 bytes for each point, so any two of them fit 256 MiB, and the three do not.
  const std::weak_ptr<const Transform> first = cached_transform(across(6 << 20));
  const std::weak_ptr<const Transform> second = cached_transform(across(7 << 20));
  EXPECT_FALSE(first.expired());
  cached_transform(across(4 << 20));
  EXPECT_TRUE(first.expired());
  EXPECT_FALSE(second.expired());
}

TEST(FftTables, APlanKeepsOnlySmallOnes) {
  const auto kept_for = [](int64_t length) {
    const Layout line{DType::complex64, {length}, {1}};
    return Pass({line, line, 0, -1, true}).table_bytes();
  };
  EXPECT_GT(kept_for(256), 0U);
  EXPECT_EQ(kept_for(10'007), 0U);
}

TEST(FftTables, ThoseOfALongRealLineAreFarShorterThanIt) {
  const Spec line{&steps_for(DType::complex128), 8 << 20, -1, Direction::along, false, true};
  EXPECT_LT(make_transform(line)->table_bytes(), line.sequence_bytes() / 8);
}

TEST(FftTables, RootsThatAreMadeInRunsAreAsExactAsATable) {
  constexpr int64_t kLength = 600'001, kCount = kLength / 2 + 1, kRun = RootRuns::kRun;
  const RootRuns runs(-1, kLength, 2, kCount, 4 * kLength);
  std::complex<double> roots[kRun];
  long double worst = 0;
  for (int64_t k = 0; k < kCount; ++k) {
    if (k % kRun == 0) runs.write(k / kRun, DType::complex128, reinterpret_cast<std::byte*>(roots));
    const Root exact = unit_root(kLength + 2 * k, 4 * kLength);
    const std::complex<double> root = roots[k % kRun];
    worst = std::max({worst, std::abs(root.real() - exact.cosine), std::abs(root.imag() + exact.sine)});
  }
  EXPECT_LT(worst, 1.02 * 0x1p-54);
}

}  // namespace
}  // namespace suanzi::cpu::fft
