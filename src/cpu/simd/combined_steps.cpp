// Steps that do the work of several, with the same bits.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/combined_steps.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/opcode_steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace formula {
// clang-format off
#include "math/coefficients.inc"
#include "math/cast.inc"
#include "math/exponential.inc"
#include "math/elu.inc"
#include "math/trigonometric.inc"
// clang-format on

// The same bits as lanes of another width.
template <class To, class T, size_t N>
SUANZI_FORMULA auto regrouped(Pack<T, N> a) {
  using Result = Pack<To, N * sizeof(T) / sizeof(To)>;
  if constexpr (Result::kSplit) {
    return Result(regrouped<To>(a.lo), regrouped<To>(a.hi));
  } else {
    return Result(hn::BitCast(typename Result::Tag(), a.raw));
  }
}

// The even bfloat16 lanes and then the odd ones, which takes no shuffle.
template <size_t N>
SUANZI_FORMULA Pack<float, N> dealt(Pack<uint16_t, N> bits) {
  const auto pairs = regrouped<uint32_t>(bits);
  return reinterpret<float>(join(pairs << 16, pairs & ~0xffff));
}

template <size_t N>
SUANZI_FORMULA Pack<uint16_t, N> collected(Pack<float, N> values) {
  const auto rounded = rounded_to_upper_half(values);
  return regrouped<uint16_t>((lower_half(rounded) >> 16) | (upper_half(rounded) & ~0xffff));
}

// `where` stands for a threshold: its operands are x, the limit, and the value for an x that is not above it.
template <Opcode kOpcode, DType kHalf>
struct HalfFormula : OpcodeFormula<kOpcode, DType::float32> {
  template <class V>
  static SUANZI_FORMULA auto widened(V x) {
    if constexpr (!requires { requires std::same_as<typename V::Lane, uint16_t>; }) {
      return x;
    } else if constexpr (kHalf == DType::float16) {
      return from_float16(x);
    } else {
      return dealt(x);
    }
  }

  template <class V, class... Rest>
  static SUANZI_FORMULA V call(V x, Rest... rest) {
    if constexpr (kOpcode == Opcode::where) {
      const auto [limit, value] = std::pair{rest...};
      return where(x <= limit, value, x);
    } else {
      return Named<kOpcode>::call(x, rest...);
    }
  }

  template <class... V>
  static SUANZI_FORMULA auto apply(V... operands) {
    const auto result = call(widened(operands)...);
    if constexpr (kHalf == DType::float16) {
      return to_float16(result);
    } else {
      return collected(result);
    }
  }
};

template <Opcode kOpcode, DType kHalf, DType... kRest>
constexpr Step kHalfStep =
    &Loop<HalfFormula<kOpcode, kHalf>, block_lanes(DType::float32, interleaving(kOpcode, DType::float32)), kHalf, kHalf,
          kRest...>::step;

// Both half types have their sign in the same bit.
template <Opcode kOpcode>
struct HalfSign {
  static constexpr bool kHasParameters = false;

  template <class V>
  static SUANZI_FORMULA V apply(V bits) {
    return kOpcode == Opcode::negative ? bits ^ V(0x8000) : bits & V(0x7fff);
  }
};

// maximum or minimum, on the bits: their signed magnitudes are in the numbers' order.
template <Opcode kOpcode, DType kHalf>
struct HalfExtreme {
  static constexpr bool kHasParameters = false;

  template <class V>
  static SUANZI_FORMULA V apply(V a, V b) {
    using Signed = Like<int16_t, V>;
    const Signed infinite(kHalf == DType::float16 ? 0x7c00 : 0x7f80);
    const auto size = [](V x) HWY_ATTR { return reinterpret<int16_t>(x & V(0x7fff)); };
    const auto rank = [&](V x) HWY_ATTR {
      const Signed sign = reinterpret<int16_t>(x) >> 15;
      return (size(x) ^ sign) - sign;
    };
    const auto wins = kOpcode == Opcode::maximum ? rank(b) > rank(a) : rank(a) > rank(b);
    return select(size(b) > infinite || (wins && !(size(a) > infinite)), b, a);
  }
};

template <DType kHalf, DType kRest>
Step half_step_with(Opcode opcode) {
  using enum Opcode;
  if (opcode == add) return kHalfStep<add, kHalf, kRest>;
  if (opcode == subtract) return kHalfStep<subtract, kHalf, kRest>;
  if (opcode == multiply) return kHalfStep<multiply, kHalf, kRest>;
  if (opcode == divide) return kHalfStep<divide, kHalf, kRest>;
  if constexpr (kRest == kHalf) {
    constexpr size_t kLanes = block_lanes(DType::uint16, 2);
    if (opcode == maximum) return &Loop<HalfExtreme<maximum, kHalf>, kLanes, kHalf, kHalf, kHalf>::step;
    if (opcode == minimum) return &Loop<HalfExtreme<minimum, kHalf>, kLanes, kHalf, kHalf, kHalf>::step;
  } else {
    if (opcode == maximum) return kHalfStep<maximum, kHalf, kRest>;
    if (opcode == minimum) return kHalfStep<minimum, kHalf, kRest>;
  }
  if (opcode == clip) return kHalfStep<clip, kHalf, kRest, kRest>;
  return opcode == multiply_add ? kHalfStep<multiply_add, kHalf, kRest, kRest> : nullptr;
}

template <DType kHalf>
Step half_step_of(Opcode opcode, bool has_parameters) {
  using enum Opcode;
  constexpr size_t kLanes = block_lanes(DType::uint16, 2);
  if (opcode == where) return kHalfStep<where, kHalf, DType::float32, DType::float32>;
  if (has_parameters)
    return opcode == celu ? kHalfStep<celu, kHalf, DType::float32> : half_step_with<kHalf, DType::float32>(opcode);
  if (opcode == negative) return &Loop<HalfSign<negative>, kLanes, kHalf, kHalf>::step;
  if (opcode == abs) return &Loop<HalfSign<abs>, kLanes, kHalf, kHalf>::step;
  if (opcode == floor) return kHalfStep<floor, kHalf>;
  if (opcode == ceil) return kHalfStep<ceil, kHalf>;
  if (opcode == round) return kHalfStep<round, kHalf>;
  if (opcode == angle) return kHalfStep<angle, kHalf>;
  if (opcode == sqrt) return kHalfStep<sqrt, kHalf>;
  return opcode == elu ? kHalfStep<elu, kHalf> : half_step_with<kHalf, kHalf>(opcode);
}

template <Opcode kComparison>
struct Choice {
  static constexpr bool kHasParameters = false;

  template <class V>
  static SUANZI_FORMULA V apply(V a, V b, V yes, V no) {
    return where(Named<kComparison>::call(a, b), yes, no);
  }
};

template <DType... kDTypes>
Step choice_among(Opcode comparison, DType dtype) {
  Step found = nullptr;
  const auto offer = [&]<DType kD>() {
    if (dtype != kD) return;
    found = comparison == Opcode::less
                ? &Loop<Choice<Opcode::less>, block_lanes(kD, 2), kD, kD, kD, kD, kD>::step
                : &Loop<Choice<Opcode::less_equal>, block_lanes(kD, 2), kD, kD, kD, kD, kD>::step;
  };
  (offer.template operator()<kDTypes>(), ...);
  return found;
}

template <Opcode kOpcode, bool kHalves>
struct Logical {
  static constexpr bool kHasParameters = false;

  template <class V>
  static SUANZI_FORMULA auto is_true(V x) {
    if constexpr (kHalves) {
      return to_bool(x << 1);
    } else {
      return to_bool(x);
    }
  }

  template <class V>
  static SUANZI_FORMULA auto apply(V a, V b) {
    const auto both = is_true(a) && is_true(b), either = is_true(a) || is_true(b);
    return kOpcode == Opcode::minimum ? both : kOpcode == Opcode::maximum ? either : either && !both;
  }
};

template <DType kDType>
Step logical_of(Opcode opcode) {
  const auto step = []<Opcode kOpcode>() -> Step {
    return &Loop<Logical<kOpcode, is_half(kDType)>, block_lanes(kDType, 2), DType::boolean, kDType, kDType>::step;
  };
  if (opcode == Opcode::minimum) return step.template operator()<Opcode::minimum>();
  if (opcode == Opcode::maximum) return step.template operator()<Opcode::maximum>();
  return step.template operator()<Opcode::not_equal>();
}

template <int kDegree>
struct AffinePower {
  static constexpr bool kHasParameters = true;

  template <class V>
  static SUANZI_FORMULA V apply(V x, V scale, V shift) {
    const V base = multiply_add(x, scale, shift), square = multiply(base, base);
    return kDegree == 2 ? square : multiply(square, base);
  }
};

template <DType kDType>
Step affine_power_of(int degree) {
  constexpr size_t kLanes = block_lanes(kDType, 2);
  return degree == 2 ? &Loop<AffinePower<2>, kLanes, kDType, kDType, kDType, kDType>::step
                     : &Loop<AffinePower<3>, kLanes, kDType, kDType, kDType, kDType>::step;
}

struct Dequantizer {
  static constexpr bool kHasParameters = true;

  template <class Code, class V>
  static SUANZI_FORMULA V apply(Code code, V scale, V zero_point) {
    return dequantize(cast<float>(code), scale, zero_point);
  }
};

template <DType kCodes>
constexpr Step kDequantizeStep =
    &Loop<Dequantizer, block_lanes(DType::float32, 4), DType::float32, kCodes, DType::float32, DType::float32>::step;

}  // namespace formula

// The baseline target only has to be right, which the separate steps are.
Step find_half_step([[maybe_unused]] Opcode opcode, [[maybe_unused]] DType half, [[maybe_unused]] bool has_parameters) {
#if HWY_NATIVE_FMA
  return half == DType::float16 ? formula::half_step_of<DType::float16>(opcode, has_parameters)
                                : formula::half_step_of<DType::bfloat16>(opcode, has_parameters);
#else
  return nullptr;
#endif
}

Step find_choice_step([[maybe_unused]] Opcode comparison, [[maybe_unused]] DType dtype) {
#if HWY_NATIVE_FMA
  using enum DType;
  return formula::choice_among<int8, uint8, int16, int32, int64, float32, float64>(comparison, dtype);
#else
  return nullptr;
#endif
}

Step find_logical_step([[maybe_unused]] Opcode opcode, DType operands) {
  if (size_of(operands) == 1) return elementwise_step(opcode, DType::boolean);
#if HWY_NATIVE_FMA
  using enum DType;
  if (is_half(operands)) return formula::logical_of<float16>(opcode);
  if (operands == float32) return formula::logical_of<float32>(opcode);
  if (operands == float64) return formula::logical_of<float64>(opcode);
  if (size_of(operands) == 2) return formula::logical_of<uint16>(opcode);
  if (size_of(operands) == 4) return formula::logical_of<uint32>(opcode);
  if (kind_of(operands) == Kind::integer) return formula::logical_of<uint64>(opcode);
#endif
  return nullptr;
}

Step find_affine_power_step([[maybe_unused]] int degree, [[maybe_unused]] DType dtype) {
#if HWY_NATIVE_FMA
  if (dtype == DType::float32) return formula::affine_power_of<DType::float32>(degree);
  if (dtype == DType::float64) return formula::affine_power_of<DType::float64>(degree);
#endif
  return nullptr;
}

Step find_dequantize_step([[maybe_unused]] DType codes) {
#if HWY_NATIVE_FMA
  if (codes == DType::int8) return formula::kDequantizeStep<DType::int8>;
  if (codes == DType::uint8) return formula::kDequantizeStep<DType::uint8>;
  if (codes == DType::int16) return formula::kDequantizeStep<DType::int16>;
  if (codes == DType::uint16) return formula::kDequantizeStep<DType::uint16>;
#endif
  return nullptr;
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_half_step);
Step half_step(Opcode opcode, DType half, bool has_parameters) {
  return HWY_DYNAMIC_DISPATCH(find_half_step)(opcode, half, has_parameters);
}

HWY_EXPORT(find_choice_step);
Step choice_step(Opcode comparison, DType dtype) { return HWY_DYNAMIC_DISPATCH(find_choice_step)(comparison, dtype); }

HWY_EXPORT(find_logical_step);
Step logical_step(Opcode opcode, DType operands) { return HWY_DYNAMIC_DISPATCH(find_logical_step)(opcode, operands); }

HWY_EXPORT(find_affine_power_step);
Step affine_power_step(int degree, DType dtype) { return HWY_DYNAMIC_DISPATCH(find_affine_power_step)(degree, dtype); }

HWY_EXPORT(find_dequantize_step);
Step dequantize_step(DType codes) { return HWY_DYNAMIC_DISPATCH(find_dequantize_step)(codes); }

}  // namespace suanzi::cpu
#endif
