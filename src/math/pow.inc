// Real powers, over the whole range. The logarithm and the exponential carry ten or so extra bits, which makes exact
// results, such as 10^2, come out exact.

// log(x * 2^shift) for a positive normal x, with a relative error of 2^-32 or 2^-64.
template <class V>
SUANZI_FORMULA Extended<V> extended_log_of_normal(V x, V shift) {
  const Bits<V> rounded = bits_of(x) - bits_of(V(1 - 0x1p-7));
  const auto exponent = reinterpret<SignedLane<V>>(rounded) >> kMantissaBits<V>;
  const Bits<V> entry = rounded >> (kMantissaBits<V> - 5);
  const V n = small_integer_as<V>(exponent) + shift;
  // Exact, since the inverse is short and nearly cancels.
  const V r = fma(from_bits<V>(bits_of(x) - (bits_of(exponent) << kMantissaBits<V>)), short_inverse<V>(entry), V(-1));
  const Extended<V> linear = exact_ordered_sum(fma(n, ln2_head<V>(), log_head<V>(entry)), r);
  const V half = r * V(-0.5), hi = fma(half, r, linear.hi);
  const V errors = fma(half, r, linear.hi - hi) + (linear.lo + fma(n, ln2_tail<V>(), log_tail<V>(entry)));
  return {hi, fma(r * r * r, narrow_log1p_series(r), errors)};
}

// For a positive finite x.
template <class V>
SUANZI_FORMULA Extended<V> extended_log(V x) {
  const Scaled<V> lifted = lift_subnormal(x);
  return extended_log_of_normal(lifted.fraction, lifted.exponent);
}

// exp(y * x) within 0.55 ULP, for a product of at most twice exp_limit.
template <class V>
SUANZI_FORMULA Scaled<V> scaled_exp_of_product(V y, Extended<V> x) {
  const V low = y * x.lo, rounder = V(kRounder<V> / 32);
  const V rounded = fma(fma(y, x.hi, low), V(1 / kLn2), rounder), n = rounded - rounder;
  const V r = fma(y, x.hi, n * -ln2_short<V>()) + fma(n, -ln2_past_short<V>(), low);
  const V root = root_of_two<V>(bits_of(rounded));
  const V excess = fma(root, fma(r * r, narrow_expm1_series(r), r), root_of_two_error<V>(bits_of(rounded)));
  return {root + excess, round_down(n)};
}

// Exponents for which a few exact operations are quicker, and within 1.5 ULP.
template <class V>
SUANZI_FORMULA auto is_simple_exponent(V y) {
  return magnitude(y) == V(0.5) || magnitude(y) == 1 || magnitude(y) == 2 || y == 3;
}

template <class V>
SUANZI_FORMULA V simple_power(V x, V y) {
  V result = x;
  if (any(y >= 2)) result = select(y >= 2, x * x * select(y == 3, x, V(1)), result);
  if (any(magnitude(y) < 1)) result = select(magnitude(y) < 1, square_root(x), result);
  if (any(y < 0)) result = select(y < 0, 1 / result, result);
  if (any(y == -2)) result = select(y == -2, result / x, result);
  return result;
}

template <class V>
SUANZI_OUTLINED V power_at_extremes(V x, V y) {
  const Extended<V> log_x = extended_log(x);
  const V product = y * with_special_logs(x, log_x.hi);
  const auto in_range = magnitude(product) < exp_limit<V>();
  const Scaled<V> e = scaled_exp_of_product(select(in_range, y, V(0)), log_x);
  const V outside = select(product < 0, V(0), product * infinity<V>());
  const V general = select(in_range, times_power_of_two(e.fraction, e.exponent), outside);
  return select(is_simple_exponent(y), simple_power(x, y), general);
}

// exp(y log x) for x >= 0, so NaN where that is 0 times infinity. 1.5 ULP.
template <class V>
SUANZI_FORMULA V power_of_magnitude(V x, V y) {
  const auto simple = is_simple_exponent(y);
  if (any(simple) && all(simple)) return simple_power(x, y);
  const Extended<V> log_x = extended_log_of_normal(x, V(-0.0));
  if (!all(is_positive_normal(x) && magnitude(y * log_x.hi) < exp_limit<V>()) || any(simple)) {
    return power_at_extremes(x, y);
  }
  const Scaled<V> e = scaled_exp_of_product(y, log_x);
  return times_power_of_two(e.fraction, e.exponent);
}

// (-1)^y for an integer y, else NaN. Infinity is even.
template <class V>
SUANZI_FORMULA V power_of_minus_one(V y) {
  const V half = y * V(0.5);
  return select(round_down(y) == y, select(round_down(half) == half, V(1), V(-1)), not_a_number<V>());
}

// IEEE 754's pow within 1.5 ULP, or integer_pow.
template <class V>
SUANZI_FORMULA V pow(V x, V y) {
  if constexpr (kIsFloat<V>) {
    if (any(y == 2) && all(y == 2)) return x * x;
    V result = power_of_magnitude(magnitude(x), y);
    if (any(is_nan(result))) result = select(y == 0 || x == 1 || (x == -1 && is_infinite(y)), V(1), result);
    if (!any(has_sign_bit(x))) return result;
    const V factor = power_of_minus_one(y);
    const auto unsigned_limit = is_nan(factor) && (x == 0 || is_infinite(x));
    return select(has_sign_bit(x) && !unsigned_limit, result * factor, result);
  } else {
    return integer_pow(x, y);
  }
}

// (scale * x + shift)^exponent within 1.5 ULP of the rounded base. Unlike pow, it ignores the sign of a zero base,
// and every negative base needs a finite integer exponent.
template <class V>
SUANZI_FORMULA V power(V x, V exponent, V scale, V shift) {
  const V base = fma(x, scale, shift), result = power_of_magnitude(magnitude(base), exponent);
  if (!any(base < 0)) return result;
  return select(base < 0, result * select(is_finite(exponent), power_of_minus_one(exponent), not_a_number<V>()),
                result);
}
