// The exponential and the functions built on it, over the whole range.

// x = n ln 2 + rest, with |rest| a little over ln(2) / 2 at most.
template <class V>
struct Octaves {
  V n, rest;
  V biased;  // holds the exponent field of 2^n in its low bits
};

// `rest` is off by n times the rounding error of ln 2.
template <class V>
SUANZI_FORMULA Octaves<V> rough_octaves(V x) {
  const V rounder = V(kRounder<V> + kExponentBias<V>);
  const V biased = fma(x, V(1 / kLn2), rounder), n = biased - rounder;
  return {n, fma(n, V(-kLn2), x), biased};
}

template <class V>
SUANZI_FORMULA Octaves<V> octaves(V x) {
  const Octaves<V> rough = rough_octaves(x);
  return {rough.n, fma(rough.n, -ln2_error<V>(), rough.rest), rough.biased};
}

template <class V>
SUANZI_FORMULA V expm1_near_zero(V r) {
  return fma(r * r, expm1_series(r), r);
}

template <class V>
SUANZI_FORMULA V exp_near_zero(V r) {
  return fma(fma(expm1_series(r), r, V(1)), r, V(1));
}

// For |x| < 2^20.
template <class V>
SUANZI_FORMULA Scaled<V> scaled_exp(V x) {
  const Octaves<V> split = octaves(x);
  return {exp_near_zero(split.rest), split.n};
}

// Beyond this, exp overflows or vanishes even after multiplying by its argument.
template <class V>
SUANZI_FORMULA V exp_limit() {
  return per_type<V>(120, 780);
}

// x * 2^n for the octaves of a number from -exp_limit to 0. The first factor is normal, and only the second rounds.
template <class V>
SUANZI_FORMULA V shrunk(V x, Octaves<V> split) {
  const V lifted = from_bits<V>((bits_of(split.biased) + 120) << kMantissaBits<V>);
  return x * lifted * V(0x1p-120);
}

template <class V>
SUANZI_FORMULA V exp_of_nonpositive(V x) {
  const Octaves<V> split = octaves(at_least(x, -exp_limit<V>()));
  return shrunk(exp_near_zero(split.rest), split);
}

// 1.5 ULP.
template <class V>
SUANZI_FORMULA V exp(V x) {
  const Scaled<V> e = scaled_exp(at_least(at_most(x, exp_limit<V>()), -exp_limit<V>()));
  return times_power_of_two(e.fraction, e.exponent);
}

// Below this, expm1 rounds to -1.
template <class V>
SUANZI_FORMULA V expm1_floor() {
  return per_type<V>(-18, -38);
}

// 1.5 ULP for x <= 0, except that -0 gives +0. The error of rough_octaves fades with 2^n.
template <class V>
SUANZI_FORMULA V expm1_of_nonpositive(V x) {
  const Octaves<V> split = rough_octaves(at_least(x, expm1_floor<V>()));
  const V power = from_bits<V>(bits_of(split.biased) << kMantissaBits<V>);
  return fma(power, expm1_near_zero(split.rest), power - 1);
}

// 2.5 ULP. It works at half scale, since 2^n can overflow when the result does not.
template <class V>
SUANZI_FORMULA V expm1(V x) {
  const Octaves<V> split = octaves(at_most(at_least(x, expm1_floor<V>()), per_type<V>(89, 710)));
  const V half_power = from_bits<V>((bits_of(split.biased) - 1) << kMantissaBits<V>);
  const V half = fma(half_power, expm1_near_zero(split.rest), half_power - V(0.5));
  return select(magnitude(x) < negligible<V>(), x, half + half);
}

// exp(|x|) / 2.
template <class V>
SUANZI_FORMULA V half_exp_of_magnitude(V x) {
  const Scaled<V> e = scaled_exp(at_most(magnitude(x), exp_limit<V>()));
  return times_power_of_two(e.fraction, e.exponent - 1);
}

// 2 ULP.
template <class V>
SUANZI_FORMULA V cosh(V x) {
  const V half = half_exp_of_magnitude(x);
  return half + V(0.25) / half;
}

// 2.5 ULP.
template <class V>
SUANZI_FORMULA V sinh(V x) {
  const V half = half_exp_of_magnitude(x), square = x * x;
  return copy_sign(select(square < 1, fma(x * square, sinh_series(square), x), half - V(0.25) / half), x);
}

// 3 ULP.
template <class V>
SUANZI_FORMULA V tanh(V x) {
  const V m = expm1_of_nonpositive(copy_sign(x + x, V(-1)));
  return copy_sign(m / (m + 2), x);
}

// 3 ULP.
template <class V>
SUANZI_FORMULA V sigmoid(V x) {
  const V e = exp_of_nonpositive(copy_sign(x, V(-1)));
  return select(x < 0, e, V(1)) / (e + 1);
}

// 4 ULP. The power of two is applied last, as exp(x) turns subnormal before the result does.
template <class V>
SUANZI_FORMULA V silu(V x) {
  const V downward = at_least(copy_sign(x, V(-1)), -exp_limit<V>());
  const Octaves<V> split = octaves(downward);
  const V fraction = exp_near_zero(split.rest);
  return select(x < 0, shrunk(downward * fraction, split), x) / (shrunk(fraction, split) + 1);
}
