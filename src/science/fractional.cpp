#include "suanzi/fractional.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/promotion.hpp"
#include "science/chunks.hpp"
#include "science/order.hpp"
#include "science/values.hpp"
#include "suanzi/suanzi.hpp"

// With T = t - lower and s = lower + T u, each operator is a power of T over gamma(1 + beta), times the mean of some
// g(s) under the density beta (1 - u)^(beta - 1). As beta goes to 0, that density crowds into u = 1, where no rule's
// nodes can follow it. So g(t) is taken out exactly, and a tanh-sinh rule sums the rest, which vanishes there. Its
// nodes do not depend on alpha, and they resolve any power of s - lower too.
namespace suanzi::fractional {
namespace {

using namespace science;

enum class Operator : uint8_t { integral, caputo, riemann_liouville };

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// How far a rule may be from the one with every other node. Its own error is then about the square of that.
constexpr double kAgreement = 1e-9;

// One row for each of these, and a column for each node.
enum Field : uint8_t { kPosition, kLogRest, kWeight, kSign, kFields };
// Sums over the nodes. Alternating signs give the difference from the rule of every other node, and plain sums leave
// the density out. The last two are the same, alternating and absolute, for f itself.
enum Sum : uint8_t { kRule, kAlternating, kAbsolute, kPlain, kPlainAlternating, kRoughness, kSpread };

// A larger rule has finer steps and reaches nearer to the ends, the lower one above all.
std::vector<double> tanh_sinh_nodes(int64_t n, int64_t first, int64_t count) {
  const double size = std::log(n), reach = std::min(0.3 + 0.72 * size, 3.3);
  const double start = -std::min(0.3 + 0.72 * size + std::max(size - 3.3, 0.0) / 2, 5.0);
  const double step = (reach - start) / static_cast<double>(n - 1);
  std::vector<double> table(kFields * count);
  for (int64_t i = 0; i < count; ++i) {
    const double x = start + step * static_cast<double>(first + i), odds = std::exp(std::numbers::pi * std::sinh(x));
    table[kPosition * count + i] = odds / (1 + odds);
    table[kLogRest * count + i] = -std::log1p(odds);
    table[kWeight * count + i] = step * std::numbers::pi * std::cosh(x) * odds / (1 + odds) / (1 + odds);
    table[kSign * count + i] = (first + i) % 2 == 0 ? 1 : -1;
  }
  return table;
}

class Quadrature {
 public:
  Quadrature(Operator kind, const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower)
      : kind_(kind), f_(f), alpha_(real_argument("alpha", alpha)), lower_(real_argument("lower", lower)) {
    t_ = real_argument("t", t);
    dtype_ = inexact_type(common_type({t, alpha, lower}));
    steps_ = check_order(alpha_);
    require_all(isfinite(lower_), "lower", lower_, "finite");
    const Tensor is_later = logical_and(isfinite(t_), greater_equal(t_, lower_));
    require_all(is_later, "t", t_, "finite and not below lower");
    is_valid_ = logical_and(is_later, is_order(alpha_));

    // What f captures may add to the shape.
    const Tensor probe = f(broadcast_to(t_, is_valid_.shape()));
    require_kinds("f's result", probe.dtype(), kAnyKind);
    shape_ = broadcast_shapes(is_valid_.shape(), probe.shape());
    device_ = is_valid_.device();
    t_ = broadcast_to(t_, shape_);
    elapsed_ = t_ - lower_;
    beta_ = kind == Operator::integral ? alpha_ : by_steps(steps_, alpha_, 1 - alpha_, 2 - alpha_);
    // No node is rounded onto the lower limit, where f may be singular.
    least_offset_ = stop_gradient(minimum(abs(lower_) * kEpsilon, elapsed_));
    const Jet jet = jet_at(expand_dims(t_, {0}));
    at_t_ = integrand(jet, elapsed_);
    value_at_t_ = jet.value;
    if (kind == Operator::caputo) primitive_at_t_ = primitive(jet);
  }

  struct Attempt {
    Tensor mean;
    Tensor disagreement;  // with the rule of every other node
    Tensor other_error;
    Tensor tolerance;
    Tensor is_smooth = true;
  };

  Attempt attempt(int64_t n) const {
    const auto nodes = [&](int64_t first, int64_t count) {
      return Tensors{from_host(tanh_sinh_nodes(n, first, count).data(), DType::float64, {kFields, count}, device_)};
    };
    const auto sums = [&](const Tensors& arguments, int64_t /*count*/) { return sums_over(arguments[0]); };
    const int64_t chunk = ChunkedSum::chunk_length(n, at_t_.size(), device_);
    const Tensors totals = ChunkedSum(n, chunk, device_, {nodes, sums}).total();

    // No finer rule would mend the rounding of the nodes, or of a g whose terms cancel.
    const Tensor size = totals[kAbsolute] + abs(at_t_), precision = kAgreement + 8 * least_offset_ / elapsed_;
    const Tensor cancelled = kind_ == Operator::caputo ? primitive_at_t_ / elapsed_ : value_at_t_;
    Attempt found{at_t_ + totals[kRule], totals[kAlternating], {}, size * precision + 64 * kEpsilon * abs(cancelled)};
    const Tensor offset = offsets_at(full(column(1), tanh_sinh_nodes(n, 0, 1)[kPosition], {}, device_));
    const Jet nearest = jet_at(lower_ + offset);
    if (kind_ == Operator::caputo) {
      account_for_start(found, totals, primitive(nearest), size);
      // A derivative shows nothing of a jump, or of a kink above order 1, but either slows the rule on f itself.
      const Tensor allowed = totals[kSpread] * precision + 64 * kEpsilon * (1 + abs(value_at_t_));
      found.is_smooth = logical_or(less_equal(abs(totals[kRoughness]), allowed), equal(beta_, 0));
    } else {
      found.other_error = abs(integrand(nearest, offset)) * offset / elapsed_;
    }
    return found;
  }

  Tensor converged_mean() const {
    for (int64_t n = 65;; n = 2 * n - 1) {
      const Attempt found = attempt(n);
      Tensor is_met = less_equal(maximum(abs(found.disagreement), found.other_error), found.tolerance);
      is_met = logical_and(is_met, found.is_smooth);
      for (const Tensors& tangents : variation_.of({found.mean, found.disagreement})) {
        is_met =
            logical_and(is_met, less_equal(abs(tangents[1]), 100 * (kAgreement * abs(tangents[0]) + found.tolerance)));
      }
      // An integral over nothing needs no rule.
      const Tensor is_done = logical_or(logical_and(is_met, isfinite(found.mean)), equal(elapsed_, 0));
      const Tensor failures = where(is_done, -HUGE_VAL, t_);
      const double last = failures.size() == 0 ? -HUGE_VAL : needed_values(max(failures))[0];
      if (last == -HUGE_VAL) return found.mean;
      if (n == kMaxNodes || !surely(logical_or(is_done, isfinite(found.mean)))) {
        fail(
            ErrorKind::not_converged, "it does not converge at t = ", last,
            ". Between lower and t, f may have a kink, a jump, a value that is not finite or too many oscillations, or "
            "it may be too singular at lower. The functions for samples take any f");
      }
    }
  }

  Tensor result_from(const Tensor& mean) const {
    const Tensor is_empty = equal(elapsed_, 0);
    const Tensor power = pow(where(is_empty, 1, elapsed_), kind_ == Operator::riemann_liouville ? -alpha_ : beta_);
    Tensor result = mean * power / gamma(1 + beta_);
    if (!surely(logical_not(is_empty))) result = where(is_empty, at_lower_limit(), result);
    return from_parts(squeeze(where(is_valid_, result, std::numeric_limits<double>::quiet_NaN()), 1), dtype_);
  }

 private:
  // f and as many of its derivatives as are needed, each as [parts, nodes, shape...].
  struct Jet {
    Tensor value;
    Tensor first;
    Tensor second;
  };

  Dims column(int64_t nodes) const {
    Dims shape = Dims::filled(shape_.size(), 1);
    shape.insert(0, nodes);
    return shape;
  }

  Jet jet_at(const Tensor& s) const {
    const Function value = [&](const Tensors& x) {
      const Tensor y = f_(x[0]);
      if (y.shape() != s.shape() && !y.is_weak()) {
        fail(ErrorKind::dimensions_mismatch, "f gives shape ", y.shape(), " for ", s.shape(),
             ", but must be elementwise");
      }
      return Results(in_parts(y.is_weak() ? full(s.shape(), y, {}, device_) : to_device(y, device_)));
    };
    if (kind_ == Operator::integral) return {value({s}).values[0]};
    const auto with_derivatives = [&](const Function& g, const Tensors& x) {
      Derivatives all = jvp(g, x, {broadcast_to(ones({}, DType::float64, device_), s.shape())});
      all.values.push_back(all.derivatives.back());
      return all.values;
    };
    const Function first = [&](const Tensors& x) { return Results(with_derivatives(value, x)); };
    const Tensors all = steps_ == Steps::one ? first({s}).values : with_derivatives(first, {s});
    return {all[0], all[1], all.back()};
  }

  // Riemann and Liouville's derivative of the integral is taken under the integral sign, after the change to u.
  Tensor integrand(const Jet& jet, const Tensor& offset) const {
    if (kind_ == Operator::integral) return jet.value;
    if (kind_ == Operator::caputo) return by_steps(steps_, alpha_, jet.first, jet.second);
    Tensor once = beta_ * jet.value + offset * jet.first;
    if (steps_ == Steps::one) return once;
    const Tensor twice = (beta_ - 1) * once + offset * ((beta_ + 1) * jet.first + offset * jet.second);
    return by_steps(steps_, alpha_, once, twice);
  }

  // The function whose derivative is Caputo's integrand.
  Tensor primitive(const Jet& jet) const { return by_steps(steps_, alpha_, jet.value, jet.first); }

  Tensor offsets_at(const Tensor& positions) const { return maximum(elapsed_ * positions, least_offset_); }

  Tensors sums_over(const Tensor& table) const {
    const auto field = [&](Field row) { return reshape(index(table, {row}), column(table.shape()[1])); };
    const auto total = [](const Tensor& terms) { return sum(terms, 1, true); };
    const Tensor offsets = offsets_at(field(kPosition));
    const Jet jet = jet_at(lower_ + offsets);
    const Tensor rest = integrand(jet, offsets) - at_t_;
    const Tensor plain = field(kWeight), weights = beta_ * plain * exp((beta_ - 1) * field(kLogRest));
    Tensors totals{total(rest * weights), total(rest * (weights * field(kSign))), total(abs(rest) * weights)};
    if (kind_ == Operator::caputo) {
      const Tensor alternating = plain * field(kSign), change = jet.value - value_at_t_;
      totals.append_range(std::array{total(rest * plain), total(rest * alternating), total(change * alternating),
                                     total(abs(change) * plain)});
    }
    return totals;
  }

  // Caputo's g is a derivative, so its plain integral is known. What the rule misses of that lies before the first
  // node, where the density is beta. More than can lie there is a jump, which the derivative does not show, unless it
  // is as small as the rounding in a formula such as 1 - cos(s).
  void account_for_start(Attempt& found, const Tensors& totals, const Tensor& at_first_node, const Tensor& size) const {
    const Tensor at_lower = primitive(jet_at(expand_dims(broadcast_to(lower_, shape_), {0})));
    const Tensor start = where(isnan(at_lower), at_first_node, at_lower);
    const Tensor missed = (primitive_at_t_ - start) / elapsed_ - (at_t_ + totals[kPlain]);
    const Tensor rounding = 16 * kEpsilon * ((abs(primitive_at_t_) + abs(start)) / elapsed_ + size);
    const Tensor room = 8 * abs(at_first_node - start) / elapsed_ + rounding;
    const Tensor is_added = logical_and(greater(abs(missed), rounding), less_equal(abs(missed), room));
    found.mean = found.mean + where(is_added, beta_ * missed, 0);
    found.disagreement = found.disagreement - where(is_added, beta_ * totals[kPlainAlternating], 0);
    found.other_error = beta_ * (abs(missed) - room - 1e-6 * size - 64 * kEpsilon / elapsed_);
  }

  // The limit as t comes down to it.
  Tensor at_lower_limit() const {
    if (kind_ == Operator::riemann_liouville) {
      const Jet jet = jet_at(expand_dims(t_, {0}));
      return where(equal(alpha_, 1), jet.first, initial_terms(jet.value, jet.first, alpha_, 0.0));
    }
    Tensor regular = times_or_zero(at_t_, pow(elapsed_, beta_)) / gamma(1 + beta_);
    const Tensor is_regular = isfinite(at_t_);
    if (surely(is_regular)) return regular;
    // A g that is singular there is taken for a power of s - lower, which is measured close by.
    const Tensor start = expand_dims(t_, {0});
    const Tensor near = start + maximum(abs(start) * 0x1p-40, 0x1p-200) - start, far = start + 2 * near - start;
    const Tensor g = integrand(jet_at(start + near), near);
    const Tensor power = log(integrand(jet_at(start + far), far) / g) / log(far / near), excess = power + beta_;
    const Tensor level = g * pow(near, beta_) * gamma(1 + power) / gamma(1 + excess);
    const Tensor singular = where(greater(excess, 1e-6), 0, where(less(excess, -1e-6), g * HUGE_VAL, level));
    return where(is_regular, regular, stop_gradient(where(isfinite(g), where(equal(g, 0), 0, singular), g)));
  }

  const Variation variation_;
  const Operator kind_;
  const UnaryFunction& f_;
  const Tensor alpha_, lower_;
  Tensor t_, elapsed_, beta_, least_offset_, is_valid_;
  Tensor at_t_, value_at_t_, primitive_at_t_;  // of g, f and g's primitive
  Steps steps_;
  Dims shape_;
  DType dtype_;
  Device device_;
};

Tensor apply(Operator kind, const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower,
             std::optional<int64_t> n) {
  if (n && (*n < 2 || *n > kMaxNodes)) fail(ErrorKind::invalid_argument, "n is ", *n, ", but must be 2 to ", kMaxNodes);
  const Quadrature quadrature(kind, f, t, alpha, lower);
  return quadrature.result_from(n ? quadrature.attempt(*n).mean : quadrature.converged_mean());
}

}  // namespace

Tensor derivative(const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower, Definition kind,
                  std::optional<int64_t> n) {
  return named("derivative", [&] {
    if (kind == Definition::grunwald_letnikov) {
      fail(ErrorKind::invalid_argument,
           "kind is grunwald_letnikov, which is for samples; its limit for a function is riemann_liouville");
    }
    return apply(kind == Definition::caputo ? Operator::caputo : Operator::riemann_liouville, f, t, alpha, lower, n);
  });
}

Tensor integral(const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower,
                std::optional<int64_t> n) {
  return named("integral", [&] { return apply(Operator::integral, f, t, alpha, lower, n); });
}

}  // namespace suanzi::fractional
