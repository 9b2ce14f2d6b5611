#include "cpu/simd/steps.hpp"

#include <cstring>

#include "cpu/simd/step_tables.hpp"

namespace suanzi::cpu {

Step elementwise_step(Opcode opcode, DType operands) {
  switch (family_of(opcode, operands)) {
    case Family::arithmetic:
      return arithmetic_step(opcode, operands);
    case Family::elementary:
      return elementary_step(opcode, operands);
    case Family::division:
      return division_step(opcode, operands);
    case Family::special:
      return special_step(opcode, operands);
    default:
      return complex_step(opcode, operands);
  }
}

void run_last_block(void* out, const void* const* in, unsigned uniform, size_t count, const BlockLayout& layout) {
  const size_t rest = count & (layout.lanes - 1), done = count - rest;
  alignas(64) std::byte operands[kMaxArity][kMaxBlockBytes];
  alignas(64) std::byte results[kMaxBlockBytes];
  const void* padded[kMaxArity];
  for (int i = 0; i < layout.arity; ++i) {
    const size_t size = layout.operand_sizes[i];
    padded[i] = in[i];
    if ((uniform >> i & 1) != 0) continue;
    std::memset(operands[i], 0x3f, layout.lanes * size);  // An ordinary number in every dtype: no slow path.
    padded[i] = std::memcpy(operands[i], static_cast<const std::byte*>(in[i]) + done * size, rest * size);
  }
  layout.step(results, padded, uniform, layout.lanes);
  std::memcpy(static_cast<std::byte*>(out) + done * layout.result_size, results, rest * layout.result_size);
}

}  // namespace suanzi::cpu
