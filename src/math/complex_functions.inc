// Elementary functions of complex numbers, over the whole range, with the special values of C99's Annex G.
// Each is within 8 ULP of its result's modulus.

template <class V>
SUANZI_FORMULA Complex<V> times_i(Complex<V> z) {
  return {-z.im, z.re};
}

template <class V>
SUANZI_FORMULA Complex<V> over_i(Complex<V> z) {
  return {z.im, -z.re};
}

template <class V>
SUANZI_FORMULA Complex<V> sqrt(Complex<V> z) {
  const auto moderate = is_moderate(z);
  Complex<V> scaled = z;
  V unscale = V(1);
  if (!all(moderate)) {
    const auto large = larger_part(z) > 1;
    scaled = times_real(z, select(moderate, V(1), select(large, V(0.25), V(0x1p60))));
    unscale = select(moderate, V(1), select(large, V(2), V(0x1p-30)));
  }
  const V root = square_root((magnitude(scaled.re) + abs(scaled)) * V(0.5)) * unscale;
  const auto steep = is_infinite(z.im);
  const V major = select(steep, infinity<V>(), root);
  const V minor = select(steep || major == 0, major, magnitude(z.im) / (root + root));
  return {select(z.re < 0, minor, major), copy_sign(select(z.re < 0, major, minor), z.im)};
}

// exp(x), clamped only where even its product with the smallest number overflows, or with the largest vanishes.
template <class V>
SUANZI_FORMULA Scaled<V> wide_exp(V x) {
  const V limit = 2 * exp_limit<V>();
  return scaled_exp(at_most(at_least(x, -limit), limit));
}

// e * factor, where the factor may be subnormal.
template <class V>
SUANZI_FORMULA V times_scaled(V factor, Scaled<V> e) {
  if (all(magnitude(e.exponent) < 100)) return factor * times_power_of_two(e.fraction, e.exponent);
  const V first = at_most(at_least(e.exponent, V(-100)), V(100));
  return times_any_power_of_two(factor * times_power_of_two(e.fraction, first), e.exponent - first);
}

// exp(z), given exp(z.re) and cis(z.im).
template <class V>
SUANZI_FORMULA Complex<V> exp_from_parts(Complex<V> z, Scaled<V> e, Complex<V> unit) {
  const Complex<V> result = {times_scaled(unit.re, e), select(z.im == 0, z.im, times_scaled(unit.im, e))};
  const Complex<V> limit = where(z.re > 0, complex(z.re, not_a_number<V>()), complex(V(0), V(0)));
  return where(is_infinite(z.re) && !is_finite(z.im), limit, result);
}

template <class V>
SUANZI_FORMULA Complex<V> exp(Complex<V> z) {
  return exp_from_parts(z, wide_exp(z.re), cis(z.im));
}

// 1 - cos y without cancellation, given cis(y).
template <class V>
SUANZI_FORMULA V versine(Complex<V> unit) {
  return select(unit.re > V(0.5), unit.im * unit.im / (1 + unit.re), 1 - unit.re);
}

template <class V>
SUANZI_FORMULA Complex<V> expm1(Complex<V> z) {
  const Complex<V> unit = cis(z.im), e = exp_from_parts(z, wide_exp(z.re), unit);
  return {select(magnitude(z.re) < 1, fma(expm1(z.re), unit.re, -versine(unit)), e.re - 1), e.im};
}

// exp(z) / (1 + exp(z)) or 1 / (1 + exp(-z)), whichever exponential is the smaller.
template <class V>
SUANZI_FORMULA Complex<V> sigmoid(Complex<V> z) {
  const auto left = z.re < 0;
  const Complex<V> inward = where(left, z, negative(z));
  const Complex<V> unit = cis(inward.im), e = exp_from_parts(inward, wide_exp(inward.re), unit);
  const V near_pole = fma(expm1_of_nonpositive(inward.re), unit.re, versine(negative(unit)));
  const Complex<V> below = {select(e.re < V(-0.5), near_pole, 1 + e.re), e.im};
  return plain_quotient(where(left, e, complex(V(1), V(0))), below);
}

// cosh(x) * even + i sinh(x) * odd.
template <class V>
SUANZI_FORMULA Complex<V> hyperbolic_pair(V x, V even, V odd) {
  const auto large = magnitude(x) > 40;
  const Complex<V> pair = {cosh(x) * even, sinh(x) * odd};
  if (!any(large)) return pair;
  Scaled<V> half = wide_exp(magnitude(x));
  half.exponent = half.exponent - 1;
  return where(large, complex(times_scaled(even, half), times_scaled(flip_sign(odd, bits_of(x)), half)), pair);
}

template <class V>
SUANZI_FORMULA Complex<V> cosh(Complex<V> z) {
  const Complex<V> unit = cis(z.im), pair = hyperbolic_pair(z.re, unit.re, unit.im);
  const auto on_axis = z.re == 0 || z.im == 0;
  return {select(is_infinite(z.re) && is_nan(pair.re), infinity<V>(), pair.re),
          select(on_axis && is_nan(pair.im), V(0), pair.im)};
}

template <class V>
SUANZI_FORMULA Complex<V> sinh(Complex<V> z) {
  const Complex<V> unit = cis(z.im), pair = hyperbolic_pair(z.re, unit.im, unit.re);
  return {select((z.re == 0 || is_infinite(z.re)) && is_nan(pair.im), z.re, pair.im), select(z.im == 0, z.im, pair.re)};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), with both sides times 4 exp(-2|x|) so that none overflows.
template <class V>
SUANZI_FORMULA Complex<V> tanh(Complex<V> z) {
  const V exponent = copy_sign(z.re + z.re, V(-1));
  const V m = expm1_of_nonpositive(exponent), e = 4 * exp_of_nonpositive(exponent);
  const Complex<V> unit = cis(select(is_infinite(z.re) && !is_finite(z.im), V(0), z.im));
  const V weight = e * unit.re, below = fma(m, m, weight * unit.re);
  return {select(z.re == 0, z.re, copy_sign(fma(m, m, m + m) / below, z.re)),
          select(z.im == 0, z.im, weight * unit.im / below)};
}

template <class V>
SUANZI_FORMULA Complex<V> sin(Complex<V> z) {
  return over_i(sinh(times_i(z)));
}

template <class V>
SUANZI_FORMULA Complex<V> cos(Complex<V> z) {
  return cosh(times_i(z));
}

template <class V>
SUANZI_FORMULA Complex<V> tan(Complex<V> z) {
  return over_i(tanh(times_i(z)));
}

// z's parts in order of size, scaled by a power of two until the larger is in [sqrt(1/2), sqrt(2)).
template <class V>
SUANZI_FORMULA Normalized<V> centre_on_one(Complex<V> z) {
  const Scaled<V> lifted = lift_subnormal(larger_part(z)), larger = centre_on_one(lifted.fraction);
  const V exponent = larger.exponent + lifted.exponent;
  return {{larger.fraction, times_power_of_two(at_most(magnitude(z.im), magnitude(z.re)), -exponent)}, exponent};
}

// `result` where z is finite and not zero, and log |z| elsewhere.
template <class V>
SUANZI_FORMULA V with_special_logs(Complex<V> z, V result) {
  const V size = select(has_infinity(z), infinity<V>(), select(isnan(z), not_a_number<V>(), larger_part(z)));
  return with_special_logs(size, result);
}

template <class V>
SUANZI_FORMULA Complex<V> log(Complex<V> z) {
  const Normalized<V> centred = centre_on_one(z);
  const V a = centred.fraction.re, b = centred.fraction.im;
  const V log_modulus = fma(centred.exponent, V(kLn2), V(0.5) * log1p_in_domain(fma(b, b, fma(a, a, V(-1)))));
  return {with_special_logs(z, log_modulus), angle(z)};
}

template <class V>
SUANZI_FORMULA Complex<V> log1p(Complex<V> z) {
  const Complex<V> plain = log(complex(z.re + 1, z.im));
  // From -1/2 down, 1 + x is exact; from 1 up, its rounding does no harm.
  const auto near = z.re > V(-0.5) && z.re < 1 && magnitude(z.im) < 1;
  const V excess = fma(z.im, z.im, fma(z.re, z.re, z.re + z.re));
  return {select(near, V(0.5) * log1p_in_domain(select(near, excess, V(0))), plain.re), plain.im};
}

// The real part is half the angle of 1 - |z|^2 + 2ix, and the imaginary part is log(|z + i| / |z - i|) / 2.
template <class V>
SUANZI_FORMULA Complex<V> atan(Complex<V> z) {
  const V x = magnitude(z.re), y = magnitude(z.im), gap = 1 - y;
  V re = V(0.5) * atan2(x + x, fma(-x, x, fma(-y, y, V(1))));
  V im = V(0.25) * log1p(4 * y / fma(x, x, gap * gap));
  const auto at_pole = gap == 0 && x<negligible<V>(), far = x> V(0x1p56) || y > V(0x1p56);
  if (any(at_pole || far || isnan(z))) {
    const V modulus = abs(complex(x * V(0.5), y * V(0.5)));
    im = select(at_pole, V(0.5) * (V(kLn2) - log(x)), select(far, y * V(0.25) / modulus / modulus, im));
    im = select(has_infinity(z) || y == 0, V(0), im);
    re = select(far && !is_nan(x) && (is_infinite(x) || !is_nan(y)), V(kPi / 2), re);
  }
  return {copy_sign(re, z.re), copy_sign(im, z.im)};
}
