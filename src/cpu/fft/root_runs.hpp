#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "suanzi/dtype.hpp"

namespace suanzi::cpu::fft {

// The roots exp(sign 2 pi i (first + step k) / n) for k below `count`, made a run at a time where a Table would be
// too large. As n is large, a root is a small correction to its run's first, and so is as exact as a Table's.
class RootRuns {
 public:
  static constexpr int64_t kRun = 256;

  RootRuns(int sign, int64_t first, int64_t step, int64_t count, int64_t n);

  // Writes the kRun roots from k = run * kRun on, as complex64 or complex128.
  void write(int64_t run, DType dtype, std::byte* to) const;
  size_t bytes() const { return sizeof(offsets_) + starts_.size() * sizeof(Start); }

 private:
  struct Start {
    std::complex<double> rounded;
    std::complex<double> rest;
  };

  template <class T>
  void write_parts(Start start, T* __restrict to) const;

  std::vector<Start> starts_;
  // The root at each distance from a run's start, less 1.
  std::array<std::complex<double>, kRun> offsets_;
};

}  // namespace suanzi::cpu::fft
