#include "science/box.hpp"

#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/promotion.hpp"
#include "ops/random_bits.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {
namespace {

Tensor ends_of(const integrate::Bounds& bounds, Tensor integrate::Bounds::value_type::* end) {
  if (bounds.empty()) fail(ErrorKind::invalid_argument, "bounds is empty, but must have a (low, high) for each axis");
  Tensors ends;
  for (const auto& pair : bounds) {
    const Tensor& bound = pair.*end;
    if (bound.ndim() != 0) {
      fail(ErrorKind::dimensions_mismatch, "a bound has shape ", bound.shape(),
           ", but must have rank 0; use vmap for a batch of domains");
    }
    ends.push_back(real_argument("a bound", bound));
  }
  return stacked(ends);
}

}  // namespace

Box::Box(const integrate::Bounds& bounds)
    : Box(ends_of(bounds, &integrate::Bounds::value_type::first),
          ends_of(bounds, &integrate::Bounds::value_type::second), false) {
  if (!high_.device().is_cpu()) low_ = to_device(low_, high_.device());
  high_ = to_device(high_, device());
  const std::optional<Tensor> ends = known(stacked({low_, high_}));
  if (!ends) return;
  is_finite_ = true;
  for (double end : needed_values(*ends)) {
    if (std::isnan(end)) fail(ErrorKind::invalid_argument, "a bound is NaN");
    is_finite_ = is_finite_ && std::isfinite(end);
  }
}

Box::Box(const Tensor& low, const Tensor& high, bool is_finite) : low_(low), high_(high), is_finite_(is_finite) {}

Box::Mapped Box::map(const Tensor& u, const Tensor& v) const {
  Dims column = Dims::filled(u.ndim(), 1);
  column[0] = dimensions();
  const Tensor low = reshape(low_, column), high = reshape(high_, column);
  const auto linear = [&](const Tensor& a, const Tensor& b) {
    const Tensor length = b - a, x = scale(u, length, a);
    return Mapped{v.defined() ? where(less(v, u), scale(v, -length, b), x) : x, length};
  };
  if (is_finite_) return linear(low, high);

  // An infinite high end adds u / v, and an infinite low end v / u. Two of them make the usual s / (1 - s^2).
  const Tensor has_low = isfinite(low), has_high = isfinite(high), has_both = logical_and(has_low, has_high);
  const Tensor a = where(has_low, low, 0), b = where(has_high, high, 0), rest = v.defined() ? v : 1 - u;
  const Tensor factor = where(logical_or(has_low, has_high), 1, abs(sign(high) - sign(low)) / 8);
  const Tensor down = where(has_low, 0, sign(low) * factor), up = where(has_high, 0, sign(high) * factor);
  const Mapped finite = linear(a, b);
  return {where(has_both, finite.x, a + b + (up * u / rest + down * rest / u)),
          where(has_both, finite.slope, up / square(rest) - down / square(u))};
}

Integrand::Integrand(const UnaryFunction& f, const Box& box) : f_(f) {
  // Not as many points as dimensions, which would hide an integrand that has mixed up its axes.
  const std::vector<double> inside = box.dimensions() == 2 ? std::vector{0.3, 0.4, 0.7} : std::vector{0.3, 0.7};
  call(box.map(reshape(asarray(inside, box.device()), {1, -1})).x);
}

Tensor Integrand::call(const Tensor& coordinates) const {
  const Tensor points = matrix_transpose(coordinates);
  const Tensor y = f_(points);
  require_kinds("the integrand's result", y.dtype(), kAnyKind);
  if (y.ndim() == 0 || y.shape()[0] != points.shape()[0]) {
    fail(ErrorKind::dimensions_mismatch, "the integrand gives shape ", y.shape(), " for points of shape ",
         points.shape(), ", but its first axis must be the points");
  }
  if (!std::exchange(has_learnt_, true)) {
    shape_ = y.shape().range(1, y.ndim());
    dtype_ = y.dtype();
    components_ = element_count(shape_) * (is_complex() ? 2 : 1);
  }
  return to_device(y, coordinates.device());
}

Tensor Integrand::operator()(const Tensor& coordinates) const {
  const Tensor y = call(coordinates);
  if (y.shape().range(1, y.ndim()) != shape_ || suanzi::is_complex(y) != is_complex()) {
    fail(ErrorKind::dimensions_mismatch, "the integrand gave ", dtype_, " of shape ", shape_,
         " for each point, and then ", y.dtype(), " of shape ", y.shape().range(1, y.ndim()));
  }
  const Tensor rows = reshape(is_complex() ? as_real(y) : y, {y.shape()[0], components_});
  return in_dtype(matrix_transpose(rows), DType::float64);
}

double Integrand::epsilon() const { return std::ldexp(1.0, 1 - random::precision_of(real_type(inexact_type(dtype_)))); }

integrate::Estimate Integrand::estimate(const Tensor& values, const Tensor& errors) const {
  const auto shaped = [&](const Tensor& components) {
    return reshape(is_complex() ? as_complex(reshape(components, {components_ / 2, 2})) : components, shape_);
  };
  return {shaped(values), stop_gradient(abs(shaped(errors)))};
}

}  // namespace suanzi::science
