// The fused multiply-add leaf, emulated exactly where the processor has none. Include vocabulary.hpp instead.
#if defined(SUANZI_VOCABULARY_FMA_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_VOCABULARY_FMA_HPP
#undef SUANZI_VOCABULARY_FMA_HPP
#else
#define SUANZI_VOCABULARY_FMA_HPP
#endif

#include "cpu/simd/vocabulary_leaves.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

#if !HWY_NATIVE_FMA
// Boldo and Melquiond's method: a sum that is rounded to odd can be rounded again without harm.
// exact_sum is that of math/numbers.inc.
namespace emulation {

template <class V>
SUANZI_FORMULA V sum_rounded_to_odd(V a, V b) {
  const auto [sum, error] = exact_sum(a, b);
  const auto bits = reinterpret<uint64_t>(sum);
  const auto towards_zero = bits - ((bits ^ reinterpret<uint64_t>(error)) >> 63);
  return select(magnitude(error) > 0, reinterpret<double>(towards_zero | 1), sum);
}

template <class V>
SUANZI_FORMULA V leading_half(V a) {
  const V spread = a * V(0x1p27 + 1);
  return spread - (spread - a);
}

template <size_t N>
SUANZI_OUTLINED Pack<float, N> fused(Pack<float, N> a, Pack<float, N> b, Pack<float, N> c) {
  return convert<float>(sum_rounded_to_odd(convert<double>(a) * convert<double>(b), convert<double>(c)));
}

template <size_t N>
SUANZI_OUTLINED Pack<double, N> fused(Pack<double, N> a, Pack<double, N> b, Pack<double, N> c) {
  using V = Pack<double, N>;
  const V product = a * b;
  const auto [sum, sum_error] = exact_sum(product, c);
  const V a_hi = leading_half(a), a_lo = a - a_hi, b_hi = leading_half(b), b_lo = b - b_hi;
  const V product_error = (a_hi * b_hi - product) + a_hi * b_lo + a_lo * b_hi + a_lo * b_lo;
  const V result = sum + sum_rounded_to_odd(sum_error, product_error);
  const auto trivial = a == 0 || b == 0;
  const auto in_range = magnitude(product) > V(0x1p-900) && magnitude(result) < V(0x1p1023);
  if (all(trivial || in_range)) return select(trivial, sum, result);

  double lanes[3][N];
  hn::StoreU(a.raw, typename V::Tag(), lanes[0]);
  hn::StoreU(b.raw, typename V::Tag(), lanes[1]);
  hn::StoreU(c.raw, typename V::Tag(), lanes[2]);
  for (size_t i = 0; i < N; ++i) lanes[0][i] = __builtin_fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return V(hn::LoadU(typename V::Tag(), lanes[0]));
}

}  // namespace emulation
#endif

template <class T, size_t N>
SUANZI_FORMULA Pack<T, N> fma(Pack<T, N> a, Pack<T, N> b, Pack<T, N> c) {
  if constexpr (Pack<T, N>::kSplit) {
    return {fma(a.lo, b.lo, c.lo), fma(a.hi, b.hi, c.hi)};
  } else {
#if HWY_NATIVE_FMA
    return Pack<T, N>(hn::MulAdd(a.raw, b.raw, c.raw));
#else
    return emulation::fused(a, b, c);
#endif
  }
}

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
