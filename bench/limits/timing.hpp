#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

namespace bench {

// The median time of a call in microseconds, from samples that together last about `seconds`, after a warm-up.
template <class Call>
double microseconds(double seconds, const Call& call) {
  int64_t calls = 1;
  const auto sample = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t i = 0; i < calls; ++i) call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::array<double, 5> samples;
  while (sample() < seconds / samples.size() / 2) calls *= 2;
  for (double& each : samples) each = sample();
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2] / static_cast<double>(calls) * 1e6;
}

// The best of several ways, on one thread and on all.
double copy_limit(double seconds, int64_t bytes);
double read_limit(double seconds, int64_t bytes);
// Float32 operations, as fused multiply-adds on every thread.
double flops_limit(double seconds, int64_t flops);

}  // namespace bench
