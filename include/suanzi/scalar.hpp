#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "suanzi/dtype.hpp"
#include "suanzi/export.hpp"

namespace suanzi {

template <class T>
concept Number =
    std::is_arithmetic_v<T> || std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <Number T>
constexpr DType dtype_of() {
  if constexpr (std::same_as<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    const DType narrowest = std::is_signed_v<T> ? DType::int8 : DType::uint8;
    return static_cast<DType>(static_cast<int>(narrowest) + __builtin_ctz(sizeof(T)));
  } else if constexpr (std::is_floating_point_v<T>) {
    static_assert(sizeof(T) <= 8, "there is no dtype for long double");
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  } else {
    return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
  }
}

// One number on the host, held exactly: as bool, int64, float64 or complex128, or as uint64 past int64's range.
class SUANZI_API Scalar {
 public:
  Scalar() : Scalar(0) {}
  template <Number T>
  Scalar(T value) {
    if constexpr (std::same_as<T, bool>) {
      hold(value);
    } else if constexpr (std::is_integral_v<T>) {
      hold(static_cast<int64_t>(value));
      if (std::is_unsigned_v<T> && static_cast<int64_t>(value) < 0) dtype_ = DType::uint64;
    } else if constexpr (std::is_floating_point_v<T>) {
      hold(static_cast<double>(value));
    } else {
      hold(std::complex<double>(value));
    }
  }

  // Reads one element of host memory.
  static Scalar load(DType dtype, const void* element);
  // Whether store() accepts `dtype`: it is not of an earlier kind, and an integer is within its range.
  bool fits(DType dtype) const;
  // Writes one element, rounding floats. Throws unless fits(dtype).
  void store(DType dtype, void* element) const;

  template <Number T>
  T as() const {
    T value;
    store(dtype_of<T>(), &value);
    return value;
  }

  DType dtype() const { return dtype_; }
  Kind kind() const { return kind_of(dtype_); }
  // The value as an element of dtype(), followed by zeros up to 16 bytes.
  const void* data() const { return words_; }

 private:
  template <class T>
  void hold(T value) {
    dtype_ = dtype_of<T>();
    std::memcpy(words_, &value, sizeof(T));
  }

  uint64_t words_[2] = {};
  DType dtype_;
};

}  // namespace suanzi
