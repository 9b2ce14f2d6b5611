// Complex arithmetic over the whole range. Errors are in ULP of the result's modulus, nothing overflows early, and
// infinities follow C99's Annex G.

template <class V>
SUANZI_FORMULA Complex<V> complex(V re, V im) {
  return {re, im};
}

template <class V>
SUANZI_FORMULA V real(Complex<V> z) {
  return z.re;
}

template <class V>
SUANZI_FORMULA V imag(Complex<V> z) {
  return z.im;
}

template <class V>
SUANZI_FORMULA Complex<V> conj(Complex<V> z) {
  return {z.re, -z.im};
}

template <class V>
SUANZI_FORMULA Complex<V> negative(Complex<V> z) {
  return {-z.re, -z.im};
}

template <class V>
SUANZI_FORMULA Complex<V> add(Complex<V> a, Complex<V> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
SUANZI_FORMULA Complex<V> subtract(Complex<V> a, Complex<V> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class M, class V>
SUANZI_FORMULA Complex<V> where(M condition, Complex<V> a, Complex<V> b) {
  return {select(condition, a.re, b.re), select(condition, a.im, b.im)};
}

template <class V>
SUANZI_FORMULA auto equal(Complex<V> a, Complex<V> b) {
  return a.re == b.re && a.im == b.im;
}

template <class V>
SUANZI_FORMULA auto not_equal(Complex<V> a, Complex<V> b) {
  return !equal(a, b);
}

template <class V>
SUANZI_FORMULA auto isnan(Complex<V> z) {
  return is_nan(z.re) || is_nan(z.im);
}

template <class V>
SUANZI_FORMULA auto isfinite(Complex<V> z) {
  return is_finite(z.re) && is_finite(z.im);
}

template <class V>
SUANZI_FORMULA auto has_infinity(Complex<V> z) {
  return is_infinite(z.re) || is_infinite(z.im);
}

template <class V>
SUANZI_FORMULA auto is_zero(Complex<V> z) {
  return z.re == 0 && z.im == 0;
}

template <class V>
SUANZI_FORMULA V larger_part(Complex<V> z) {
  return at_least(magnitude(z.re), magnitude(z.im));
}

template <class V>
SUANZI_FORMULA Complex<V> times_real(Complex<V> z, V factor) {
  return {z.re * factor, z.im * factor};
}

template <class V>
SUANZI_FORMULA Complex<V> times_any_power_of_two(Complex<V> z, V n) {
  return {times_any_power_of_two(z.re, n), times_any_power_of_two(z.im, n)};
}

// z = fraction * 2^exponent, where the fraction's larger part is in [1, 2) unless z is zero or not finite.
template <class V>
struct Normalized {
  Complex<V> fraction;
  V exponent;
};

template <class V>
SUANZI_FORMULA Normalized<V> normalize(Complex<V> z) {
  const V exponent = select(isfinite(z), exponent_of(larger_part(z)), V(0));
  return {{times_power_of_two(z.re, -exponent), times_power_of_two(z.im, -exponent)}, exponent};
}

// What Annex G computes with once an operand is infinite: its infinite parts as 1, and any NaN as 0.
template <class V>
SUANZI_FORMULA Complex<V> direction_of(Complex<V> z) {
  const auto infinite = has_infinity(z);
  const V re = select(is_infinite(z.re), V(1), select(infinite || is_nan(z.re), V(0), z.re));
  const V im = select(is_infinite(z.im), V(1), select(infinite || is_nan(z.im), V(0), z.im));
  return {copy_sign(re, z.re), copy_sign(im, z.im)};
}

// Not fused, so that it commutes and z * conj(z) is real.
template <class V>
SUANZI_FORMULA Complex<V> plain_product(Complex<V> a, Complex<V> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V>
SUANZI_OUTLINED Complex<V> product_at_extremes(Complex<V> a, Complex<V> b) {
  const Complex<V> plain = plain_product(a, b);
  const Normalized<V> x = normalize(a), y = normalize(b);
  const Complex<V> scaled = times_any_power_of_two(plain_product(x.fraction, y.fraction), x.exponent + y.exponent);
  const Complex<V> mended = {select(is_finite(plain.re), plain.re, scaled.re),
                             select(is_finite(plain.im), plain.im, scaled.im)};
  const auto lost_infinity = is_nan(plain.re) && is_nan(plain.im) && (has_infinity(a) || has_infinity(b));
  const Complex<V> infinite = times_real(plain_product(direction_of(a), direction_of(b)), infinity<V>());
  return where(isfinite(a) && isfinite(b), mended, where(lost_infinity, infinite, plain));
}

// 3 ULP.
template <class V>
SUANZI_FORMULA Complex<V> multiply(Complex<V> a, Complex<V> b) {
  const Complex<V> product = plain_product(a, b);
  if (all(is_finite(product.re + product.im))) return product;
  return product_at_extremes(a, b);
}

template <class V>
SUANZI_FORMULA Complex<V> multiply_add(Complex<V> a, Complex<V> b, Complex<V> c) {
  return add(multiply(a, b), c);
}

template <class V>
SUANZI_FORMULA Complex<V> plain_quotient(Complex<V> a, Complex<V> b) {
  const Complex<V> numerator = plain_product(a, conj(b));
  const V norm = b.re * b.re + b.im * b.im;
  return {numerator.re / norm, numerator.im / norm};
}

// Whether products of such numbers neither overflow nor lose digits that matter.
template <class V>
SUANZI_FORMULA auto is_moderate(Complex<V> z) {
  const V size = magnitude(z.re) + magnitude(z.im);
  return size > per_type<V>(0x1p-50, 0x1p-480) && size < per_type<V>(0x1p60, 0x1p500);
}

template <class V>
SUANZI_OUTLINED Complex<V> quotient_at_extremes(Complex<V> a, Complex<V> b) {
  const Normalized<V> x = normalize(a), y = normalize(b);
  Complex<V> result = times_any_power_of_two(plain_quotient(x.fraction, y.fraction), x.exponent - y.exponent);
  const auto lost = is_nan(result.re) && is_nan(result.im);
  if (any(lost)) {
    const Complex<V> direction = plain_product(direction_of(x.fraction), conj(direction_of(y.fraction)));
    result = where(lost && has_infinity(a) && isfinite(b), times_real(direction, infinity<V>()), result);
    result = where(lost && isfinite(a) && has_infinity(b), times_real(direction, V(0)), result);
    result = where(is_zero(b), times_real(a, copy_sign(infinity<V>(), b.re)), result);
  }
  return where(is_moderate(a) && is_moderate(b), plain_quotient(a, b), result);
}

// 5 ULP.
template <class V>
SUANZI_FORMULA Complex<V> divide(Complex<V> a, Complex<V> b) {
  if (all((is_moderate(a) || is_zero(a)) && is_moderate(b))) return plain_quotient(a, b);
  return quotient_at_extremes(a, b);
}

template <class V>
SUANZI_FORMULA V squared_modulus(Complex<V> z) {
  return fma(z.re, z.re, z.im * z.im);
}

// 1.5 ULP. Infinite if either part is, even beside a NaN.
template <class V>
SUANZI_FORMULA V abs(Complex<V> z) {
  const V square = squared_modulus(z);
  const auto small = square < per_type<V>(0x1p-100, 0x1p-960);
  const auto ordinary = !small && square < infinity<V>();
  if (all(ordinary)) return square_root(square);
  const V up = per_type<V>(0x1p100, 0x1p600), down = per_type<V>(0x1p-100, 0x1p-600);
  const V root = square_root(squared_modulus(times_real(z, select(ordinary, V(1), select(small, up, down)))));
  return select(has_infinity(z), infinity<V>(), root * select(ordinary, V(1), select(small, down, up)));
}

// z / |z| within 3 ULP, and 0 at 0. One infinite part gives that axis's direction, and two give NaN.
template <class V>
SUANZI_FORMULA Complex<V> sign(Complex<V> z) {
  const auto moderate = is_moderate(z);
  if (!all(moderate)) {
    const auto on_axis = has_infinity(z) && !(is_infinite(z.re) && is_infinite(z.im));
    z = where(moderate, z, where(on_axis, direction_of(z), normalize(z).fraction));
  }
  const V modulus = square_root(squared_modulus(z));
  return where(modulus == 0, complex(V(0), V(0)), complex(z.re / modulus, z.im / modulus));
}
