#include "science/gauss_rule.hpp"

#include <cmath>
#include <numbers>

#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {
namespace {

constexpr int kNullRules = 6;

// Legendre's polynomials at x, from degree 0 up.
void fill_legendre(double x, std::vector<double>& p) {
  p[0] = 1;
  p[1] = x;
  for (size_t k = 1; k + 1 < p.size(); ++k) p[k + 1] = x * p[k] + (x * p[k] - p[k - 1]) * (k / (k + 1.0));
}

// The rule whose nodes on [-1, 1] are the roots of P(n) - c P(n - 2). That is Gauss's rule for a three-term recurrence
// whose last step is changed, so Christoffel's formula gives its weights. `guess` is near the root at an index.
template <class Guess>
Rule rule_from_roots(int64_t n, double c, const Guess& guess, Device device) {
  std::vector<double> nodes(n), weights(n), null_rules(n * kNullRules), p(n + 1);
  const auto slope = [&](int64_t k, double x) { return k < 1 ? 0 : k * (p[k - 1] - x * p[k]) / ((1 - x) * (1 + x)); };
  for (int64_t i = 0; i < (n + 1) / 2; ++i) {
    double x = guess(i);
    for (double step = 1; std::abs(step) > 1e-14; x -= step) {
      fill_legendre(x, p);
      step = (p[n] - (n < 2 ? 0 : c * p[n - 2])) / (slope(n, x) - c * slope(n - 2, x));
    }
    fill_legendre(x, p);
    const double last_norm = n < 2 ? 1 : 1 + c * n / (n - 1.0);
    double squares = (2 * n - 1) * p[n - 1] * p[n - 1] / last_norm;
    for (int64_t k = 0; k + 1 < n; ++k) squares += (2 * k + 1) * p[k] * p[k];

    for (const auto& [index, sign] : {std::pair{i, -1.0}, {n - 1 - i, 1.0}}) {
      nodes[index] = (1 + sign * x) / 2;
      weights[index] = 1 / squares;
      // Degree 0 is the integral itself, which only a single node needs as its error.
      for (int64_t k = n - 1; k >= std::max<int64_t>(n - kNullRules, n == 1 ? 0 : 1); --k) {
        const double norm = std::sqrt((2 * k + 1) / (k == n - 1 ? last_norm : 1));
        null_rules[index * kNullRules + n - 1 - k] = (k % 2 == 0 ? 1 : sign) * norm * p[k];
      }
    }
  }
  return {asarray(nodes, device), asarray(weights, device),
          from_host(null_rules.data(), DType::float64, {n, kNullRules}, device)};
}

}  // namespace

Rule Rule::legendre(int64_t n, Device device) {
  return rule_from_roots(n, 0, [&](int64_t i) { return std::cos(std::numbers::pi * (i + 0.75) / (n + 0.5)); }, device);
}

Rule Rule::almost_closed(int64_t n, double gap, Device device) {
  std::vector<double> p(n + 1);
  fill_legendre(1 - 2 * gap, p);
  const auto guess = [&](int64_t i) { return i == 0 ? p[1] : std::cos(std::numbers::pi * (i + 0.25) / (n - 0.5)); };
  return rule_from_roots(n, p[n] / p[n - 2], guess, device);
}

Tensor Rule::error_of(const Tensor& terms, int boldness) const {
  // Coefficients are taken in pairs, as symmetry makes every other one vanish.
  constexpr double kSlowFall = 0.4, kSafety = 2;
  const Tensor sizes = abs(matmul(stop_gradient(terms), null_rules));
  const auto pair = [&](int64_t i) {
    return index(sizes, {Ellipsis(), 2 * i}) + index(sizes, {Ellipsis(), 2 * i + 1});
  };
  const Tensor last = pair(0), middle = pair(1);
  const Tensor fall = maximum(last / middle, middle / pair(2)) / kSlowFall;
  return kSafety * where(less(fall, 1), last * pow(fall, boldness), maximum(last, middle));
}

Tensor points_of(const Tensors& coordinates) {
  const int64_t rules = coordinates[0].shape()[0];
  int64_t earlier = 1, later = 1;
  for (const Tensor& axis : coordinates) later *= axis.shape()[1];
  Tensors rows;
  for (const Tensor& axis : coordinates) {
    const int64_t nodes = axis.shape()[1];
    later /= nodes;
    rows.push_back(reshape(broadcast_to(expand_dims(axis, {1, 3}), {rules, earlier, nodes, later}), {-1}));
    earlier *= nodes;
  }
  return stacked(rows);
}

Tensors marginals(Tensor values, const Tensors& weights) {
  const int64_t axes = std::ssize(weights), rules = weights[0].shape()[0], components = values.shape()[0];
  const auto nodes_of = [&](int64_t axis) { return weights[axis].shape()[1]; };
  if (axes > 1 && nodes_of(0) == 1) {
    // An axis of one node only scales the next one's weights, which saves two passes over the values.
    Tensors rest(weights.begin() + 1, weights.end());
    rest[0] = weights[0] * rest[0];
    Tensors sums = marginals(std::move(values), rest);
    sums.insert(sums.begin(), sum(sums.back(), -1, true));
    return sums;
  }

  // For each axis, the product rule's weights on the axes after it.
  Tensors later(axes);
  std::vector<int64_t> later_points(axes, 1);
  for (int64_t axis = axes - 1; axis > 0; --axis) {
    later_points[axis - 1] = later_points[axis] * nodes_of(axis);
    const Tensor& own = weights[axis];
    later[axis - 1] = axis == axes - 1 ? own
                                       : reshape(expand_dims(own, {2}) * expand_dims(later[axis], {1}),
                                                 {rules, later_points[axis - 1]});
  }

  // Each axis in turn is summed away, so that all but the first see few values.
  Tensors sums;
  for (int64_t axis = 0; axis + 1 < axes; ++axis) {
    values = reshape(values, {components, rules, nodes_of(axis), later_points[axis]});
    sums.push_back(times_or_zero(sum(times_or_zero(values, expand_dims(later[axis], {1})), 3), weights[axis]));
    values = sum(times_or_zero(values, expand_dims(weights[axis], {2})), 2);
  }
  sums.push_back(times_or_zero(reshape(values, {components, rules, nodes_of(axes - 1)}), weights.back()));
  return sums;
}

}  // namespace suanzi::science
