#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>

#include "core/allocator.hpp"
#include "cpu/fft/roots.hpp"
#include "cpu/host_memory.hpp"

namespace suanzi::cpu::fft {

// Constant factors of a complex dtype, each rounded once.
class Table {
 public:
  Table(DType dtype, int64_t count) : dtype_(dtype), bytes_(count * size_of(dtype)) {
    memory_.acquire(host_allocator(), bytes_);
  }

  std::byte* at(int64_t index) const { return static_cast<std::byte*>(memory_.get()) + index * size_of(dtype_); }
  size_t bytes() const { return bytes_; }

  void set(int64_t index, long double real, long double imaginary) {
    if (dtype_ == DType::complex64) {
      new (at(index)) std::complex<float>(static_cast<float>(real), static_cast<float>(imaginary));
    } else {
      new (at(index)) std::complex<double>(static_cast<double>(real), static_cast<double>(imaginary));
    }
  }
  // exp(sign 2 pi i k / n)
  void set_root(int64_t index, int sign, int64_t k, int64_t n) {
    const Root root = unit_root(k, n);
    set(index, root.cosine, sign * root.sine);
  }

 private:
  DType dtype_;
  size_t bytes_;
  Allocation memory_;
};

}  // namespace suanzi::cpu::fft
