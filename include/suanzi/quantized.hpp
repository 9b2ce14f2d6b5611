#pragma once

#include <optional>
#include <string_view>

#include "suanzi/tensor.hpp"

// Quantised tensors, which every operator takes. Each element is an integer code that stands for the float32
// (code - zero_point) * scale, so that is their dtype. They never change.
namespace suanzi {

// Symmetric types have a zero point of 0. Per-channel types have a scale for each position along one axis.
enum class QType : uint8_t {
  sym_int8,
  asym_int8,
  sym_per_channel_int8,
  asym_uint8,
  sym_int16,
  asym_int16,
  sym_per_channel_int16,
  asym_uint16,
};

SUANZI_API std::string_view name_of(QType type);
SUANZI_API QType parse_qtype(std::string_view name);

struct Quantization {
  QType type;
  // Positive and finite in float32: one number, or one for each channel.
  Tensor scale = {};
  // An integer that the codes can hold; by default 0.
  Tensor zero_point = {};
  // Given for the per-channel types, and for no others.
  std::optional<int64_t> axis = {};
};

// Rounds x / scale half to even, adds the zero point and saturates; NaN gets the zero point. Without a scale, the
// parameters are chosen so that the codes span zero and x's finite elements.
SUANZI_API Tensor quantize(const Tensor& x, const Quantization& quantization);
// Copies existing codes, which have the type's integer dtype. The scale must be given.
SUANZI_API Tensor from_int_repr(const Tensor& codes, const Quantization& quantization);

// The rest refuse a tensor that is not quantised.
SUANZI_API Tensor dequantize(const Tensor& q, const Tensor& out = {});
// The codes, read-only.
SUANZI_API Tensor int_repr(const Tensor& q);
// With a float32 scale and an int32 zero point of one shape, [] or [channels], and an axis that counts from 0.
SUANZI_API Quantization quantization_of(const Tensor& q);

}  // namespace suanzi
