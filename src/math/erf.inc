// The error function and the exact GELU, over the whole range.

// 2 ULP.
template <class V>
SUANZI_FORMULA V erf(V x) {
  const V size = at_most(magnitude(x), per_type<V>(4, 6));
  const V near = fma(size, erf_series(size * size), size);
  return copy_sign(select(size > 1, expm1_of_nonpositive(log_erfc_series(size - 1)), near), x);
}

// max(x, 0) - |x| * tail(|x|), where tail is that of the normal distribution. 10 ULP, down to the subnormals.
template <class V>
SUANZI_FORMULA V gelu(V x) {
  const V size = at_most(magnitude(x), per_type<V>(15, 39));
  const Extended<V> exponent = exact_product(size, size * V(-0.5));
  const Octaves<V> split = rough_octaves(exponent.hi);
  const V fraction = exp_near_zero(split.rest + fma(split.n, -ln2_error<V>(), exponent.lo));
  return at_least(x, V(-0.0)) - times_power_of_two(size * normal_tail_ratio(size) * fraction, split.n);
}
