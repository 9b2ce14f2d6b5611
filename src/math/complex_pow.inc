// Complex powers, within 6 ULP of the result's modulus while |w| (1 + |log z|) is below 2^24 for complex64, or 2^10 for
// complex128. Integer exponents up to 128 are exact where the result can be. Floats are computed as doubles.

template <class V>
SUANZI_FORMULA Extended<V> negative(Extended<V> a) {
  return {-a.hi, -a.lo};
}

template <class M, class V>
SUANZI_FORMULA Extended<V> where(M condition, Extended<V> a, Extended<V> b) {
  return {select(condition, a.hi, b.hi), select(condition, a.lo, b.lo)};
}

template <class V>
SUANZI_FORMULA Extended<V> extended_quotient(Extended<V> a, Extended<V> b) {
  const V hi = a.hi / b.hi;
  return {hi, fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo) / b.hi};
}

template <class V>
SUANZI_FORMULA Complex<Extended<V>> extended_product(Complex<Extended<V>> a, Complex<Extended<V>> b) {
  return {extended_sum(extended_product(a.re, b.re), negative(extended_product(a.im, b.im))),
          extended_sum(extended_product(a.re, b.im), extended_product(a.im, b.re))};
}

template <class V>
SUANZI_FORMULA Complex<Extended<V>> extend(Complex<V> z) {
  return {{z.re, V(0)}, {z.im, V(0)}};
}

// atan(b / a) for 0 <= b <= a, as that of the nearest sixteenth plus that of a small rest.
template <class V>
SUANZI_FORMULA Extended<V> extended_atan_to_one(V b, V a) {
  const V rounder = V(kRounder<V> / 16), rounded = b / a + rounder, nearest = rounded - rounder;
  const Extended<V> rest = extended_quotient(extended_sum({b, V(0)}, exact_product(-nearest, a)),
                                             extended_sum({a, V(0)}, exact_product(nearest, b)));
  const V square = rest.hi * rest.hi;
  const V series = horner(square, -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13);
  const Extended<V> known = {lookup(kArctangent, bits_of(rounded)), lookup(kArctangentError, bits_of(rounded))};
  return extended_sum(known, {rest.hi, fma(square, fma(rest.hi, series, -rest.lo), rest.lo)});
}

// For a finite z other than zero.
template <class V>
SUANZI_FORMULA Complex<Extended<V>> extended_log(Complex<V> z) {
  const Normalized<V> centred = centre_on_one(z);
  const V a = centred.fraction.re, b = centred.fraction.im;
  const Extended<V> norm = extended_sum(exact_product(a, a), exact_product(b, b));
  const Scaled<V> parts = binary_form(norm.hi);
  const Extended<V> log_norm = extended_log(Scaled<V>{parts.fraction, parts.exponent + 2 * centred.exponent});
  const Extended<V> twice = exact_sum(log_norm.hi, log_norm.lo + norm.lo / norm.hi);

  const Extended<V> half_pi = {V(kPi / 2), half_pi_error<V>()};
  Extended<V> turn = extended_atan_to_one(b, a);
  turn = where(magnitude(z.im) > magnitude(z.re), extended_sum(half_pi, negative(turn)), turn);
  turn = where(has_sign_bit(z.re), extended_sum(extended_product(half_pi, V(2)), negative(turn)), turn);
  return {extended_product(twice, V(0.5)), where(has_sign_bit(z.im), negative(turn), turn)};
}

// exp(w log z).
template <class V>
SUANZI_OUTLINED Complex<V> general_power(Complex<V> z, Complex<V> w) {
  const Complex<Extended<V>> t = extended_product(extend(w), extended_log(z));
  Complex<V> head = {t.re.hi, t.im.hi};
  const auto ordinary = isfinite(z) && !is_zero(z) && isfinite(head);
  if (!all(ordinary)) {
    // A zero part of w contributes nothing, even against an infinite logarithm.
    const Complex<V> log_z = log(z), zero = {V(0), V(0)};
    const Complex<V> along =
        where(w.re == 0, zero, complex(w.re * log_z.re, select(log_z.im == 0, log_z.im, w.re * log_z.im)));
    head = where(ordinary, head, add(along, where(w.im == 0, zero, times_real(times_i(log_z), w.im))));
  }
  const V stretch = select(ordinary && magnitude(t.re.lo) < V(0x1p-30), t.re.lo, V(0));
  const V twist = select(ordinary && magnitude(t.im.lo) < V(0x1p-30), t.im.lo, V(0));
  const Complex<V> unit = cis(head.im);
  return exp_from_parts(head, wide_exp(head.re), add(unit, plain_product(unit, complex(stretch, twist))));
}

// z^n by squaring, for a finite z other than zero and an integer n up to 128 in size.
template <class V>
SUANZI_OUTLINED Complex<V> integer_power(Complex<V> z, V n) {
  const Normalized<V> base = normalize(z);
  Complex<Extended<V>> square = extend(base.fraction), product = extend(complex(V(1), V(0)));
  for (V left = magnitude(n); any(left > 0); left = round_down(left * V(0.5))) {
    const auto odd = round_down(left * V(0.5)) * 2 != left;
    if (any(odd)) {
      const Complex<Extended<V>> next = extended_product(product, square);
      product = {where(odd, next.re, product.re), where(odd, next.im, product.im)};
    }
    if (any(left > 1)) square = extended_product(square, square);
  }
  Complex<V> result = {product.re.hi, product.im.hi};
  if (any(n < 0)) result = where(n < 0, plain_quotient(complex(V(1), V(0)), result), result);
  return times_any_power_of_two(result, base.exponent * n);
}

template <class V>
SUANZI_FORMULA Complex<V> power_in_double(Complex<V> z, Complex<V> w) {
  const auto by_squaring =
      w.im == 0 && round_down(w.re) == w.re && magnitude(w.re) <= 128 && isfinite(z) && !is_zero(z);
  Complex<V> result = z;
  if (any(by_squaring)) result = integer_power(z, select(by_squaring, w.re, V(0)));
  if (!all(by_squaring)) result = where(by_squaring, result, general_power(z, w));
  return result;
}

template <class T, class V>
SUANZI_FORMULA Complex<Like<T, V>> convert_parts(Complex<V> z) {
  return {convert<T>(z.re), convert<T>(z.im)};
}

// z^(halves / 2) for a simple exponent, where has_simple_power holds.
template <class V>
SUANZI_FORMULA Complex<V> simple_power(Complex<V> z, int halves) {
  Complex<V> result = z;
  if (halves % 2 != 0) result = sqrt(z);
  if (halves > 2 || halves < -2) result = multiply(z, z);
  if (halves == 6) result = multiply(result, z);
  return halves > 0 ? result : divide(complex(V(1), V(0)), result);
}

// Where no square on the way leaves the range.
template <class V>
SUANZI_FORMULA auto has_simple_power(Complex<V> z, V y) {
  return is_moderate(z) || (y > 0 && y < 3) || (y > 0 && is_zero(z));
}

template <class V>
struct ComplexExponent {
  Exponent<V> re;  // of NaN where the exponent is not real
  Complex<V> w;
};

template <class V>
SUANZI_FORMULA ComplexExponent<V> prepare_pow(Complex<V> w) {
  return {prepare_pow(select(w.im == 0, w.re, not_a_number<V>())), w};
}

template <class V>
SUANZI_FORMULA Complex<V> pow(Complex<V> z, ComplexExponent<V> exponent) {
  const int shared = exponent.re.halves;
  const V y = exponent.re.y;
  if (shared == 4) return multiply(z, z);
  if (shared == 6 && all(is_moderate(z))) return multiply(plain_product(z, z), z);
  if (shared != 0 && (all(is_moderate(z)) || all(has_simple_power(z, y)))) return simple_power(z, shared);
  const Complex<V> general =
      convert_parts<Element<V>>(power_in_double(convert_parts<double>(z), convert_parts<double>(exponent.w)));
  const Complex<V> result = where(is_zero(exponent.w), complex(V(1), V(0)), general);
  if (!exponent.re.any_simple) return result;
  return with_simple_powers(z, select(has_simple_power(z, y), y, V(0)), result);
}

// z^0 is 1 for every z.
template <class V>
SUANZI_FORMULA Complex<V> pow(Complex<V> z, Complex<V> w) {
  return pow(z, prepare_pow(w));
}
