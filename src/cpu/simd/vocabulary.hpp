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
