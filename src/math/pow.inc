// Real powers, over the whole range. The logarithm and the exponential carry ten or so extra bits, which makes exact
// results, such as 10^2, come out exact.

// log x in double, for a fraction in [1, 2), with a relative error of 2^-63. An exponent that is not finite leaves NaN
// in the low part.
template <class V>
SUANZI_FORMULA Extended<V> extended_log(Scaled<V> x) {
  const Bits<V> entry = bits_of(x.fraction) >> (kMantissaBits<V> - 5);
  const V n = x.exponent;
  const V r = fma(x.fraction, lookup(kShortInverse, entry), V(-1));  // Exact, as it is short and nearly cancels.
  // Both differences below are exact, as each nearly cancels.
  const V head = fma(n, V(kLn2Head), lookup(kLogHead, entry)), half = r * V(-0.5), hi = fma(half, r, head + r);
  const V errors = fma(half, r, (head - hi) + r) + fma(n, V(kLn2Tail), lookup(kLogTail, entry));
  return {hi, fma(r * r * r, narrow_log1p_series(r), errors)};
}

template <class V>
SUANZI_FORMULA V rounded_product(V y, Extended<V> x) {
  return fma(y, x.hi, y * x.lo);
}

// exp(y * x) in double, within 0.6 ULP, for a product of at most twice exp_limit.
template <class V>
SUANZI_FORMULA Scaled<V> scaled_exp_of_product(V y, Extended<V> x) {
  const V rounder = V(kRounder<V> / 32);
  const V rounded = fma(rounded_product(y, x), V(1 / kLn2), rounder), n = rounded - rounder;
  const V r = fma(y, x.hi, n * V(-kLn2Short)) + fma(n, V(-kLn2PastShort), y * x.lo);
  const V root = lookup(kRootOfTwo, bits_of(rounded));
  const V excess = fma(root, fma(r * r, narrow_expm1_series(r), r), lookup(kRootOfTwoError, bits_of(rounded)));
  return {root + excess, round_down(n)};
}

// centre_on_one of |x|. Zero, infinity and NaN give an exponent that is not finite.
template <class V>
SUANZI_FORMULA Scaled<V> centre_any_on_one(V x) {
  if (all(is_positive_normal(x))) return centre_on_one(x);
  const Scaled<V> form = binary_form(x), parts = centre_on_one(form.fraction);
  return {parts.fraction, parts.exponent + form.exponent};
}

// |x|^y, which means nothing unless its logarithm is within exp_limit.
template <class V>
struct RawPower {
  V value;
  V logarithm;  // roughly
};

// Floats get their extra bits from double, where short series are quicker than tables.
template <class V>
SUANZI_FORMULA RawPower<V> raw_power(V x, V y) {
  if constexpr (kIsSingle<V>) {
    using W = Like<double, V>;
    const Scaled<V> parts = centre_any_on_one(x);
    const W f = convert<double>(parts.fraction - 1), s = f / (f + 2), wide_y = convert<double>(y);
    const W t = fma(wide_y * s, rough_log2_series(s * s), wide_y * convert<double>(parts.exponent));
    const W rounded = t + W(kRounder<W>), rest = t - (rounded - W(kRounder<W>));
    const Bits<W> bits = bits_of(fma(rest, rough_exp2_series(rest), W(1))) + (bits_of(rounded) << kMantissaBits<W>);
    return {convert<float>(from_bits<W>(bits)), convert<float>(t) * V(kLn2)};
  } else {
    const Extended<V> log_x = extended_log(binary_form(x));
    const Scaled<V> e = scaled_exp_of_product(y, log_x);
    return {times_power_of_two(e.fraction, e.exponent), rounded_product(y, log_x)};
  }
}

// (-1)^y for an integer y, else NaN. Infinity is even.
template <class V>
SUANZI_FORMULA V power_of_minus_one(V y) {
  const V half = y * V(0.5);
  return select(round_down(y) == y, select(round_down(half) == half, V(1), V(-1)), not_a_number<V>());
}

// Exponents for which a few exact operations are quicker, and within 1.5 ULP.
template <class V>
SUANZI_FORMULA auto is_simple_exponent(V y) {
  return magnitude(y) == V(0.5) || magnitude(y) == 1 || magnitude(y) == 2 || y == 3;
}

// x^(halves / 2), for a simple exponent. The roots need x >= +0.
template <class V>
SUANZI_FORMULA V simple_power(V x, int halves) {
  if (halves > 2) return halves == 4 ? x * x : x * x * x;
  if (halves > 0) return halves == 2 ? x : square_root(x);
  if (halves == -1) return 1 / square_root(x);
  if (halves == -2) return 1 / x;
  const V square = x * x;
  return all(is_positive_normal(square)) ? 1 / square : select(is_positive_normal(square), 1 / square, 1 / x / x);
}

// An exponent, with twice its value if that is simple and the same in every lane, and otherwise 0.
template <class V>
struct Exponent {
  V y;
  bool any_simple;
  int halves;
};

template <class V>
SUANZI_FORMULA Exponent<V> prepare_pow(V y) {
  Exponent<V> exponent = {y, false, 0};
  if constexpr (kIsFloat<V>) {
    const auto short_mantissa = (bits_of(y) & Bits<V>((uint64_t{1} << (kMantissaBits<V> - 1)) - 1)) == 0;
    exponent.any_simple = any(short_mantissa) && any(is_simple_exponent(y));
    if (exponent.any_simple && all(is_simple_exponent(y))) {
      for (int halves = -4; halves <= 6; ++halves) exponent.halves = all(y + y == V(halves)) ? halves : exponent.halves;
    }
  }
  return exponent;
}

// `result`, with simple_power in the lanes that have a simple exponent.
template <class Number, class V>
SUANZI_OUTLINED Number with_simple_powers(Number x, V y, Number result) {
  const auto simple = is_simple_exponent(y);
  for (int halves = -4; any(simple) && halves <= 6; ++halves) {
    const auto matches = simple && y + y == V(halves);
    if (any(matches)) result = where(matches, simple_power(x, halves), result);
  }
  return result;
}

// A power of |x|. It is complete if no x was negative and no special value arose.
template <class V>
struct PowerOfMagnitude {
  V value;
  bool complete;
};

// exp(y log |x|) within 1.5 ULP, so NaN where that is 0 times infinity.
template <class V>
SUANZI_FORMULA PowerOfMagnitude<V> power_of_magnitude(V x, Exponent<V> exponent) {
  if (exponent.halves != 0) return {simple_power(magnitude(x), exponent.halves), !any(has_sign_bit(x))};
  const RawPower<V> raw = raw_power(x, exponent.y);
  const auto in_range = magnitude(raw.logarithm) < exp_limit<V>();
  V value = raw.value;
  if (exponent.any_simple) value = with_simple_powers(magnitude(x), exponent.y, value);
  if (all(in_range && x > 0)) return {value, true};
  const V direction = exponent.y * (magnitude(x) - 1);
  const V limit = select(direction < 0, V(0), direction * infinity<V>());
  return {select(in_range, value, limit), false};
}

template <class V>
SUANZI_FORMULA V pow(V x, Exponent<V> exponent) {
  const V y = exponent.y;
  if constexpr (kIsFloat<V>) {
    if (exponent.halves != 0 && exponent.halves % 2 == 0) return simple_power(x, exponent.halves);
    const PowerOfMagnitude<V> size = power_of_magnitude(x, exponent);
    if (size.complete) return size.value;
    const V result = select(y == 0 || x == 1 || (x == -1 && is_infinite(y)), V(1), size.value);
    const V factor = power_of_minus_one(y);
    const auto unsigned_limit = is_nan(factor) && (x == 0 || is_infinite(x));
    return select(has_sign_bit(x) && !unsigned_limit, result * factor, result);
  } else {
    return integer_pow(x, y);
  }
}

// IEEE 754's pow within 1.5 ULP, or integer_pow.
template <class V>
SUANZI_FORMULA V pow(V x, V y) {
  return pow(x, prepare_pow(y));
}

template <class V>
struct PowerParameters {
  Exponent<V> exponent;
  V scale, shift;
};

template <class V>
SUANZI_FORMULA PowerParameters<V> prepare_power(V exponent, V scale, V shift) {
  return {prepare_pow(exponent), scale, shift};
}

template <class V>
SUANZI_FORMULA V power(V x, PowerParameters<V> parameters) {
  const V base = fma(x, parameters.scale, parameters.shift), y = parameters.exponent.y;
  const PowerOfMagnitude<V> size = power_of_magnitude(base, parameters.exponent);
  if (size.complete) return size.value;
  return select(base < 0, size.value * select(is_finite(y), power_of_minus_one(y), not_a_number<V>()), size.value);
}

// (scale * x + shift)^exponent within 1.5 ULP of the rounded base. Unlike pow, it ignores the sign of a zero base,
// and every negative base needs a finite integer exponent.
template <class V>
SUANZI_FORMULA V power(V x, V exponent, V scale, V shift) {
  return power(x, prepare_power(exponent, scale, shift));
}
