// Steps for arithmetic, comparisons, selection and random bits.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/arithmetic_steps.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/opcode_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace formula {
// clang-format off
#include "math/products.inc"
#include "math/random.inc"
// clang-format on
}  // namespace formula

Step find_arithmetic_step(Opcode opcode, DType operands) {
  return formula::find_in_family<Family::arithmetic>(opcode, operands);
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_arithmetic_step);
Step arithmetic_step(Opcode opcode, DType operands) {
  return HWY_DYNAMIC_DISPATCH(find_arithmetic_step)(opcode, operands);
}

}  // namespace suanzi::cpu
#endif
