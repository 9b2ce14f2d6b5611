#include "cpu/fft/root_runs.hpp"

#include "cpu/fft/roots.hpp"

namespace suanzi::cpu::fft {

RootRuns::RootRuns(int sign, int64_t first, int64_t step, int64_t count, int64_t n) {
  using Wide = std::complex<long double>;
  const auto root_at = [&](int64_t k) {
    const Root root = unit_root(k, n);
    return Wide(root.cosine, sign * root.sine);
  };
  for (int64_t k = 0; k < kRun; ++k) offsets_[k] = root_at(step * k) - 1.0L;
  for (int64_t k = 0; k < count; k += kRun) {
    const Wide root = root_at(first + step * k);
    const std::complex<double> rounded(root);
    starts_.push_back({rounded, std::complex<double>(root - Wide(rounded))});
  }
}

template <class T>
void RootRuns::write_parts(Start start, T* __restrict to) const {
  const double real = start.rounded.real(), imaginary = start.rounded.imag();
  for (int64_t k = 0; k < kRun; ++k) {
    const double along = offsets_[k].real(), aside = offsets_[k].imag();
    to[2 * k] = static_cast<T>(real + (start.rest.real() + (real * along + -imaginary * aside)));
    to[2 * k + 1] = static_cast<T>(imaginary + (start.rest.imag() + (imaginary * along + real * aside)));
  }
}

void RootRuns::write(int64_t run, DType dtype, std::byte* to) const {
  if (dtype == DType::complex64) return write_parts(starts_[run], reinterpret_cast<float*>(to));
  write_parts(starts_[run], reinterpret_cast<double*>(to));
}

}  // namespace suanzi::cpu::fft
