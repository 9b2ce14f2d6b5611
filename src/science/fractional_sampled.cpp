#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/layout.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "science/order.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

// Each scheme is a convolution along the last axis, with weights that are smooth in alpha.
namespace suanzi::fractional {
namespace {

using namespace science;

int64_t length_of(const Tensor& x) { return x.shape().back(); }
Tensor samples(const Tensor& x, int64_t first, int64_t count) { return entries(x, x.ndim() - 1, first, count); }
Tensor differences(const Tensor& x) { return samples(x, 1, length_of(x) - 1) - samples(x, 0, length_of(x) - 1); }
Tensor counting(int64_t first, int64_t end) { return arange(first, end, 1, DType::float64); }

// The terms from `first` on of a convolution, which has as many as each operand.
Tensor later_terms(const Tensor& x, const Tensor& weights, int64_t first) {
  const int64_t count = length_of(x);
  // What wraps round lands before `first`.
  const int64_t least = 2 * count - 1 - first;
  int64_t length = INT64_MAX;
  for (int64_t odd : {1, 3, 5, 7, 15}) {
    length = std::min(length, odd * static_cast<int64_t>(std::bit_ceil<uint64_t>(ceil_divide(least, odd))));
  }
  return samples(fft::irfft(fft::rfft(x, length) * fft::rfft(weights, length), length), first, count - first);
}

Tensor summed_directly(const Tensor& x, const Tensor& weights) {
  const int64_t count = length_of(x);
  const Tensor lags = arange(0, count) - expand_dims(arange(0, count), {1});
  return matmul(x, take(pad(weights, {count}, {0}), lags + count));
}

// The first terms of the convolution, as many as each operand has. A transform spreads its rounding over all its
// terms, so each sees only twice as many samples as it comes after, and none sees one that is not finite.
Tensor convolved(const Tensor& x, const Tensor& weights) {
  constexpr int64_t kMostDirect = 128;
  const int64_t total = length_of(x);
  const Tensor is_finite = isfinite(x), finite = where(is_finite, x, 0);
  Tensors parts;
  int64_t count = total;
  for (; count > kMostDirect; count /= 2) {
    parts.push_back(later_terms(samples(finite, 0, count), samples(weights, 0, count), count / 2));
  }
  parts.push_back(summed_directly(samples(finite, 0, count), samples(weights, 0, count)));
  std::ranges::reverse(parts);
  const Tensor first_spoilt = min(where(is_finite, total, counting(0, total)), -1, true);
  return where(less(counting(0, total), first_spoilt), joined(parts, -1), std::numeric_limits<double>::quiet_NaN());
}

// The integral of order beta of the slope of the broken line through y, for samples that are 1 apart.
Tensor integrated_slope(const Tensor& y, const Tensor& beta) {
  const int64_t steps = length_of(y) - 1;
  if (steps == 0) return zeros_like(y);
  // (m + 1)^beta - m^beta, without its cancellation.
  const Tensor m = counting(1, steps);
  const Tensor weights = joined({ones({1}), exp(beta * log(m)) * expm1(beta * log1p(1 / m))}, 0);
  return joined({zeros_like(samples(y, 0, 1)), convolved(differences(y), weights / gamma(1 + beta))}, -1);
}

// At each sample, exact for parabolas.
Tensor slopes(const Tensor& y) {
  const int64_t count = length_of(y);
  if (count == 1) return zeros_like(y);
  const Tensor steps = differences(y);
  if (count == 2) return broadcast_to(steps, y.shape());
  const auto at_end = [&](int64_t own, int64_t next) {
    return 1.5 * samples(steps, own, 1) - 0.5 * samples(steps, next, 1);
  };
  const Tensor middle = 0.5 * (samples(steps, 0, count - 2) + samples(steps, 1, count - 2));
  return joined({at_end(0, 1), middle, at_end(count - 2, count - 3)}, -1);
}

// The coefficients of (1 - z)^alpha. From the third on, their ratios are positive.
Tensor binomial_weights(const Tensor& alpha, int64_t count) {
  const Tensor third = reshape(alpha * (alpha - 1) / 2, {1});
  const Tensor later = third * exp(cumulative_sum(log1p(-(1 + alpha) / counting(3, std::max<int64_t>(count, 3)))));
  return samples(joined({ones({1}), reshape(-alpha, {1}), third, later}, 0), 0, count);
}

// Caputo's is the L1 scheme, applied above order 1 to the slopes.
Tensor unit_derivative(const Tensor& y, const Tensor& alpha, Definition kind, Steps steps) {
  if (kind == Definition::grunwald_letnikov) return convolved(y, binomial_weights(alpha, length_of(y)));
  const Tensor slope = slopes(y), first_slope = samples(slope, 0, 1), index = counting(0, length_of(y));
  const Tensor sums = integrated_slope(by_steps(steps, alpha, y, slope), by_steps(steps, alpha, 1 - alpha, 2 - alpha));
  const Tensor at_start = where(equal(alpha, 1), first_slope, 0);
  const Tensor caputo = joined({at_start, samples(sums, 1, length_of(y) - 1)}, -1);
  return kind == Definition::caputo ? caputo : caputo + initial_terms(samples(y, 0, 1), first_slope, alpha, index);
}

// Exact for the broken line through y.
Tensor unit_integral(const Tensor& y, const Tensor& alpha) {
  return samples(y, 0, 1) * (pow(counting(0, length_of(y)), alpha) / gamma(1 + alpha)) + integrated_slope(y, 1 + alpha);
}

// `kind` is nothing for the integral.
Tensor apply(std::string_view name, const Tensor& y, const Tensor& alpha, const Tensor& dt, int64_t axis,
             std::optional<Definition> kind) {
  const auto is_step = [](const Tensor& step) { return logical_and(greater(step, 0), isfinite(step)); };
  const Steps steps = named(name, [&] {
    if (alpha.ndim() != 0 || dt.ndim() != 0) {
      fail(ErrorKind::dimensions_mismatch, "alpha has shape ", alpha.shape(), " and dt has ", dt.shape(),
           ", but both must have rank 0; use vmap for a batch of them");
    }
    require_all(is_step(real_argument("dt", dt)), "dt", dt, "positive and finite");
    return check_order(real_argument("alpha", alpha));
  });
  const auto body = [&](const Tensor& y, const Tensor& given_alpha, const Tensor& given_dt) {
    require_kinds("y", y.dtype(), kAnyKind);
    const DType dtype = inexact_type(common_type({y, given_alpha, given_dt}));
    const Tensor rows = in_parts(moveaxis(y, {normal_axis(axis, y.ndim())}, {-1}));
    if (y.size() == 0) return convert(y, dtype);
    const Tensor alpha = convert(given_alpha, DType::float64), dt = convert(given_dt, DType::float64);
    const Tensor factor = where(logical_and(is_order(alpha), is_step(dt)), pow(dt, kind ? -alpha : alpha),
                                std::numeric_limits<double>::quiet_NaN());
    const Tensor result = (kind ? unit_derivative(rows, alpha, *kind, steps) : unit_integral(rows, alpha)) * factor;
    return moveaxis(from_parts(result, real_type(dtype)), {-1}, {axis});
  };
  return Call(name).attr(axis).attr(kind).attr(steps).run(body, y, alpha, dt);
}

}  // namespace

Tensor derivative_sampled(const Tensor& y, const Tensor& alpha, const Tensor& dt, int64_t axis, Definition kind) {
  return apply("derivative_sampled", y, alpha, dt, axis, kind);
}

Tensor integral_sampled(const Tensor& y, const Tensor& alpha, const Tensor& dt, int64_t axis) {
  return apply("integral_sampled", y, alpha, dt, axis, {});
}

}  // namespace suanzi::fractional
