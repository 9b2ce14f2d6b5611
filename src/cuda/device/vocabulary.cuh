// The formulas, on plain scalars. math/formulas.inc defines each of these leaves.
#pragma once

#include "cuda/device/intrinsics.cuh"

#define SUANZI_FORMULA __forceinline__
#define SUANZI_OUTLINED __noinline__
// Not constant memory, which serves a warp's different addresses one at a time.
#define SUANZI_TABLE alignas(128) __device__ const

namespace formula {

template <class V>
using Element = V;
template <class T, class V>
using Like = T;

template <class V>
SUANZI_FORMULA V select(bool mask, V a, V b) {
  return mask ? a : b;
}

SUANZI_FORMULA bool any(bool mask) { return mask; }
SUANZI_FORMULA bool all(bool mask) { return mask; }

template <class V>
SUANZI_FORMULA V at_least(V x, V limit) {
  return limit > x ? limit : x;
}

template <class V>
SUANZI_FORMULA V at_most(V x, V limit) {
  return limit < x ? limit : x;
}

#define SUANZI_FLOAT_LEAVES(V, suffix)                                      \
  SUANZI_FORMULA V fma(V a, V b, V c) { return ::fma##suffix(a, b, c); }    \
  SUANZI_FORMULA V square_root(V x) { return ::sqrt##suffix(x); }           \
  SUANZI_FORMULA V magnitude(V x) { return ::fabs##suffix(x); }             \
  SUANZI_FORMULA V copy_sign(V x, V s) { return ::copysign##suffix(x, s); } \
  SUANZI_FORMULA V round_down(V x) { return ::floor##suffix(x); }           \
  SUANZI_FORMULA V round_up(V x) { return ::ceil##suffix(x); }              \
  SUANZI_FORMULA V round_even(V x) { return ::rint##suffix(x); }            \
  SUANZI_FORMULA bool is_nan(V x) { return x != x; }
SUANZI_FLOAT_LEAVES(float, f)
SUANZI_FLOAT_LEAVES(double, )
#undef SUANZI_FLOAT_LEAVES

template <class T, class V>
SUANZI_FORMULA T convert(V x) {
  return static_cast<T>(x);
}

template <class T, class V>
SUANZI_FORMULA T reinterpret(V x) {
  static_assert(sizeof(T) == sizeof(V));
  T result;
  memcpy(&result, &x, sizeof(T));
  return result;
}

// Two factors, as one cannot span the range. The last is as far from 1 as it can be, so that only it rounds.
template <class Bits, int kMantissa, int kBias, class V>
SUANZI_FORMULA V times_two_factors(V x, V n) {
  const V to_field = (Bits{3} << (kMantissa - 1)) + kBias;  // Adding it leaves an exponent field in the low bits.
  const V last = at_most(at_least(n, V(1 - kBias)), V(kBias));
  return x * reinterpret<V>(reinterpret<Bits>(n - last + to_field) << kMantissa) *
         reinterpret<V>(reinterpret<Bits>(last + to_field) << kMantissa);
}

SUANZI_FORMULA float times_power_of_two(float x, float n) { return times_two_factors<uint32_t, 23, 127>(x, n); }
SUANZI_FORMULA double times_power_of_two(double x, double n) { return times_two_factors<uint64_t, 52, 1023>(x, n); }

SUANZI_FORMULA uint64_t multiply_low_words(uint64_t a, uint64_t b) {
  return uint64_t{static_cast<uint32_t>(a)} * static_cast<uint32_t>(b);
}

template <class T, class Bits>
SUANZI_FORMULA T lookup(const T* table, Bits index) {
  return table[static_cast<uint32_t>(index) % 32];
}

SUANZI_FORMULA uint16_t float16_bits(float x) { return round_to_half(x); }
SUANZI_FORMULA float float16_value(uint16_t bits) { return widen_half(bits); }

#include "math/formulas.inc"

}  // namespace formula
