// Packs of SIMD lanes, their masks and their operators. Include vocabulary.hpp instead.
#if defined(SUANZI_VOCABULARY_PACK_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_VOCABULARY_PACK_HPP
#undef SUANZI_VOCABULARY_PACK_HPP
#else
#define SUANZI_VOCABULARY_PACK_HPP
#endif

#include <hwy/highway.h>

#include <concepts>
#include <cstddef>
#include <cstdint>

#define SUANZI_FORMULA HWY_INLINE
// A call in a loop, however rare, makes GCC keep that loop's packs in memory. Only the baseline target accepts that.
#undef SUANZI_OUTLINED
#if HWY_NATIVE_FMA
#define SUANZI_OUTLINED HWY_INLINE
#else
#define SUANZI_OUTLINED HWY_NOINLINE
#endif
#define SUANZI_TABLE alignas(64) inline constexpr

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

namespace hn = hwy::HWY_NAMESPACE;

// N lanes of T. A pack wider than a register is split into halves. That lets lanes change width, and interleaves
// independent chains of instructions.
template <class T, size_t N>
struct Pack {
  using Lane = T;
  using Tag = hn::FixedTag<T, N>;
  static constexpr size_t kLanes = N;
  static constexpr bool kSplit = false;

  mutable hn::Vec<Tag> raw;  // GCC 12 keeps a const struct in memory unless it has a mutable member.

  Pack() = default;
  SUANZI_FORMULA explicit Pack(hn::Vec<Tag> vector) : raw(vector) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  SUANZI_FORMULA explicit Pack(Number number) : raw(hn::Set(Tag(), static_cast<T>(number))) {}
};

template <class T, size_t N>
  requires(N * sizeof(T) > HWY_MAX_BYTES)
struct Pack<T, N> {
  using Lane = T;
  using Half = Pack<T, N / 2>;
  static constexpr size_t kLanes = N;
  static constexpr bool kSplit = true;

  Half lo, hi;

  Pack() = default;
  SUANZI_FORMULA Pack(Half lower, Half upper) : lo(lower), hi(upper) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  SUANZI_FORMULA explicit Pack(Number number) : lo(number), hi(lo) {}
};

// A truth value for each of N lanes of `kWidth` bytes.
template <size_t kWidth, size_t N>
struct Mask {
  using Tag = hn::FixedTag<hwy::UnsignedFromSize<kWidth>, N>;
  static constexpr bool kSplit = false;
  mutable hn::Mask<Tag> raw;
};

template <size_t kWidth, size_t N>
  requires(N* kWidth > HWY_MAX_BYTES)
struct Mask<kWidth, N> {
  static constexpr bool kSplit = true;
  Mask<kWidth, N / 2> lo, hi;
};

template <class V>
using Element = typename V::Lane;
template <class T, class V>
using Like = Pack<T, V::kLanes>;
template <class V>
using MaskOf = Mask<sizeof(Element<V>), V::kLanes>;
// The pack that fills one register.
template <class T>
using Register = Pack<T, HWY_MAX_BYTES / sizeof(T)>;

// These define a function of packs from an expression in one register's a.raw and b.raw.
#define SUANZI_UNARY_LEAF(name, ...)             \
  template <class T, size_t N>                   \
  SUANZI_FORMULA Pack<T, N> name(Pack<T, N> a) { \
    if constexpr (Pack<T, N>::kSplit) {          \
      return {name(a.lo), name(a.hi)};           \
    } else {                                     \
      return Pack<T, N>(__VA_ARGS__);            \
    }                                            \
  }

#define SUANZI_BINARY_LEAF(name, ...)                          \
  template <class T, size_t N>                                 \
  SUANZI_FORMULA Pack<T, N> name(Pack<T, N> a, Pack<T, N> b) { \
    if constexpr (Pack<T, N>::kSplit) {                        \
      return {name(a.lo, b.lo), name(a.hi, b.hi)};             \
    } else {                                                   \
      return Pack<T, N>(__VA_ARGS__);                          \
    }                                                          \
  }

// Only int literals mix with packs: on a GPU, a bare 0.5 would turn float arithmetic into double.
#define SUANZI_WITH_LITERALS(name)                        \
  template <class T, size_t N, std::same_as<int> Literal> \
  SUANZI_FORMULA auto name(Pack<T, N> a, Literal b) {     \
    return name(a, Pack<T, N>(b));                        \
  }                                                       \
  template <class T, size_t N, std::same_as<int> Literal> \
  SUANZI_FORMULA auto name(Literal a, Pack<T, N> b) {     \
    return name(Pack<T, N>(a), b);                        \
  }

#define SUANZI_OPERATOR(name, ...)      \
  SUANZI_BINARY_LEAF(name, __VA_ARGS__) \
  SUANZI_WITH_LITERALS(name)

#define SUANZI_COMPARISON(name, ...)                                            \
  template <class T, size_t N>                                                  \
  SUANZI_FORMULA Mask<sizeof(T), N> name(Pack<T, N> a, Pack<T, N> b) {          \
    if constexpr (Pack<T, N>::kSplit) {                                         \
      return {name(a.lo, b.lo), name(a.hi, b.hi)};                              \
    } else {                                                                    \
      return {hn::RebindMask(typename Mask<sizeof(T), N>::Tag(), __VA_ARGS__)}; \
    }                                                                           \
  }                                                                             \
  SUANZI_WITH_LITERALS(name)

// Before AVX-512, x86 has no shift by lanes narrower than 32 bits. There, each bit of the counts is a step.
template <bool kLeft, int kBit = 0, class V>
SUANZI_FORMULA V shift_lanes(V x, V counts) {
  using D = hn::DFromV<V>;
  constexpr int kWidth = 8 * sizeof(hn::TFromD<D>);
  if constexpr (!HWY_ARCH_X86 || kWidth > 16 || (kWidth == 16 && HWY_TARGET <= HWY_AVX3)) {
    return kLeft ? hn::Shl(x, counts) : hn::Shr(x, counts);
  } else if constexpr (1 << kBit == kWidth) {
    return x;
  } else {
    const V shifted = kLeft ? hn::ShiftLeft<1 << kBit>(x) : hn::ShiftRight<1 << kBit>(x);
    return shift_lanes<kLeft, kBit + 1>(hn::IfThenElse(hn::TestBit(counts, hn::Set(D(), 1 << kBit)), shifted, x),
                                        counts);
  }
}

// x86 multiplies no bytes. The even and the odd ones apart take fewer shuffles than Highway's way.
template <class V>
SUANZI_FORMULA V multiply_lanes(V a, V b) {
  using D = hn::DFromV<V>;
  if constexpr (HWY_ARCH_X86 && sizeof(hn::TFromD<D>) == 1 && hn::MaxLanes(D()) > 1) {
    const hn::Repartition<uint16_t, D> pairs;
    const auto x = hn::BitCast(pairs, a), y = hn::BitCast(pairs, b), low = hn::Set(pairs, 0xff);
    return hn::BitCast(D(), hn::OrAnd(hn::Mul(hn::AndNot(low, x), hn::ShiftRight<8>(y)), hn::Mul(x, y), low));
  } else {
    return hn::Mul(a, b);
  }
}

#define SUANZI_SHIFT(name, by_lanes, by_int)                \
  SUANZI_BINARY_LEAF(name, by_lanes(a.raw, b.raw))          \
  template <class T, size_t N>                              \
  SUANZI_FORMULA Pack<T, N> name(Pack<T, N> a, int count) { \
    if constexpr (Pack<T, N>::kSplit) {                     \
      return {name(a.lo, count), name(a.hi, count)};        \
    } else {                                                \
      return Pack<T, N>(by_int(a.raw, count));              \
    }                                                       \
  }

#define SUANZI_CONNECTIVE(name, combine)                                      \
  template <size_t kWidth, size_t N>                                          \
  SUANZI_FORMULA Mask<kWidth, N> name(Mask<kWidth, N> a, Mask<kWidth, N> b) { \
    if constexpr (Mask<kWidth, N>::kSplit) {                                  \
      return {name(a.lo, b.lo), name(a.hi, b.hi)};                            \
    } else {                                                                  \
      return {combine(a.raw, b.raw)};                                         \
    }                                                                         \
  }

#if HWY_ARCH_X86
// The compiler's own negation folds into constants and fused multiply-adds, which Highway's exclusive or cannot.
SUANZI_UNARY_LEAF(operator-, std::enable_if_t<hwy::IsFloat<T>(), decltype(a.raw)>{-a.raw.raw})
#else
SUANZI_UNARY_LEAF(operator-, hn::Neg(a.raw))
#endif
SUANZI_UNARY_LEAF(operator~, hn::Not(a.raw))
SUANZI_OPERATOR(operator+, hn::Add(a.raw, b.raw))
SUANZI_OPERATOR(operator-, hn::Sub(a.raw, b.raw))
SUANZI_OPERATOR(operator*, multiply_lanes(a.raw, b.raw))
SUANZI_OPERATOR(operator/, hn::Div(a.raw, b.raw))
SUANZI_OPERATOR(operator&, hn::And(a.raw, b.raw))
SUANZI_OPERATOR(operator|, hn::Or(a.raw, b.raw))
SUANZI_OPERATOR(operator^, hn::Xor(a.raw, b.raw))
SUANZI_SHIFT(operator<<, shift_lanes<true>, hn::ShiftLeftSame)
SUANZI_SHIFT(operator>>, shift_lanes<false>, hn::ShiftRightSame)
SUANZI_COMPARISON(operator==, hn::Eq(a.raw, b.raw))
SUANZI_COMPARISON(operator!=, hn::Not(hn::Eq(a.raw, b.raw)))  // Highway's Ne is false for NaN on some targets.
SUANZI_COMPARISON(operator<, hn::Lt(a.raw, b.raw))
SUANZI_COMPARISON(operator<=, hn::Le(a.raw, b.raw))
SUANZI_COMPARISON(operator>, hn::Gt(a.raw, b.raw))
SUANZI_COMPARISON(operator>=, hn::Ge(a.raw, b.raw))
SUANZI_CONNECTIVE(operator&&, hn::And)
SUANZI_CONNECTIVE(operator||, hn::Or)

template <size_t kWidth, size_t N>
SUANZI_FORMULA Mask<kWidth, N> operator!(Mask<kWidth, N> mask) {
  if constexpr (Mask<kWidth, N>::kSplit) {
    return {!mask.lo, !mask.hi};
  } else {
    return {hn::Not(mask.raw)};
  }
}

template <size_t kWidth, size_t N>
SUANZI_FORMULA bool any(Mask<kWidth, N> mask) {
  if constexpr (Mask<kWidth, N>::kSplit) {
    return any(mask.lo || mask.hi);
  } else {
    return __builtin_expect(!hn::AllFalse(typename Mask<kWidth, N>::Tag(), mask.raw), false);
  }
}

template <size_t kWidth, size_t N>
SUANZI_FORMULA bool all(Mask<kWidth, N> mask) {
  if constexpr (Mask<kWidth, N>::kSplit) {
    return all(mask.lo && mask.hi);
  } else {
    return __builtin_expect(hn::AllTrue(typename Mask<kWidth, N>::Tag(), mask.raw), true);
  }
}

template <class T, size_t N>
SUANZI_FORMULA Pack<T, N> select(Mask<sizeof(T), N> mask, Pack<T, N> yes, Pack<T, N> no) {
  if constexpr (Pack<T, N>::kSplit) {
    return {select(mask.lo, yes.lo, no.lo), select(mask.hi, yes.hi, no.hi)};
  } else {
    return Pack<T, N>(hn::IfThenElse(hn::RebindMask(typename Pack<T, N>::Tag(), mask.raw), yes.raw, no.raw));
  }
}

template <class To, class T, size_t N>
SUANZI_FORMULA Pack<To, N> reinterpret(Pack<T, N> a) {
  static_assert(sizeof(To) == sizeof(T));
  if constexpr (Pack<T, N>::kSplit) {
    return {reinterpret<To>(a.lo), reinterpret<To>(a.hi)};
  } else {
    return Pack<To, N>(hn::BitCast(typename Pack<To, N>::Tag(), a.raw));
  }
}

template <class T, size_t N>
SUANZI_FORMULA Pack<T, N / 2> lower_half(Pack<T, N> a) {
  if constexpr (Pack<T, N>::kSplit) {
    return a.lo;
  } else {
    return Pack<T, N / 2>(hn::LowerHalf(typename Pack<T, N / 2>::Tag(), a.raw));
  }
}

template <class T, size_t N>
SUANZI_FORMULA Pack<T, N / 2> upper_half(Pack<T, N> a) {
  if constexpr (Pack<T, N>::kSplit) {
    return a.hi;
  } else {
    return Pack<T, N / 2>(hn::UpperHalf(typename Pack<T, N / 2>::Tag(), a.raw));
  }
}

template <class T, size_t N>
SUANZI_FORMULA Pack<T, 2 * N> join(Pack<T, N> lower, Pack<T, N> upper) {
  if constexpr (Pack<T, 2 * N>::kSplit) {
    return {lower, upper};
  } else {
    return Pack<T, 2 * N>(hn::Combine(typename Pack<T, 2 * N>::Tag(), upper.raw, lower.raw));
  }
}

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
