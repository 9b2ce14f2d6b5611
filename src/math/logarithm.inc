// Logarithms, over the whole range.

// The power of two n that brings a positive normal x into [sqrt(1/2), sqrt(2)), and x / 2^n.
template <class V>
SUANZI_FORMULA Scaled<V> centre_on_one(V x) {
  const auto exponent = reinterpret<SignedLane<V>>(bits_of(x) - bits_of(V(0.70710678118654752))) >> kMantissaBits<V>;
  return {from_bits<V>(bits_of(x) - (bits_of(exponent) << kMantissaBits<V>)), small_integer_as<V>(exponent)};
}

// n ln 2 + log(1 + f), for 1 + f in [sqrt(1/2), sqrt(2)].
template <class V>
SUANZI_FORMULA V log_of_parts(V n, V f) {
  if constexpr (kIsSingle<V>) {
    return fma(n, V(kLn2), fma(f * f, log1p_series(f), f));
  } else {
    // log(1 + f) = 2 atanh(s), and 2s = f - sf.
    const V s = f / (f + 2), square = s * s;
    return fma(n, V(kLn2), fma(s, fma(square, atanh_series(square), -f), f));
  }
}

template <class V>
SUANZI_FORMULA auto is_positive_normal(V x) {
  return bits_of(x) - bits_of(smallest_normal<V>()) < bits_of(infinity<V>()) - bits_of(smallest_normal<V>());
}

// x = fraction * 2^exponent, where the fraction is x itself unless that is subnormal.
template <class V>
SUANZI_FORMULA Scaled<V> lift_subnormal(V x) {
  const auto subnormal = x < smallest_normal<V>();
  return {select(subnormal, x * V(0x1p60), x), select(subnormal, V(-60), V(0))};
}

// `result` where x is positive and finite, and the logarithm of x elsewhere.
template <class V>
SUANZI_FORMULA V with_special_logs(V x, V result) {
  const V outside = select(x == 0, -infinity<V>(), not_a_number<V>());
  return select(x > 0, select(x < infinity<V>(), result, x), outside);
}

// 2 ULP.
template <class V>
SUANZI_FORMULA V log(V x) {
  if (all(is_positive_normal(x))) {
    const Scaled<V> parts = centre_on_one(x);
    return log_of_parts(parts.exponent, parts.fraction - 1);
  }
  const Scaled<V> lifted = lift_subnormal(x), parts = centre_on_one(lifted.fraction);
  return with_special_logs(x, log_of_parts(parts.exponent + lifted.exponent, parts.fraction - 1));
}

// For a finite x > -1, except that -0 gives +0. The rounded 1 + x only chooses the power of two.
template <class V>
SUANZI_FORMULA V log1p_in_domain(V x) {
  const V n = centre_on_one(x + 1).exponent;
  return log_of_parts(n, times_power_of_two(x, -n) + (times_power_of_two(V(1), -n) - 1));
}

// 2.5 ULP.
template <class V>
SUANZI_FORMULA V log1p(V x) {
  const V result = copy_sign(log1p_in_domain(x), x);
  if (all(is_positive_normal(x + 1))) return result;
  return with_special_logs(x + 1, result);
}

// 3 ULP.
template <class V>
SUANZI_FORMULA V softplus(V x) {
  const V e = exp_of_nonpositive(copy_sign(x, V(-1)));
  const auto upper = e > V(0.41421356);
  return at_least(x, V(0)) + log_of_parts(select(upper, V(1), V(0)), select(upper, fma(e, V(0.5), V(-0.5)), e));
}
