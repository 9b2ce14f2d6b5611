// The gamma function and its logarithm, over the whole range. Floats are computed as doubles.

// Stirling's series is used from here up. Below, the recurrence makes the factorials exact.
constexpr int kStirlingStart = 24;

// Gamma(x) = exp(log_gamma) * product, or that over product where `divides` is 1.
template <class V>
struct GammaRecurrence {
  V log_gamma, product, divides;
};

// Moves an x in [0, kStirlingStart] to [1.25, 2.25).
template <class V>
SUANZI_FORMULA GammaRecurrence<V> gamma_recurrence(V x) {
  Extended<V> product = {select(x < V(1.25), x, V(1)), V(0)};
  product = extended_product(product, {select(x < V(0.25), x + 1, V(1)), select(x < V(0.25), x - ((x + 1) - 1), V(0))});
  V moved = x;
  while (any(moved >= V(2.25))) {
    const auto high = moved >= V(2.25);
    moved = select(high, moved - 1, moved);
    product = extended_product(product, select(high, moved, V(1)));
  }
  const V past_two = moved - select(x < V(0.25), V(0), select(x < V(1.25), V(1), V(2)));
  return {past_two * lgamma_series(past_two), product.hi + product.lo, select(x < V(1.25), V(1), V(0))};
}

// log Gamma(x) for a finite x >= kStirlingStart, as (x - 1/2)(log x - 1) + (log(2 pi) - 1) / 2 + 1 / 12x - ...
template <class V>
SUANZI_FORMULA Extended<V> stirling(V x) {
  const Extended<V> log_x = extended_log(binary_form(x));
  const Extended<V> leading = extended_product(exact_ordered_sum(log_x.hi - 1, log_x.lo), x - V(0.5));
  const V inverse = 1 / x;
  const V series = horner(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188);
  const Extended<V> sum = exact_ordered_sum(leading.hi, fma(inverse, series, V(0.41893853320467274178)));
  return {sum.hi, sum.lo + leading.lo};
}

// sin(pi x) / pi.
template <class V>
SUANZI_FORMULA V sin_pi_over_pi(V x) {
  const V nearest = round_even(x), offset = magnitude(x - nearest);
  const auto near = offset <= V(0.25);
  const V r = select(near, offset, V(0.5) - offset) * V(kPi), square = r * r;
  const V size = select(near, fma(offset * square, sin_series(square), offset),
                        fma(square * V(1 / kPi), cos_series(square), V(1 / kPi)));
  return copy_sign(size, x - nearest) * power_of_minus_one(nearest);
}

// 1 ULP for float and 6 for double. Negative integers give NaN, and the zeros infinities.
template <class V>
SUANZI_FORMULA V gamma(V x) {
  if constexpr (kIsSingle<V>) {
    return convert<float>(gamma(convert<double>(x)));
  } else {
    const V size = at_most(magnitude(x), V(200));
    const auto large = size >= kStirlingStart;
    const GammaRecurrence<V> small = gamma_recurrence(select(large, V(2), size));
    Extended<V> exponent = {small.log_gamma, V(0)};
    if (any(large)) {
      const Extended<V> far = stirling(at_least(size, V(kStirlingStart)));
      exponent = {select(large, far.hi, exponent.hi), select(large, far.lo, exponent.lo)};
    }
    const Scaled<V> e = scaled_exp_of_product(V(1), exponent);
    const auto divides = small.divides == 1;
    const V above = select(divides, e.fraction, e.fraction * small.product),
            below = select(divides, small.product, V(1));
    const V positive = copy_sign(times_power_of_two(above / below, e.exponent), x);
    if (!any(x < 0)) return positive;
    // Gamma(x) Gamma(-x) = -pi / (x sin(pi x)).
    const V reflected = times_power_of_two(below / size / (above * sin_pi_over_pi(x)), -e.exponent);
    return select(x < -negligible<V>(), select(round_down(x) == x, not_a_number<V>(), reflected), positive);
  }
}

// log |Gamma(x)|: 1 ULP for float and 6 for double. For doubles in (-16, 0), where it has many zeros, the bound is
// in ULP of the result or of 4, whichever is larger.
template <class V>
SUANZI_FORMULA V lgamma(V x) {
  if constexpr (kIsSingle<V>) {
    return convert<float>(lgamma(convert<double>(x)));
  } else {
    const V size = magnitude(x);
    const auto large = size >= kStirlingStart, reflects = x < -negligible<V>();
    const GammaRecurrence<V> small = gamma_recurrence(select(large, V(2), size));
    const auto divides = small.divides == 1;
    V product = small.product;
    if (any(reflects)) {
      const V factor = magnitude(x * sin_pi_over_pi(x));
      product = select(reflects, select(divides, product / factor, product * factor), product);
    }
    const V log_product = log(product);
    V result = small.log_gamma + select(divides, -log_product, log_product);
    if (any(large)) {
      const Extended<V> far = stirling(at_least(size, V(kStirlingStart)));
      result = select(large, far.hi + (far.lo + result), result);
    }
    const auto infinite = (is_nan(result) && !is_nan(x)) || (x <= 0 && round_down(x) == x);
    return select(infinite, infinity<V>(), select(reflects, -result, result));
  }
}
