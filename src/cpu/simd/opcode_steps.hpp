// Builds a family's table of steps from SUANZI_OPCODES, for each SIMD target.
#if defined(SUANZI_OPCODE_STEPS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_OPCODE_STEPS_HPP
#undef SUANZI_OPCODE_STEPS_HPP
#else
#define SUANZI_OPCODE_STEPS_HPP
#endif

#include <utility>

#include "cpu/simd/step_loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

template <Opcode kOpcode>
struct Named;

// The formula is found by its operands' namespace when instantiated, so other families' need not be declared.
#define SUANZI_NAMED_FORMULA(name, arity, kinds, result)                                 \
  template <>                                                                            \
  struct Named<Opcode::name> {                                                           \
    template <class... V>                                                                \
    static SUANZI_FORMULA auto call(V... operands) {                                     \
      return name(operands...);                                                          \
    }                                                                                    \
    template <class... V>                                                                \
    static SUANZI_FORMULA auto prepare(V... rest) -> decltype(prepare_##name(rest...)) { \
      return prepare_##name(rest...);                                                    \
    }                                                                                    \
  };
SUANZI_OPCODES(SUANZI_NAMED_FORMULA)
#undef SUANZI_NAMED_FORMULA

template <class... Opcodes>
constexpr bool is_one_of(Opcode opcode, Opcodes... list) {
  return ((opcode == list) || ...);
}

// A dtype whose step gives the same bytes, so that one instantiation serves both.
constexpr DType representative(Opcode opcode, DType dtype) {
  using enum Opcode;
  if (opcode == where && dtype != DType::boolean && dtype != DType::complex128) return unsigned_type(dtype);
  const bool ignores_sign = is_one_of(opcode, negative, add, subtract, multiply, multiply_add, equal, not_equal,
                                      bitwise_and, bitwise_or, bitwise_xor, shift_left);
  return ignores_sign && kind_of(dtype) == Kind::integer ? unsigned_type(dtype) : dtype;
}

// How many registers of lanes go through a formula together. More hide the latency of long chains, and cost code.
constexpr size_t interleaving(Opcode opcode, DType dtype) {
  using enum Opcode;
  const Family family = family_of(opcode, dtype);
  if (family == Family::complex || is_one_of(opcode, gamma, lgamma)) return 1;
  if (family == Family::division) return size_of(dtype) < 4 ? 1 : 2;
  if (family == Family::arithmetic) return kind_of(dtype) == Kind::complex ? 1 : 2;
  return opcode == scaled_elu ? 2 : 4;
}

template <Opcode kOpcode, DType kDType>
struct OpcodeFormula : Named<kOpcode> {
  static constexpr bool kHasParameters =
      HWY_NATIVE_FMA &&
      is_one_of(kOpcode, Opcode::celu, Opcode::scaled_elu, Opcode::power, Opcode::pow, Opcode::floor_divide,
                Opcode::remainder, Opcode::random_bits, Opcode::quantize, Opcode::dequantize);
  static constexpr bool kIsBrief =
      HWY_NATIVE_FMA && kind_of(kDType) == Kind::floating && family_of(kOpcode, kDType) == Family::arithmetic;

  template <class V>
  static SUANZI_FORMULA V operand(V value) {
    if constexpr (kDType == DType::boolean) {
      return at_most(value, V(1));
    } else {
      return value;
    }
  }

  template <class First, class... Rest>
  static SUANZI_FORMULA auto apply(First first, Rest... rest) {
    if constexpr (kOpcode == Opcode::where) {
      return where(convert<hwy::MakeUnsigned<LaneOf<kDType>>>(first) != 0, operand(rest)...);
    } else {
      return Named<kOpcode>::call(operand(first), operand(rest)...);
    }
  }
};

template <Opcode kOpcode, DType kDType, size_t... kRest>
constexpr Step opcode_step(std::index_sequence<kRest...> /*operands after the first*/) {
  return &Loop < OpcodeFormula<kOpcode, kDType>, block_lanes(kDType, interleaving(kOpcode, kDType)),
         result_type(kOpcode, kDType), kOpcode == Opcode::where ? DType::boolean : kDType,
         (static_cast<void>(kRest), kDType)... > ::step;
}

template <Family kFamily, Opcode kOpcode, DType kDType>
constexpr Step step_if_in_family() {
  if constexpr (accepts(kOpcode, kDType) && family_of(kOpcode, kDType) == kFamily) {
    return opcode_step<kOpcode, representative(kOpcode, kDType)>(
        std::make_index_sequence<traits_of(kOpcode).arity - 1>());
  } else {
    return nullptr;
  }
}

template <Family kFamily, size_t... kCell>
Step find_in_table(size_t cell, std::index_sequence<kCell...> /*all cells*/) {
  static constexpr Step kSteps[] = {step_if_in_family<kFamily, static_cast<Opcode>(kCell / kDTypeCount),
                                                      static_cast<DType>(kCell % kDTypeCount)>()...};
  return kSteps[cell];
}

template <Family kFamily>
Step find_in_family(Opcode opcode, DType operands) {
  return find_in_table<kFamily>(static_cast<size_t>(opcode) * kDTypeCount + static_cast<size_t>(operands),
                                std::make_index_sequence<kOpcodeCount * kDTypeCount>());
}

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
