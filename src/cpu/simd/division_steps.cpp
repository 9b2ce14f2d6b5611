// Steps for floor division, remainders and integer powers.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/division_steps.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/opcode_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace formula {
// clang-format off
#include "math/coefficients.inc"
#include "math/exponential.inc"
#include "math/logarithm.inc"
#include "math/division.inc"
#include "math/pow.inc"
// clang-format on
}  // namespace formula

Step find_division_step(Opcode opcode, DType operands) {
  return formula::find_in_family<Family::division>(opcode, operands);
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_division_step);
Step division_step(Opcode opcode, DType operands) { return HWY_DYNAMIC_DISPATCH(find_division_step)(opcode, operands); }

}  // namespace suanzi::cpu
#endif
