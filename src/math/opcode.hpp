#pragma once

#include <cstdint>
#include <string_view>

#include "suanzi/dtype.hpp"

namespace suanzi {

// Sets of kinds, a bit for each.
inline constexpr unsigned kBool = 1, kInteger = 2, kFloat = 4, kComplex = 8;
inline constexpr unsigned kInexact = kFloat | kComplex;
inline constexpr unsigned kRealNumber = kInteger | kFloat;
inline constexpr unsigned kNumber = kInteger | kInexact;
inline constexpr unsigned kOrdered = kBool | kRealNumber;
inline constexpr unsigned kAnyKind = kBool | kNumber;

constexpr bool has_kind(unsigned kinds, DType dtype) { return (kinds >> static_cast<int>(kind_of(dtype)) & 1) != 0; }

// How a result's dtype follows from the operands'.
enum class Result : uint8_t { same, boolean, real, complex };

// Every elementwise formula: its name, operand count, operand kinds and result.
// All operands share one dtype, which is never a half type, except that the first of `where` is bool.
// clang-format off
#define SUANZI_OPCODES(X)                                                                 \
  X(negative, 1, kNumber, same)                                                           \
  X(abs, 1, kNumber, real)                                                                \
  X(sign, 1, kNumber, same)                                                               \
  X(floor, 1, kFloat, same)                                                               \
  X(ceil, 1, kFloat, same)                                                                \
  X(round, 1, kFloat, same) /* half to even */                                            \
  X(sqrt, 1, kInexact, same)                                                              \
  X(exp, 1, kInexact, same)                                                               \
  X(expm1, 1, kInexact, same)                                                             \
  X(log, 1, kInexact, same)                                                               \
  X(log1p, 1, kInexact, same)                                                             \
  X(sin, 1, kInexact, same)                                                               \
  X(cos, 1, kInexact, same)                                                               \
  X(tan, 1, kInexact, same)                                                               \
  X(sinh, 1, kInexact, same)                                                              \
  X(cosh, 1, kInexact, same)                                                              \
  X(tanh, 1, kInexact, same)                                                              \
  X(atan, 1, kInexact, same)                                                              \
  X(erf, 1, kFloat, same)                                                                 \
  X(gamma, 1, kFloat, same)                                                               \
  X(lgamma, 1, kFloat, same)                                                              \
  X(sigmoid, 1, kInexact, same)                                                           \
  X(softplus, 1, kFloat, same)                                                            \
  X(silu, 1, kFloat, same)                                                                \
  X(gelu, 1, kFloat, same)                                                                \
  X(elu, 1, kFloat, same)                                                                 \
  X(isnan, 1, kInexact, boolean)                                                          \
  X(isfinite, 1, kInexact, boolean)                                                       \
  X(one_minus_square, 1, kFloat, same)                                                    \
  X(real, 1, kComplex, real)                                                              \
  X(imag, 1, kComplex, real)                                                              \
  X(conj, 1, kComplex, same)                                                              \
  X(angle, 1, kInexact, real)                                                             \
  X(add, 2, kNumber, same)                                                                \
  X(subtract, 2, kNumber, same)                                                           \
  X(multiply, 2, kNumber, same)                                                           \
  X(multiply_or_zero, 2, kInexact, same) /* 0 if either factor is 0 */                    \
  X(divide, 2, kInexact, same)                                                            \
  X(floor_divide, 2, kRealNumber, same)                                                   \
  X(remainder, 2, kRealNumber, same) /* takes the divisor's sign */                       \
  X(pow, 2, kNumber, same)                                                                \
  X(atan2, 2, kFloat, same)                                                               \
  X(maximum, 2, kOrdered, same)                                                           \
  X(minimum, 2, kOrdered, same)                                                           \
  X(equal, 2, kAnyKind, boolean)                                                          \
  X(not_equal, 2, kAnyKind, boolean)                                                      \
  X(less, 2, kOrdered, boolean)                                                           \
  X(less_equal, 2, kOrdered, boolean)                                                     \
  X(bitwise_and, 2, kInteger, same)                                                       \
  X(bitwise_or, 2, kInteger, same)                                                        \
  X(bitwise_xor, 2, kInteger, same)                                                       \
  X(shift_left, 2, kInteger, same)                                                        \
  X(shift_right, 2, kInteger, same)                                                       \
  X(complex, 2, kFloat, complex)                                                          \
  X(polar, 2, kFloat, complex)                                                            \
  X(celu, 2, kFloat, same) /* x, alpha */                                                 \
  X(multiply_add, 3, kNumber, same) /* a * b + c; rounded once for floats */              \
  X(product_plus, 3, kFloat, same) /* multiply_or_zero(a, b) + c */                       \
  X(sum_of_products, 4, kFloat, same) /* the same of a, b plus that of c, d */            \
  X(where, 3, kAnyKind, same)                                                             \
  X(clip, 3, kRealNumber, same) /* x, low, high */                                        \
  X(quantize, 3, kFloat, same) /* x, scale, zero point: the code, not yet saturated */    \
  X(dequantize, 3, kFloat, same) /* code, scale, zero point */                            \
  X(random_bits, 3, kInteger, same) /* counter, stream, key; uint64 only */               \
  X(scaled_elu, 4, kFloat, same) /* x, alpha, scale, input_scale */                       \
  X(power, 4, kFloat, same) /* x, power, scale, shift: Power's general branches */
// clang-format on

enum class Opcode : uint8_t {
#define SUANZI_ENUMERATOR(name, arity, kinds, result) name,
  SUANZI_OPCODES(SUANZI_ENUMERATOR)
#undef SUANZI_ENUMERATOR
};

struct OpcodeTraits {
  std::string_view name;
  int arity;
  unsigned kinds;
  Result result;
};

inline constexpr int kMaxArity = 4;
inline constexpr OpcodeTraits kOpcodes[] = {
#define SUANZI_ROW(name, arity, kinds, result) {#name, arity, kinds, Result::result},
    SUANZI_OPCODES(SUANZI_ROW)
#undef SUANZI_ROW
};
inline constexpr int kOpcodeCount = sizeof(kOpcodes) / sizeof(kOpcodes[0]);

constexpr const OpcodeTraits& traits_of(Opcode opcode) { return kOpcodes[static_cast<int>(opcode)]; }

constexpr bool accepts(Opcode opcode, DType operands) {
  if (opcode == Opcode::random_bits) return operands == DType::uint64;
  return !is_half(operands) && has_kind(traits_of(opcode).kinds, operands);
}

constexpr DType result_type(Opcode opcode, DType operands) {
  switch (traits_of(opcode).result) {
    case Result::boolean:
      return DType::boolean;
    case Result::real:
      return real_type(operands);
    case Result::complex:
      return complex_type(operands);
    default:
      return operands;
  }
}

}  // namespace suanzi
