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

// By one divisor b, a byte a has the quotient (a + 1) * (65535 / b) / 65536, which narrow lanes can compute.
void divide_bytes(void* out, const void* const* in, unsigned uniform, size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const Step general = formula::step_if_in_family<Family::division, Opcode::floor_divide, DType::uint8>();
  if ((uniform & 3) != 2) return general(out, in, uniform, count);
  const hn::ScalableTag<uint8_t> bytes;
  const hn::Repartition<uint16_t, decltype(bytes)> words;
  const auto* dividends = static_cast<const uint8_t*>(in[0]);
  const uint8_t divisor = *static_cast<const uint8_t*>(in[1]);
  const auto factor = hn::Set(words, static_cast<uint16_t>(divisor == 0 ? 0 : 65535 / divisor));
  const auto one = hn::Set(words, 1);
  size_t done = 0;
  for (; done + hn::Lanes(bytes) <= count; done += hn::Lanes(bytes)) {
    const auto pairs = hn::BitCast(words, hn::LoadU(bytes, dividends + done));
    const auto low = hn::MulHigh(hn::Add(hn::And(pairs, hn::Set(words, 255)), one), factor);
    const auto high = hn::MulHigh(hn::Add(hn::ShiftRight<8>(pairs), one), factor);
    hn::StoreU(hn::BitCast(bytes, hn::Or(low, hn::ShiftLeft<8>(high))), bytes, static_cast<uint8_t*>(out) + done);
  }
  const void* const rest[] = {dividends + done, &divisor};
  general(static_cast<uint8_t*>(out) + done, rest, uniform, count - done);
}

Step find_division_step(Opcode opcode, DType operands) {
  if (opcode == Opcode::floor_divide && operands == DType::uint8) return divide_bytes;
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
