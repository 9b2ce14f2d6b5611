// Steps that convert between dtypes.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/cast_steps.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/step_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace formula {

#include "math/cast.inc"

template <DType kFrom, DType kTo>
struct CastFormula {
  static constexpr bool kHasParameters = false;

  template <class V>
  static SUANZI_FORMULA auto decode(V x) {
    if constexpr (kFrom == DType::boolean) {
      return at_most(x, V(1));
    } else if constexpr (kFrom == DType::float16) {
      return from_float16(x);
    } else if constexpr (kFrom == DType::bfloat16) {
      return from_bfloat16(x);
    } else if constexpr (ComplexPack<V> && kTo != DType::boolean && kind_of(kTo) != Kind::complex) {
      return x.re;
    } else {
      return x;
    }
  }

  template <class V>
  static SUANZI_FORMULA auto apply(V operand) {
    using To = LaneOf<kTo>;
    const auto x = decode(operand);
    if constexpr (kTo == DType::boolean) {
      return to_bool(x);
    } else if constexpr (kTo == DType::float16) {
      return to_float16(x);
    } else if constexpr (kTo == DType::bfloat16) {
      return to_bfloat16(x);
    } else if constexpr (kind_of(kTo) != Kind::complex) {
      return cast<To>(x);
    } else if constexpr (ComplexPack<V>) {
      return complex(cast<To>(x.re), cast<To>(x.im));
    } else {
      return complex(cast<To>(x), Like<To, V>(0));
    }
  }
};

// Integers' signs matter only when they widen or meet floats, so many pairs share an instantiation.
template <DType kFrom, DType kTo>
constexpr Step step_for_pair() {
  constexpr bool kIntegral = kind_of(kFrom) <= Kind::integer && kind_of(kTo) <= Kind::integer;
  if constexpr (kIntegral && kind_of(kTo) == Kind::integer && !is_unsigned(kTo)) {
    return step_for_pair<kFrom, unsigned_type(kTo)>();
  } else if constexpr (kIntegral && kind_of(kFrom) == Kind::integer && !is_unsigned(kFrom) &&
                       size_of(kTo) <= size_of(kFrom)) {
    return step_for_pair<unsigned_type(kFrom), kTo>();
  } else {
    constexpr size_t kLanes = HWY_MIN(block_lanes(compute_type(kFrom), 2), block_lanes(compute_type(kTo), 2));
    return &Loop<CastFormula<kFrom, kTo>, kLanes, kTo, kFrom>::step;
  }
}

template <size_t... kCell>
Step find_pair(size_t cell, std::index_sequence<kCell...> /*all cells*/) {
  static constexpr Step kSteps[] = {
      step_for_pair<static_cast<DType>(kCell / kDTypeCount), static_cast<DType>(kCell % kDTypeCount)>()...};
  return kSteps[cell];
}

}  // namespace formula

Step find_cast_step(DType from, DType to) {
  return formula::find_pair(static_cast<size_t>(from) * kDTypeCount + static_cast<size_t>(to),
                            std::make_index_sequence<kDTypeCount * kDTypeCount>());
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_cast_step);
Step cast_step(DType from, DType to) { return HWY_DYNAMIC_DISPATCH(find_cast_step)(from, to); }

}  // namespace suanzi::cpu
#endif
