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
  const size_t lanes = layout.lanes, rest = count & (lanes - 1), first = count < lanes ? 0 : count - lanes;
  alignas(64) std::byte padded[kMaxArity][kMaxBlockBytes];
  const void* operands[kMaxArity];
  bool is_in_place = false;
  for (int i = 0; i < layout.arity; ++i) {
    const size_t size = layout.operand_sizes[i];
    const bool is_uniform = (uniform >> i & 1) != 0;
    is_in_place = is_in_place || in[i] == out;
    operands[i] = static_cast<const std::byte*>(in[i]) + (is_uniform ? 0 : first * size);
    if (is_uniform || count > lanes) continue;
    std::memset(padded[i], 0x3f, lanes * size);  // An ordinary number in every dtype: no slow path.
    operands[i] = std::memcpy(padded[i], in[i], count * size);
  }
  const size_t size = layout.result_size;
  auto* target = static_cast<std::byte*>(out);
  if (count > lanes && !is_in_place) return layout.step(target + first * size, operands, uniform, lanes);
  alignas(64) std::byte results[kMaxBlockBytes];
  layout.step(results, operands, uniform, lanes);
  std::memcpy(target + (count - rest) * size, results + (count - rest - first) * size, rest * size);
}

}  // namespace suanzi::cpu
