#include "science/adaptive.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "science/tail.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// How near an end the search goes, where floats would allow more. Squares of its inverse do not overflow.
constexpr double kClosest = 0x1p-330;
// Limits on time and on memory.
constexpr int64_t kMostPoints = int64_t{1} << 28, kMostRegions = 1 << 17, kMostNumbers = int64_t{1} << 26;
// An end where regions have become this narrow is taken for singular.
constexpr double kNarrow = 0x1p-8;
// For this many regions, atol does not excuse an error above this share of the integrand's size. After that the
// integrand is taken for noise.
constexpr int64_t kMostCurious = 128;
constexpr double kResolved = 1e-2;
constexpr size_t kFewestWorthARound = 5;

class Search {
 public:
  Search(const Integrand& f, const Box& box, const Variation& variation, double rtol, double atol)
      : f_(f),
        box_(box),
        rule_(f, box, variation),
        low_(needed_values(box.low())),
        high_(needed_values(box.high())),
        rtol_(rtol),
        atol_(atol) {
    std::vector<Region> first{{std::vector<Span>(low_.size())}};
    // On a line, a closer first look costs next to nothing.
    while (low_.size() == 1 && first.size() < 4) halve_all(first);
    add(std::move(first));
    while (!tally()) refine();
  }

  integrate::Estimate estimate() {
    const auto own = [&](const std::vector<double>& numbers) {
      return from_host(numbers.data(), DType::float64, {f_.components()}, box_.device());
    };
    const bool varies = std::ssize(values_) > f_.components();
    return f_.estimate(varies ? differentiable_values() : own(values_), own(errors_));
  }

 private:
  static void halve(const Region& region, int axis, std::vector<Region>& halves) {
    for (bool upper : {false, true})
      halves.emplace_back(Region{region.spans}).spans[axis] = region.spans[axis].half(upper);
  }

  static void halve_all(std::vector<Region>& regions) {
    for (const Region& region : std::exchange(regions, {})) halve(region, 0, regions);
  }

  void add(std::vector<Region> regions) {
    rule_.apply(regions);
    applied_ += std::ssize(regions);
    for (Region& region : regions) {
      for (size_t c = 0; c < region.values.size(); ++c) {
        if (std::isfinite(region.magnitudes[c])) continue;
        fail(ErrorKind::not_converged,
             std::cmp_less(c, f_.components()) ? "the integrand" : "the integrand's derivative", " is not finite ",
             place_of(region), "; the integral may diverge, or the formula overflow there");
      }
      regions_.push_back(std::move(region));
    }
  }

  // Adds up the regions, and says whether the tolerance is met.
  bool tally() {
    const size_t columns = regions_[0].values.size();
    std::vector<long double> values(columns);
    std::vector<double> magnitudes(columns);
    errors_.assign(columns, 0);
    for (const Region& region : regions_) {
      for (size_t c = 0; c < columns; ++c) {
        values[c] += region.values[c];
        magnitudes[c] += region.magnitudes[c];
        for (size_t i = c; i < region.errors.size(); i += columns) errors_[c] += region.errors[i];
      }
    }
    values_.assign(values.begin(), values.end());

    bool is_met = true;
    tolerances_.resize(columns);
    for (size_t c = 0; c < columns; ++c) {
      // A complex element's parts share its tolerance. A variation may well add up to zero.
      const double size = f_.is_complex() ? std::hypot(values_[c], values_[c ^ 1]) : std::abs(values_[c]);
      const double wanted = rtol_ * (std::cmp_less(c, f_.components()) ? size : size + magnitudes[c]);
      tolerances_[c] = std::max(atol_, wanted) * (f_.is_complex() ? std::sqrt(0.5) : 1);
      const double rounding = kRoundings * f_.epsilon() * magnitudes[c];
      if (rounding > tolerances_[c] && errors_[c] < 16 * rounding) {
        fail(ErrorKind::not_converged, "the integrand's rounding alone is ", rounding, ", but the tolerance is ",
             tolerances_[c], "; raise rtol or atol");
      }
      // An estimate that is small only because the rule has barely seen the integrand is worth a closer look.
      if (const double resolved = std::max(kResolved * magnitudes[c], 32 * rounding);
          applied_ < kMostCurious && resolved > 0) {
        tolerances_[c] = std::min(tolerances_[c], std::max(wanted / 2, resolved));
      }
      errors_[c] += rounding;
      is_met = is_met && errors_[c] <= tolerances_[c];
    }
    return is_met;
  }

  // In tolerances, for the worst component.
  double excess(const Region& region, size_t axis) const {
    double worst = 0;
    for (size_t c = 0; c < tolerances_.size(); ++c) {
      const double error = region.errors[axis * tolerances_.size() + c];
      if (error != 0) worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error / tolerances_[c]);
    }
    return worst;
  }

  double excess(const Region& region) const {
    double total = 0;
    for (size_t axis = 0; axis < low_.size(); ++axis) total += excess(region, axis);
    return total;
  }

  // Works on as many of the worst regions as stand in the way, but not on those that are far better than the worst.
  void refine() {
    std::vector<std::pair<double, size_t>> ranking;
    double left = 0;
    for (size_t i = 0; i < regions_.size(); ++i) left += ranking.emplace_back(excess(regions_[i]), i).first;
    const double worst = std::max_element(ranking.begin(), ranking.end())->first;
    std::erase_if(ranking, [&](const auto& entry) { return entry.first < worst / 1024; });
    std::sort(ranking.rbegin(), ranking.rend());

    std::vector<Region> halves;
    for (const auto& [share, i] : ranking) {
      improve(regions_[i], halves);
      left -= share;
      if (left < 0.5) break;
    }
    std::erase_if(regions_, [](const Region& region) { return region.spans.empty(); });
    // On a line, a round costs more than a few regions do, so those few are cut finer at once.
    const auto has_room = [&](const Region& half) {
      return !half.spans[0].touches_end() && can_halve(half.spans[0], 0);
    };
    while (low_.size() == 1 && !halves.empty() && halves.size() < kFewestWorthARound &&
           std::ranges::all_of(halves, has_room)) {
      halve_all(halves);
    }
    add(std::move(halves));
  }

  // A region that is replaced by its halves is left empty.
  void improve(Region& region, std::vector<Region>& halves) {
    int axis = 0;
    for (int other = 1; other < std::ssize(low_); ++other) {
      if (excess(region, other) > excess(region, axis)) axis = other;
    }
    const Span span = region.spans[axis];
    const double finest = resolution(span, axis);
    const int64_t count = std::ssize(regions_) + std::ssize(halves);
    if ((applied_ + std::ssize(halves)) * rule_.points() > kMostPoints || count > kMostRegions ||
        count * std::ssize(region.errors) > kMostNumbers) {
      give_up(region, "it has used all the points that it may");
    }
    // Halving is the safer way, so extrapolation waits until the end's resolution is within its sight.
    if (span.touches_end() && !region.has_tried_tail && span.width <= std::min(kNarrow, finest * 0x1p48) &&
        span.width >= finest * 0x1p10) {
      region.has_tried_tail = true;
      Region tail = extrapolated(rule_, region, axis, finest, f_.components());
      applied_ += std::ilogb(span.width / finest);
      if (excess(tail) < excess(region)) region = std::move(tail);
      return;
    }
    if (!can_halve(span, axis)) give_up(region, "it cannot come any closer");
    halve(region, axis, halves);
    region = {};
  }

  bool can_halve(const Span& span, int axis) const {
    return span.width >= resolution(span, axis) * (span.touches_end() ? 4 / RegionRule::kGap : 128);
  }

  // The least step in u that moves x, or u itself.
  double resolution(const Span& span, int axis) const {
    const double bound = span.below <= span.above ? low_[axis] : high_[axis], length = high_[axis] - low_[axis];
    const double in_x = std::isfinite(bound) ? std::abs(bound) / (std::isfinite(length) ? std::abs(length) : 1) : 0;
    return std::max(kClosest, kEpsilon * std::max(in_x, std::min(span.below, span.above)));
  }

  std::string place_of(const Region& region) const {
    const auto corner = [&](double share) {
      std::vector<double> u, v;
      for (const Span& span : region.spans) {
        u.push_back(span.below + span.width * share);
        v.push_back(span.above + span.width * (1 - share));
      }
      std::string text;
      for (double x : needed_values(box_.map(asarray(u, box_.device()), asarray(v, box_.device())).x)) {
        text += text_of(text.empty() ? "(" : ", ", x);
      }
      return text + ")";
    };
    return text_of("between ", corner(RegionRule::kGap), " and ", corner(1 - RegionRule::kGap));
  }

  [[noreturn]] void give_up(const Region& region, std::string_view reason) const {
    size_t c = 0;
    while (errors_[c] <= tolerances_[c]) ++c;
    fail(ErrorKind::not_converged, std::cmp_less(c, f_.components()) ? "the integral" : "the integral's derivative",
         " does not converge: its estimate is ", values_[c], " with an error of ", errors_[c], ", which is worst ",
         place_of(region), ", and ", reason,
         ". It may diverge; otherwise split the domain there, or raise rtol or atol");
  }

  // The same sum once more, in the caller's trace.
  Tensor differentiable_values() const {
    std::vector<Region> plain, rungs;
    std::vector<uint8_t> is_singular(2 * low_.size());
    for (const Region& region : regions_) {
      for (size_t axis = 0; axis < low_.size(); ++axis) {
        const Span& span = region.spans[axis];
        if (span.touches_end() && span.width <= kNarrow) is_singular[(span.above == 0 ? low_.size() : 0) + axis] = 1;
      }
      if (region.tail_axis < 0) {
        plain.push_back({region.spans});
      } else {
        for (Region& rung : ladder(region, region.tail_axis, 0)) rungs.push_back(std::move(rung));
      }
    }
    const Tensor moves_all = from_host(is_singular.data(), DType::boolean, {2, box_.dimensions()}, box_.device());
    Tensor values = sum(rule_.differentiable(plain, moves_all), 1);
    if (rungs.empty()) return values;
    const Dims runs{f_.components(), std::ssize(rungs) / kRungs, kRungs};
    return values + sum(tails_after(reshape(rule_.differentiable(rungs, moves_all), runs)), {1, 2});
  }

  const Integrand& f_;
  const Box& box_;
  RegionRule rule_;
  const std::vector<double> low_, high_;
  const double rtol_, atol_;
  std::vector<Region> regions_;
  int64_t applied_ = 0;
  std::vector<double> values_, errors_, tolerances_;
};

}  // namespace

integrate::Estimate adapt(const UnaryFunction& function, const Box& box, double rtol, double atol) {
  if (box.dimensions() > integrate::kMaxAdaptiveDimensions) {
    fail(ErrorKind::invalid_argument, "there are ", box.dimensions(), " dimensions, but the rule adapts in ",
         integrate::kMaxAdaptiveDimensions, " at most; give n, or use monte_carlo");
  }
  const Variation variation;
  const Integrand f(function);
  return Search(f, box, variation, rtol, atol).estimate();
}

}  // namespace suanzi::science
