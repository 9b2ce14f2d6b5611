// The exponential linear units, over the whole range. Work on the parameters alone is hoisted when they are uniform.

// 1.5 ULP.
template <class V>
SUANZI_FORMULA V elu(V x) {
  return select(x < 0, expm1_of_nonpositive(x), x);
}

// 4 ULP. alpha is positive and finite.
template <class V>
SUANZI_FORMULA V celu(V x, V alpha) {
  // x / alpha as two products. Rescaling keeps the reciprocal normal for every alpha.
  const V rescale = select(alpha < 1, V(0x1p60), V(0x1p-60));
  const V t = (x * rescale) * (1 / (alpha * rescale));
  return select(t < -negligible<V>(), alpha * expm1_of_nonpositive(t), x);
}

// x = fraction * 2^exponent with |fraction| in [1, 2), for a finite x other than zero.
template <class V>
SUANZI_FORMULA Scaled<V> scaled_form(V x) {
  const V exponent = exponent_of(x);
  return {times_power_of_two(x, -exponent), exponent};
}

// For a growing exponential, or parameters whose products leave the range: exponents are carried separately.
template <class V>
SUANZI_OUTLINED V scaled_elu_at_extremes(V x, V alpha, V scale, V input_scale) {
  const Scaled<V> a = scaled_form(alpha), s = scaled_form(scale), i = scaled_form(input_scale), v = scaled_form(x);
  const Extended<V> t = exact_product(x, input_scale);
  const V limit = 4 * exp_limit<V>();
  const V correction = select(magnitude(t.hi) < limit, t.lo, V(0));
  const Octaves<V> split = octaves(at_most(t.hi, limit));
  const V m = expm1(t.hi);
  const auto linear = magnitude(t.hi) < negligible<V>(), large = t.hi > 40;
  const V curved = select(large, exp_near_zero(split.rest + correction), fma(m + 1, correction, m));
  const V fraction =
      select(linear, v.fraction * i.fraction, select(t.hi == infinity<V>() && is_infinite(x), t.hi, curved));
  const V exponent = select(linear, v.exponent + i.exponent, select(large, split.n, V(0)));
  const V result = times_any_power_of_two(a.fraction * s.fraction * fraction, a.exponent + s.exponent + exponent);
  return select(x > 0, scale * x, result);
}

template <class V>
SUANZI_FORMULA auto are_ordinary_elu_parameters(V alpha, V scale, V input_scale) {
  const V gain = magnitude(alpha * scale), slope = gain * input_scale;
  return at_most(gain, slope) >= smallest_normal<V>() && slope < infinity<V>();
}

template <class V>
struct EluParameters {
  V alpha, scale, input_scale;
  bool ordinary;
};

template <class V>
SUANZI_FORMULA EluParameters<V> prepare_scaled_elu(V alpha, V scale, V input_scale) {
  return {alpha, scale, input_scale, all(are_ordinary_elu_parameters(alpha, scale, input_scale))};
}

template <class V>
SUANZI_FORMULA V scaled_elu(V x, EluParameters<V> p) {
  const V gain = p.alpha * p.scale, t = x * p.input_scale;
  const V linear = x * select(x > 0, p.scale, gain * p.input_scale);
  const V result = select(t < -negligible<V>(), gain * expm1_of_nonpositive(t), linear);
  if (p.ordinary) return result;
  return select(are_ordinary_elu_parameters(p.alpha, p.scale, p.input_scale), result,
                scaled_elu_at_extremes(x, p.alpha, p.scale, p.input_scale));
}

// x > 0 ? scale * x : alpha * scale * expm1(x * input_scale), within 4 ULP. alpha and input_scale are finite.
template <class V>
SUANZI_FORMULA V scaled_elu(V x, V alpha, V scale, V input_scale) {
  return scaled_elu(x, prepare_scaled_elu(alpha, scale, input_scale));
}
