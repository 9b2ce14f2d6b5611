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

// Each of these times one request.

// The best of several ways, on one thread and on all.
double copy_limit(double seconds, int64_t bytes);
double read_limit(double seconds, int64_t bytes);
// Float32 operations, as fused multiply-adds on every thread.
double flops_limit(double seconds, int64_t flops);

// ELU on `count` floats. aclnn runs both phases into a given output; the others allocate theirs.
double elu_through_aclnn(double seconds, int64_t count);
double elu_through_c(double seconds, int64_t count);
double elu_through_cpp(double seconds, int64_t count);
double elu_through_ge(double seconds, int64_t count);
// (1.5 x + 1.5) ^ 2.5 on `count` floats.
double fft2_through_c(double seconds, int64_t side);
double fft2_through_cpp(double seconds, int64_t side);
double power_through_ge(double seconds, int64_t count);

// Backward calls on `count` floats, into a given output through aclnn and into a new one through C.
double elu_backward_through_aclnn(double seconds, int64_t count);
double tanh_backward_through_aclnn(double seconds, int64_t count);
double tanh_backward_through_c(double seconds, int64_t count);

}  // namespace bench
