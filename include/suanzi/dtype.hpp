#pragma once

#include <cstdint>
#include <string_view>

namespace suanzi {

enum class DType : uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  string,  // UTF-8. Such a tensor has no memory of its own to read: see strings.hpp.
};
// Of the dtypes before string, which are those that kernels work on.
inline constexpr int kDTypeCount = 15;

// Strings aside, they are ordered so that a later kind can stand for the values of an earlier one.
enum class Kind : uint8_t { boolean, integer, floating, complex, string };

constexpr std::string_view name_of(DType dtype) {
  constexpr std::string_view kNames[] = {"bool",    "int8",      "int16",      "int32",   "int64",    "uint8",
                                         "uint16",  "uint32",    "uint64",     "float16", "bfloat16", "float32",
                                         "float64", "complex64", "complex128", "string"};
  return kNames[static_cast<int>(dtype)];
}

// Bytes in one element. A string's is its place in a table.
constexpr int size_of(DType dtype) {
  constexpr uint8_t kSizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16, 8};
  return kSizes[static_cast<int>(dtype)];
}

constexpr Kind kind_of(DType dtype) {
  if (dtype >= DType::complex64) return dtype == DType::string ? Kind::string : Kind::complex;
  if (dtype >= DType::float16) return Kind::floating;
  return dtype == DType::boolean ? Kind::boolean : Kind::integer;
}

constexpr bool is_unsigned(DType dtype) { return dtype >= DType::uint8 && dtype <= DType::uint64; }
constexpr bool is_half(DType dtype) { return dtype == DType::float16 || dtype == DType::bfloat16; }

// The dtype in which arithmetic on `dtype` is carried out.
constexpr DType compute_type(DType dtype) { return is_half(dtype) ? DType::float32 : dtype; }

// The dtype of a complex number's parts. Any other dtype is its own.
constexpr DType real_type(DType dtype) {
  if (dtype == DType::complex64) return DType::float32;
  return dtype == DType::complex128 ? DType::float64 : dtype;
}

// The narrowest complex dtype for a floating or complex one.
constexpr DType complex_type(DType dtype) {
  return real_type(dtype) == DType::float64 ? DType::complex128 : DType::complex64;
}

}  // namespace suanzi
