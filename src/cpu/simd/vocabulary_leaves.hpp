// The named leaves of the vocabulary, whose contracts are in math/formulas.inc. Include vocabulary.hpp instead.
#if defined(SUANZI_VOCABULARY_LEAVES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_VOCABULARY_LEAVES_HPP
#undef SUANZI_VOCABULARY_LEAVES_HPP
#else
#define SUANZI_VOCABULARY_LEAVES_HPP
#endif

#include "cpu/simd/vocabulary_pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

SUANZI_UNARY_LEAF(square_root, hn::Sqrt(a.raw))
SUANZI_UNARY_LEAF(magnitude, hn::Abs(a.raw))
#if HWY_TARGET == HWY_SSE2
// Emulated rounding loses the sign of zero.
SUANZI_UNARY_LEAF(round_down, hn::CopySign(hn::Floor(a.raw), a.raw))
SUANZI_UNARY_LEAF(round_up, hn::CopySign(hn::Ceil(a.raw), a.raw))
SUANZI_UNARY_LEAF(round_even, hn::CopySign(hn::Round(a.raw), a.raw))
#else
SUANZI_UNARY_LEAF(round_down, hn::Floor(a.raw))
SUANZI_UNARY_LEAF(round_up, hn::Ceil(a.raw))
SUANZI_UNARY_LEAF(round_even, hn::Round(a.raw))
#endif
SUANZI_BINARY_LEAF(copy_sign, hn::CopySign(a.raw, b.raw))
SUANZI_BINARY_LEAF(multiply_low_words, hn::MulEven(hn::BitCast(hn::FixedTag<uint32_t, 2 * N>(), a.raw),
                                                   hn::BitCast(hn::FixedTag<uint32_t, 2 * N>(), b.raw)))

#if HWY_ARCH_X86
// These instructions return their second operand unless the first is strictly beyond it.
SUANZI_BINARY_LEAF(at_least, hn::Max(b.raw, a.raw))
SUANZI_BINARY_LEAF(at_most, hn::Min(b.raw, a.raw))
#else
SUANZI_BINARY_LEAF(at_least, select(b > a, b, a))
SUANZI_BINARY_LEAF(at_most, select(b < a, b, a))
#endif

template <class T, size_t N>
SUANZI_FORMULA Mask<sizeof(T), N> is_nan(Pack<T, N> a) {
  if constexpr (Pack<T, N>::kSplit) {
    return {is_nan(a.lo), is_nan(a.hi)};
  } else {
    return {hn::RebindMask(typename Mask<sizeof(T), N>::Tag(), hn::IsNaN(a.raw))};
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
SUANZI_BINARY_LEAF(times_power_of_two, hn::MulByFloorPow2(a.raw, b.raw))
#else
// Two factors, as one cannot span the range. The last is as far from 1 as it can be, so that only it rounds.
template <class T, size_t N>
SUANZI_FORMULA Pack<T, N> times_power_of_two(Pack<T, N> x, Pack<T, N> n) {
  using V = Pack<T, N>;
  using Field = hwy::MakeUnsigned<T>;
  constexpr int kMantissa = hwy::MantissaBits<T>(), kBias = hwy::MaxExponentField<T>() / 2;
  const V to_field((uint64_t{3} << (kMantissa - 1)) + kBias);  // Adding it leaves an exponent field in the low bits.
  const V last = at_most(at_least(n, V(1 - kBias)), V(kBias));
  return x * reinterpret<T>(reinterpret<Field>(n - last + to_field) << kMantissa) *
         reinterpret<T>(reinterpret<Field>(last + to_field) << kMantissa);
}
#endif

template <class To, class T, size_t N>
SUANZI_FORMULA Pack<To, N> convert(Pack<T, N> a) {
  using Result = Pack<To, N>;
  constexpr bool kFromFloat = hwy::IsFloat<T>(), kToFloat = hwy::IsFloat<To>();
  if constexpr (std::same_as<To, T>) {
    return a;
  } else if constexpr (kFromFloat != kToFloat && (sizeof(T) < 4 || sizeof(To) < 4)) {
    return convert<To>(convert<int32_t>(a));
  } else if constexpr (!kFromFloat && !kToFloat && sizeof(To) < sizeof(T) && N * sizeof(T) == 2 * HWY_MAX_BYTES) {
    using Unsigned = hwy::MakeUnsigned<T>;
    using Narrow = Pack<hwy::MakeNarrow<Unsigned>, N>;
    const auto bits = reinterpret<Unsigned>(a);
    return convert<To>(Narrow(hn::OrderedTruncate2To(typename Narrow::Tag(), bits.lo.raw, bits.hi.raw)));
  } else if constexpr (Result::kSplit || Pack<T, N>::kSplit) {
    return join(convert<To>(lower_half(a)), convert<To>(upper_half(a)));
  } else if constexpr (!kFromFloat && !kToFloat) {
    if constexpr (sizeof(To) == sizeof(T)) {
      return reinterpret<To>(a);
    } else if constexpr (sizeof(To) > sizeof(T)) {
      using Wide = Pack<hwy::If<hwy::IsSigned<T>(), hwy::MakeSigned<To>, hwy::MakeUnsigned<To>>, N>;
      return reinterpret<To>(Wide(hn::PromoteTo(typename Wide::Tag(), a.raw)));
    } else {
      using Narrow = Pack<hwy::MakeUnsigned<To>, N>;
      return reinterpret<To>(Narrow(hn::TruncateTo(typename Narrow::Tag(), reinterpret<hwy::MakeUnsigned<T>>(a).raw)));
    }
  } else if constexpr (sizeof(To) > sizeof(T)) {
    return Result(hn::PromoteTo(typename Result::Tag(), a.raw));
  } else if constexpr (sizeof(To) < sizeof(T) && kToFloat) {
    return Result(hn::DemoteTo(typename Result::Tag(), a.raw));
  } else if constexpr (sizeof(To) < sizeof(T)) {
    return Result(hn::DemoteInRangeTo(typename Result::Tag(), a.raw));
  } else if constexpr (kToFloat) {
    return Result(hn::ConvertTo(typename Result::Tag(), a.raw));
  } else {
    return Result(hn::ConvertInRangeTo(typename Result::Tag(), a.raw));
  }
}

template <size_t N>
SUANZI_FORMULA Pack<uint16_t, N> float16_bits(Pack<float, N> a) {
  if constexpr (Pack<float, N>::kSplit) {
    return join(float16_bits(a.lo), float16_bits(a.hi));
  } else {
    const auto halves = hn::DemoteTo(hn::FixedTag<hwy::float16_t, N>(), a.raw);
    return Pack<uint16_t, N>(hn::BitCast(hn::FixedTag<uint16_t, N>(), halves));
  }
}

template <size_t N>
SUANZI_FORMULA Pack<float, N> float16_value(Pack<uint16_t, N> bits) {
  if constexpr (Pack<float, N>::kSplit) {
    return {float16_value(lower_half(bits)), float16_value(upper_half(bits))};
  } else {
    const auto halves = hn::BitCast(hn::FixedTag<hwy::float16_t, N>(), bits.raw);
    const Pack<float, N> value(hn::PromoteTo(hn::FixedTag<float, N>(), halves));
#if HWY_ARCH_X86 && HWY_TARGET > HWY_AVX2
    // Highway's emulation reads infinity and NaN as large finite numbers.
    const auto special = reinterpret<float>(reinterpret<uint32_t>(value) | 0x7f800000);
    return select(magnitude(value) > 65504, special, value);
#else
    return value;
#endif
  }
}

template <class T, class Index, size_t N>
SUANZI_FORMULA Pack<T, N> lookup(const T (&table)[32], Pack<Index, N> index) {
  using V = Pack<T, N>;
  if constexpr (V::kSplit) {
    return {lookup(table, index.lo), lookup(table, index.hi)};
  } else if constexpr (N == 8) {
    // With AVX-512, shuffles within registers beat a gather. The instruction ignores an index's higher bits.
    const typename V::Tag tag;
    const decltype(hn::IndicesFromVec(tag, index.raw)) within{index.raw.raw};
    const V first(hn::TwoTablesLookupLanes(tag, hn::Load(tag, table), hn::Load(tag, table + 8), within));
    const V second(hn::TwoTablesLookupLanes(tag, hn::Load(tag, table + 16), hn::Load(tag, table + 24), within));
    return select((index & 16) == 0, first, second);
  } else {
    return V(hn::GatherIndex(typename V::Tag(), table, reinterpret<hwy::MakeSigned<T>>(index & 31).raw));
  }
}

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
