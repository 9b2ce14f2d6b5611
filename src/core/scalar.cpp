#include "suanzi/scalar.hpp"

#include <hwy/base.h>

#include <cmath>
#include <utility>

#include "core/fail.hpp"

namespace suanzi {
namespace {

template <class T>
T read(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof(T));
  return value;
}

// Calls `use` with a value of the C++ type that holds `dtype`.
template <class Use>
decltype(auto) with_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::boolean:
      return use(bool{});
    case DType::int8:
      return use(int8_t{});
    case DType::int16:
      return use(int16_t{});
    case DType::int32:
      return use(int32_t{});
    case DType::int64:
      return use(int64_t{});
    case DType::uint8:
      return use(uint8_t{});
    case DType::uint16:
      return use(uint16_t{});
    case DType::uint32:
      return use(uint32_t{});
    case DType::uint64:
      return use(uint64_t{});
    case DType::float16:
      return use(hwy::float16_t{});
    case DType::bfloat16:
      return use(hwy::bfloat16_t{});
    case DType::float32:
      return use(float{});
    case DType::float64:
      return use(double{});
    case DType::complex64:
      return use(std::complex<float>{});
    default:
      return use(std::complex<double>{});
  }
}

template <class T>
T real_part_as(const Scalar& scalar) {
  switch (scalar.dtype()) {
    case DType::boolean:
    case DType::int64:
      return static_cast<T>(read<int64_t>(scalar.data()));
    case DType::uint64:
      return static_cast<T>(read<uint64_t>(scalar.data()));
    default:
      return static_cast<T>(read<double>(scalar.data()));
  }
}

// Truncates and marks any lost bits in the last one, so that rounding again to a half type is like rounding once.
float rounded_to_odd(long double exact) {
  auto nearest = static_cast<float>(exact);
  if (nearest == exact || std::isnan(nearest)) return nearest;
  const uint32_t bits = read<uint32_t>(&nearest) - (std::abs(nearest) > std::abs(exact) ? 1 : 0);
  return hwy::BitCastScalar<float>(bits | 1);
}

}  // namespace

Scalar Scalar::load(DType dtype, const void* element) {
  return with_type(dtype, [&]<class T>(T) -> Scalar {
    if constexpr (std::same_as<T, bool>) {
      return read<uint8_t>(element) != 0;
    } else if constexpr (Number<T>) {
      return read<T>(element);
    } else {
      return hwy::ConvertScalarTo<float>(hwy::BitCastScalar<T>(read<uint16_t>(element)));
    }
  });
}

bool Scalar::fits(DType dtype) const {
  if (kind() != Kind::integer || kind_of(dtype) != Kind::integer) return kind() <= kind_of(dtype);
  return with_type(dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && !std::same_as<T, bool>) {
      return dtype_ == DType::uint64 ? std::in_range<T>(words_[0]) : std::in_range<T>(read<int64_t>(words_));
    }
    return false;
  });
}

void Scalar::store(DType dtype, void* element) const {
  if (!fits(dtype)) {
    fail(kind() > kind_of(dtype) ? ErrorKind::type_mismatch : ErrorKind::invalid_argument, "the scalar ", *this,
         " does not fit ", dtype);
  }
  with_type(dtype, [&]<class T>(T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      value = real_part_as<T>(*this);
    } else if constexpr (Number<T>) {
      using Part = typename T::value_type;
      value = {real_part_as<Part>(*this), static_cast<Part>(read<double>(words_ + 1))};
    } else {
      value = hwy::ConvertScalarTo<T>(rounded_to_odd(real_part_as<long double>(*this)));
    }
    std::memcpy(element, &value, sizeof(T));
  });
}

}  // namespace suanzi
