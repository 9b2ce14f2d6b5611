// The CPU's vocabulary for the formulas of src/math, with the basic arithmetic formulas, loads and stores.
// Include it after <hwy/foreach_target.h>. For example, in namespace suanzi::cpu::HWY_NAMESPACE:
//   using V = formula::Complex<formula::Register<float>>;
//   formula::store(formula::add(formula::load<V>(a), formula::load<V>(b)), out);
#if defined(SUANZI_VOCABULARY_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_VOCABULARY_HPP
#undef SUANZI_VOCABULARY_HPP
#else
#define SUANZI_VOCABULARY_HPP
#endif

#include "cpu/simd/vocabulary_fma.hpp"
#include "cpu/simd/vocabulary_leaves.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

// clang-format off
#include "math/numbers.inc"
#include "math/arithmetic.inc"
#include "math/complex_arithmetic.inc"
// clang-format on

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// AVX-512 has an instruction for each part of this formula.
template <class T, size_t N>
  requires(N * sizeof(T) >= 64)
SUANZI_FORMULA Scaled<Pack<T, N>> binary_form(Pack<T, N> x) {
  using V = Pack<T, N>;
  if constexpr (V::kSplit) {
    const auto lower = binary_form(x.lo), upper = binary_form(x.hi);
    return {{lower.fraction, upper.fraction}, {lower.exponent, upper.exponent}};
  } else {
    auto fraction = x.raw;
    if constexpr (kIsSingle<V>) {
      fraction.raw = _mm512_maskz_getmant_ps(0xffff, fraction.raw, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
    } else {
      fraction.raw = _mm512_maskz_getmant_pd(0xff, fraction.raw, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
    }
    return {V(fraction), V(hn::GetExponent(x.raw))};
  }
}
#endif

template <class V>
concept ComplexPack = requires(V value) { value.re; };

// A pack's or a complex pack's worth of dense elements, at any alignment. Complex ones are interleaved in memory.
template <class V>
SUANZI_FORMULA V load(const void* from) {
  if constexpr (ComplexPack<V>) {
    using Part = decltype(V::re);
    const auto* parts = static_cast<const Element<Part>*>(from);
    if constexpr (Part::kSplit) {
      using Half = Complex<typename Part::Half>;
      const Half lower = load<Half>(parts), upper = load<Half>(parts + Part::kLanes);
      return {{lower.re, upper.re}, {lower.im, upper.im}};
    } else {
      const typename Part::Tag tag;
      const auto lower = hn::LoadU(tag, parts), upper = hn::LoadU(tag, parts + Part::kLanes);
      return {Part(hn::ConcatEven(tag, upper, lower)), Part(hn::ConcatOdd(tag, upper, lower))};
    }
  } else {
    const auto* lanes = static_cast<const Element<V>*>(from);
    if constexpr (V::kSplit) {
      return {load<typename V::Half>(lanes), load<typename V::Half>(lanes + V::kLanes / 2)};
    } else {
      return V(hn::LoadU(typename V::Tag(), lanes));
    }
  }
}

template <class T, size_t N>
SUANZI_FORMULA void store(Pack<T, N> value, void* to) {
  if constexpr (Pack<T, N>::kSplit) {
    store(value.lo, to);
    store(value.hi, static_cast<T*>(to) + N / 2);
  } else {
    hn::StoreU(value.raw, typename Pack<T, N>::Tag(), static_cast<T*>(to));
  }
}

template <class T, size_t N>
SUANZI_FORMULA void store(Complex<Pack<T, N>> value, void* to) {
  T* parts = static_cast<T*>(to);
  if constexpr (Pack<T, N>::kSplit) {
    store(complex(value.re.lo, value.im.lo), parts);
    store(complex(value.re.hi, value.im.hi), parts + N);
  } else {
    const typename Pack<T, N>::Tag tag;
    hn::StoreU(hn::InterleaveWholeLower(tag, value.re.raw, value.im.raw), tag, parts);
    hn::StoreU(hn::InterleaveWholeUpper(tag, value.re.raw, value.im.raw), tag, parts + N);
  }
}

// One element in every lane.
template <class V>
SUANZI_FORMULA V load_uniform(const void* from) {
  if constexpr (ComplexPack<V>) {
    using Part = decltype(V::re);
    return {load_uniform<Part>(from), load_uniform<Part>(static_cast<const Element<Part>*>(from) + 1)};
  } else {
    Element<V> lane;
    __builtin_memcpy(&lane, from, sizeof(lane));
    return V(lane);
  }
}

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
