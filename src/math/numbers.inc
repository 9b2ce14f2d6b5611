// Facts about number types, and small tools that many formulas share.

template <class V>
struct Complex {
  V re, im;
};

// The unevaluated sum hi + lo, for about twice the precision of V.
template <class V>
struct Extended {
  V hi, lo;
};

// The value fraction * 2^exponent, which may be out of V's range.
template <class V>
struct Scaled {
  V fraction, exponent;
};

template <bool kFirst, class First, class Second>
struct Either {
  using Type = First;
};
template <class First, class Second>
struct Either<false, First, Second> {
  using Type = Second;
};

template <int kBytes, class T1, class T2, class T4, class T8>
using OfSize = typename Either<(kBytes <= 2), typename Either<kBytes == 1, T1, T2>::Type,
                               typename Either<kBytes == 4, T4, T8>::Type>::Type;
template <class V>
using UnsignedLane = OfSize<sizeof(Element<V>), uint8_t, uint16_t, uint32_t, uint64_t>;
template <class V>
using SignedLane = OfSize<sizeof(Element<V>), int8_t, int16_t, int32_t, int64_t>;
template <class V>
using Bits = Like<UnsignedLane<V>, V>;

template <class V>
constexpr int kLaneBits = 8 * sizeof(Element<V>);
template <class V>
constexpr bool kIsFloat = static_cast<Element<V>>(0.5) != 0;
template <class V>
constexpr bool kIsSigned = static_cast<Element<V>>(-1) < static_cast<Element<V>>(1);
template <class V>
constexpr bool kIsSingle = kLaneBits<V> == 32;
template <class V>
constexpr int kMantissaBits = kIsSingle<V> ? 23 : 52;
template <class V>
constexpr int kExponentBias = kIsSingle<V> ? 127 : 1023;

constexpr double kPi = 0x1.921fb54442d18p+1;
constexpr double kLn2 = 0x1.62e42fefa39efp-1;

template <class V>
SUANZI_FORMULA Bits<V> bits_of(V x) {
  return reinterpret<UnsignedLane<V>>(x);
}

template <class V>
SUANZI_FORMULA V from_bits(Bits<V> bits) {
  return reinterpret<Element<V>>(bits);
}

// One constant for float and another for double.
template <class V>
SUANZI_FORMULA V per_type(double for_float, double for_double) {
  return V(kIsSingle<V> ? for_float : for_double);
}

template <class V>
SUANZI_FORMULA V infinity() {
  return from_bits<V>(Bits<V>(kIsSingle<V> ? 0x7f800000 : 0x7ff0000000000000));
}

template <class V>
SUANZI_FORMULA V not_a_number() {
  return from_bits<V>(Bits<V>(kIsSingle<V> ? 0x7fc00000 : 0x7ff8000000000000));
}

template <class V>
SUANZI_FORMULA V smallest_normal() {
  return per_type<V>(0x1p-126, 0x1p-1022);
}

// Below this, a term of second order cannot change a result of first order.
template <class V>
SUANZI_FORMULA V negligible() {
  return per_type<V>(0x1p-25, 0x1p-54);
}

// Adding this rounds a much smaller number to an integer, and leaves that integer in the sum's low bits.
template <class V>
constexpr double kRounder = kIsSingle<V> ? 0x1.8p23 : 0x1.8p52;

template <class V>
SUANZI_FORMULA auto is_finite(V x) {
  return magnitude(x) < infinity<V>();
}

template <class V>
SUANZI_FORMULA auto is_infinite(V x) {
  return magnitude(x) == infinity<V>();
}

// True for -0 too.
template <class V>
SUANZI_FORMULA auto has_sign_bit(V x) {
  return reinterpret<SignedLane<V>>(x) < 0;
}

// x, negated where the top bit of `sign` is set.
template <class V>
SUANZI_FORMULA V flip_sign(V x, Bits<V> sign) {
  return from_bits<V>(bits_of(x) ^ (sign & Bits<V>(uint64_t{1} << (kLaneBits<V> - 1))));
}

// floor(log2 |x|) for a finite x, subnormals included. Zero gives one less than any other number.
template <class V>
SUANZI_FORMULA V exponent_of(V x) {
  const auto subnormal = magnitude(x) < smallest_normal<V>();
  const V normal = magnitude(select(subnormal, x * per_type<V>(0x1p23, 0x1p52), x));
  const V field = from_bits<V>((bits_of(normal) >> kMantissaBits<V>) | bits_of(V(kRounder<V>)));
  const V offset = V(kRounder<V> + kExponentBias<V>);
  return field - select(subnormal, offset + kMantissaBits<V>, offset);
}

// |x| with its fraction in [1, 2). Zero, infinity and NaN give an exponent that is not finite.
template <class V>
SUANZI_FORMULA Scaled<V> binary_form(V x) {
  const V normal = select(magnitude(x) < smallest_normal<V>(), x * per_type<V>(0x1p23, 0x1p52), x);
  const Bits<V> mantissa = bits_of(normal) & Bits<V>((uint64_t{1} << kMantissaBits<V>)-1);
  return {from_bits<V>(mantissa | bits_of(V(1))), select(is_finite(x) && x != 0, exponent_of(x), infinity<V>())};
}

// x * 2^n for any integer n, or an infinite one.
template <class V>
SUANZI_FORMULA V times_any_power_of_two(V x, V n) {
  const V limit = V(2 * kExponentBias<V> - 2);
  const V last = at_most(at_least(n, -limit), limit);
  return times_power_of_two(times_power_of_two(x, at_most(at_least(n - last, -limit), limit)), last);
}

// c0 + x * (c1 + x * (...)).
template <class V, class... Rest>
SUANZI_FORMULA V horner([[maybe_unused]] V x, double c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return V(c0);
  } else {
    return fma(horner(x, rest...), x, V(c0));
  }
}

// Requires |large| >= |small|, or large == 0.
template <class V>
SUANZI_FORMULA Extended<V> exact_ordered_sum(V large, V small) {
  const V sum = large + small;
  return {sum, (large - sum) + small};
}

template <class V>
SUANZI_FORMULA Extended<V> exact_sum(V a, V b) {
  const V sum = a + b, from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <class V>
SUANZI_FORMULA Extended<V> exact_product(V a, V b) {
  const V product = a * b;
  return {product, fma(a, b, -product)};
}

template <class V>
SUANZI_FORMULA Extended<V> extended_sum(Extended<V> a, Extended<V> b) {
  const Extended<V> sum = exact_sum(a.hi, b.hi);
  return exact_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

template <class V>
SUANZI_FORMULA Extended<V> extended_product(Extended<V> a, Extended<V> b) {
  const Extended<V> product = exact_product(a.hi, b.hi);
  return {product.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, product.lo))};
}

template <class V>
SUANZI_FORMULA Extended<V> extended_product(Extended<V> a, V b) {
  const Extended<V> product = exact_product(a.hi, b);
  return {product.hi, fma(a.lo, b, product.lo)};
}

// Signed lanes of V's width, far from overflow, as floats. Only the newest processors convert 64-bit ones quickly.
template <class V, class Integer>
SUANZI_FORMULA V small_integer_as(Integer n) {
  if constexpr (kIsSingle<V>) {
    return convert<float>(n);
  } else {
    return from_bits<V>(bits_of(n) + bits_of(V(kRounder<V>))) - V(kRounder<V>);
  }
}
