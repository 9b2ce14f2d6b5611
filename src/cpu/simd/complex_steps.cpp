// Steps for the elementary functions of complex numbers.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/complex_steps.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/opcode_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace formula {
// clang-format off
#include "math/coefficients.inc"
#include "math/exponential.inc"
#include "math/logarithm.inc"
#include "math/trigonometric.inc"
#include "math/division.inc"
#include "math/pow.inc"
#include "math/complex_functions.inc"
#include "math/complex_pow.inc"
// clang-format on
}  // namespace formula

Step find_complex_step(Opcode opcode, DType operands) {
  return formula::find_in_family<Family::complex>(opcode, operands);
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_complex_step);
Step complex_step(Opcode opcode, DType operands) { return HWY_DYNAMIC_DISPATCH(find_complex_step)(opcode, operands); }

}  // namespace suanzi::cpu
#endif
