#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/simd/steps.hpp"

// What the translation units that hold the steps share.
namespace suanzi::cpu {

// Each family is a translation unit, which reads only the formula files that it needs.
enum class Family : uint8_t { arithmetic, division, elementary, special, complex };

constexpr Family family_of(Opcode opcode, DType operands) {
  using enum Opcode;
  const bool is_complex = kind_of(operands) == Kind::complex;
  switch (opcode) {
    case floor_divide:
    case remainder:
      return Family::division;
    case pow:
      if (kind_of(operands) == Kind::integer) return Family::division;
      return is_complex ? Family::complex : Family::special;
    case power:
    case erf:
    case gelu:
    case gamma:
    case lgamma:
      return Family::special;
    case sqrt:
      return is_complex ? Family::complex : Family::arithmetic;
    case angle:
    case polar:
    case atan2:
    case celu:
    case scaled_elu:
      return Family::elementary;
    default:
      if (opcode < exp || opcode > elu) return Family::arithmetic;
      return is_complex ? Family::complex : Family::elementary;
  }
}

Step arithmetic_step(Opcode opcode, DType operands);
Step division_step(Opcode opcode, DType operands);
Step elementary_step(Opcode opcode, DType operands);
Step special_step(Opcode opcode, DType operands);
Step complex_step(Opcode opcode, DType operands);

// A step works in blocks of `lanes` elements. The sizes are an element's, in bytes.
struct BlockLayout {
  Step step;
  uint16_t lanes;
  uint8_t arity;
  uint8_t result_size;
  uint8_t operand_sizes[kMaxArity];
};
inline constexpr size_t kMaxBlockBytes = 512;

// Computes the elements after the last whole block by running the step on a block that ends with them, or else on a
// padded copy, so that they get the same formula and no byte past them is touched.
void run_last_block(void* out, const void* const* in, unsigned uniform, size_t count, const BlockLayout& layout);

}  // namespace suanzi::cpu
