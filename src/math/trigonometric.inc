// Circular functions and their inverses, over the whole range.

// An angle of n pi / 2 + rest, with |rest| a little over pi / 4 at most. Only the last two bits of n mean anything.
template <class V>
struct QuarterTurns {
  Bits<V> n;
  V rest;
};

// Up to this angle, three terms of pi / 2 keep `rest` accurate however much cancels.
template <class V>
SUANZI_FORMULA V moderate_angle() {
  return per_type<V>(0x1p17, 0x1p44);
}

template <class V>
SUANZI_FORMULA QuarterTurns<V> moderate_quarter_turns(V x) {
  const V rounded = fma(x, V(2 / kPi), V(kRounder<V>)), n = rounded - V(kRounder<V>);
  const V rest = fma(n, -half_pi_error<V>(), fma(n, V(-kPi / 2), x));
  return {bits_of(rounded), fma(n, -half_pi_second_error<V>(), rest)};
}

// Payne and Hanek's method, for doubles from 2^44 up: digits of 2 / pi that only add whole turns are skipped, and
// the next 240 are multiplied by x exactly.
template <class V>
SUANZI_FORMULA QuarterTurns<V> huge_quarter_turns(V x) {
  const V skipped = at_least(round_down((exponent_of(x) - V(53.5)) * V(1.0 / 48)), V(0));
  const Bits<V> first = bits_of(skipped + V(kRounder<V>));
  V scaled = times_power_of_two(x, skipped * -48), whole = V(0);
  Extended<V> part = {V(0), V(0)};
  for (int chunk = 0; chunk < 5; ++chunk) {
    scaled = scaled * V(0x1p-48);
    Extended<V> product = exact_product(scaled, lookup(kTwoOverPi, first + chunk));
    for (int half = 0; half < 2; ++half) {
      const V term = product.hi - 4 * round_even(product.hi * V(0.25));
      const Extended<V> sum = exact_sum(part.hi, term);
      const V carried = round_even(sum.hi);
      whole = whole + carried;
      part = exact_sum(sum.hi - carried, sum.lo + part.lo);
      product.hi = product.lo;
    }
  }
  const V rest = fma(part.hi, V(kPi / 2), fma(part.hi, half_pi_error<V>(), part.lo * V(kPi / 2)));
  return {bits_of(whole + V(kRounder<V>)), rest};
}

template <class V>
SUANZI_FORMULA QuarterTurns<V> quarter_turns(V x);

template <class V>
SUANZI_OUTLINED QuarterTurns<V> any_quarter_turns(V x) {
  const QuarterTurns<V> moderate = moderate_quarter_turns(x);
  const auto large = x > moderate_angle<V>();
  if constexpr (kIsSingle<V>) {
    const auto wide = quarter_turns(convert<double>(x));
    return {select(large, convert<uint32_t>(wide.n), moderate.n),
            select(large, convert<float>(wide.rest), moderate.rest)};
  } else {
    const QuarterTurns<V> huge = huge_quarter_turns(x);
    return {select(large, huge.n, moderate.n), select(large, huge.rest, moderate.rest)};
  }
}

// For x >= 0. Infinity leaves NaN.
template <class V>
SUANZI_FORMULA QuarterTurns<V> quarter_turns(V x) {
  if (any(x > moderate_angle<V>())) return any_quarter_turns(x);
  return moderate_quarter_turns(x);
}

// cos r + i sin r.
template <class V>
SUANZI_FORMULA Complex<V> cis_near_zero(V r) {
  const V square = r * r;
  return {fma(square, cos_series(square), V(1)), fma(r * square, sin_series(square), r)};
}

// cos x + i sin x, each within 2 ULP and never beyond 1.
template <class V>
SUANZI_FORMULA Complex<V> cis(V x) {
  const QuarterTurns<V> turns = quarter_turns(magnitude(x));
  const Complex<V> near = cis_near_zero(turns.rest);
  const auto even = (turns.n & 1) == 0;
  return {flip_sign(select(even, near.re, near.im), (turns.n + 1) << (kLaneBits<V> - 2)),
          flip_sign(select(even, near.im, near.re), (turns.n << (kLaneBits<V> - 2)) ^ bits_of(x))};
}

template <class V>
SUANZI_FORMULA V sin(V x) {
  return cis(x).im;
}

template <class V>
SUANZI_FORMULA V cos(V x) {
  return cis(x).re;
}

// 4 ULP.
template <class V>
SUANZI_FORMULA V tan(V x) {
  const Complex<V> unit = cis(x);
  return unit.im / unit.re;
}

// 4 ULP in each part.
template <class V>
SUANZI_FORMULA Complex<V> polar(V modulus, V angle) {
  return times_real(cis(angle), modulus);
}

// For r in [0, 1].
template <class V>
SUANZI_FORMULA V atan_to_one(V r) {
  const V square = r * r;
  return fma(r * square, atan_series(square), r);
}

// 2.5 ULP.
template <class V>
SUANZI_FORMULA V atan(V x) {
  const V size = magnitude(x);
  const V near = atan_to_one(at_most(size, 1 / size));
  return copy_sign(select(size > 1, V(kPi / 2) - near, near), x);
}

// 3 ULP.
template <class V>
SUANZI_FORMULA V atan2(V y, V x) {
  const V across = magnitude(x), up = magnitude(y);
  const V ratio = at_most(up, across) / at_least(across, up);
  // Equal sizes include two zeros and two infinities, whose ratio is NaN.
  const V near = select(up == across, select(up == 0, up, V(kPi / 4)), atan_to_one(ratio));
  const V right = select(up > across, V(kPi / 2) - near, near);
  return copy_sign(select(has_sign_bit(x), V(kPi) - right, right), y);
}

template <class V>
SUANZI_FORMULA V angle(V x) {
  return select(is_nan(x), x, select(has_sign_bit(x), V(kPi), V(0)));
}

template <class V>
SUANZI_FORMULA V angle(Complex<V> z) {
  return atan2(z.im, z.re);
}
