#include "science/regions.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "core/layout.hpp"
#include "cpu/thread_pool.hpp"
#include "ops/call.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {
namespace {

// By the number of dimensions. With more of them, halving costs more, so there are fewer nodes and less caution.
struct Design {
  int nodes;
  int boldness;
};
constexpr Design kDesigns[integrate::kMaxAdaptiveDimensions] = {{20, 0}, {14, 1}, {12, 2}, {10, 3},
                                                                {8, 3},  {8, 3},  {6, 2},  {6, 2}};

const Design& design_of(const Box& box) { return kDesigns[box.dimensions() - 1]; }

Rule rule_for(const Box& box) {
  // Finding the nodes would be a fifth of a simple integral. Never destroyed, as one may run while the process exits.
  static const auto& rules = *new auto([] {
    std::array<Rule, std::size(kDesigns)> made;
    for (size_t i = 0; i < made.size(); ++i) made[i] = Rule::almost_closed(kDesigns[i].nodes, RegionRule::kGap, {});
    return made;
  }());
  const Rule& rule = rules[box.dimensions() - 1];
  return box.device().is_cpu() ? rule : Rule::almost_closed(design_of(box).nodes, RegionRule::kGap, box.device());
}

// The slopes are in the rule's own variable.
Box::Mapped place(const Box& box, const Tensor& nodes, const Tensor& spans) {
  const Tensors fields = unstack(spans);
  const Tensor& width = fields[2];
  const Box::Mapped mapped = box.map(scale(nodes, width, fields[0]), scale(flip(nodes), width, fields[1]));
  return {mapped.x, mapped.slope * width};
}

}  // namespace

RegionRule::RegionRule(const Integrand& f, const Box& box, const Variation& variation)
    : f_(f),
      box_(box),
      variation_(variation),
      rule_(rule_for(box)),
      points_(std::llround(std::pow(design_of(box).nodes, box.dimensions()))),
      measure_([this](const Tensors& arguments) { return measure(arguments[0]); }) {}

Tensor RegionRule::describe(std::span<const Region> regions, int64_t count) const {
  std::vector<double> numbers;
  for (double Span::* field : {&Span::below, &Span::above, &Span::width}) {
    for (int64_t axis = 0; axis < box_.dimensions(); ++axis) {
      for (int64_t i = 0; i < count; ++i) {
        numbers.push_back(regions[std::min(i, std::ssize(regions) - 1)].spans[axis].*field);
      }
    }
  }
  return from_host(numbers.data(), DType::float64, {3, box_.dimensions(), count, 1}, box_.device());
}

int64_t RegionRule::fused_batch() const {
  const int64_t elements = points_ * std::max(box_.dimensions(), f_.components());
  return std::clamp<int64_t>(chunk_elements(box_.device()) / elements, 1, 16);
}

// What comes before the integrand and what comes after are an operator each, whose plans all integrals share.
Tensors RegionRule::measure(const Tensor& spans) const {
  const auto locate = [&](const Tensor& spans, const Tensor& low, const Tensor& high, const Tensor& nodes) {
    return points_of(unstack(place(Box(low, high, box_.is_finite()), nodes, spans).x));
  };
  const auto tabulate = [&](const Tensor& values, const Tensor& spans, const Tensor& low, const Tensor& high,
                            const Tensor& nodes, const Tensor& weights, const Tensor& null_rules) {
    const Tensor slope = place(Box(low, high, box_.is_finite()), nodes, spans).slope;
    Tensor terms = stacked(marginals(values, unstack(slope * weights)));
    // There is a variation only within a trace, where no plan is kept.
    for (const Tensors& tangents : variation_.of({terms})) terms = joined({terms, tangents[0]}, 1);
    const Tensor last = entries(terms, 0, box_.dimensions() - 1, 1);
    const Tensor errors = Rule{nodes, weights, null_rules}.error_of(terms, design_of(box_).boldness);
    return joined({sum(last, -1), sum(abs(last), -1), errors}, 0);
  };
  const Tensor &low = box_.low(), &high = box_.high();
  const Tensor values = f_(Call("gauss").attr(box_.is_finite()).run(locate, spans, low, high, rule_.nodes));
  return {Call("gauss")
              .attr(box_.is_finite())
              .run(tabulate, values, spans, low, high, rule_.nodes, rule_.weights, rule_.null_rules)};
}

void RegionRule::apply(std::span<Region> regions) {
  // Tracing pays once there has been this much work.
  const int64_t worth_fusing = 8 * fused_batch();
  if (applied_ < worth_fusing && applied_ + std::ssize(regions) >= worth_fusing) {
    measure_.try_to_fuse({describe(regions, fused_batch())});
  }
  applied_ += std::ssize(regions);

  if (measure_.is_fused() && box_.device().is_cpu()) {
    const int64_t size = fused_batch();
    return cpu::parallel_for(ceil_divide(std::ssize(regions), size),
                             [&](int64_t batch) { apply_to_first(regions.subspan(batch * size), size); });
  }
  while (!regions.empty()) {
    // Few different sizes need few plans.
    const int64_t size =
        measure_.is_fused() ? fused_batch()
                            : std::min<int64_t>(std::bit_ceil(regions.size()), (is_tracing() ? 32 : 4) * fused_batch());
    apply_to_first(regions, size);
    regions = regions.subspan(std::min<size_t>(size, regions.size()));
  }
}

void RegionRule::apply_to_first(std::span<Region> regions, int64_t size) const {
  const std::span<Region> batch = regions.first(std::min<size_t>(size, regions.size()));
  const Tensor table = measure_({describe(batch, size)})[0];
  const std::vector<double> found = needed_values(table);
  const int64_t components = table.shape()[1];
  for (int64_t i = 0; i < std::ssize(batch); ++i) {
    const auto rows = [&](int64_t first, int64_t count) {
      std::vector<double> numbers(count * components);
      for (size_t k = 0; k < numbers.size(); ++k) numbers[k] = found[(first * components + k) * size + i];
      return numbers;
    };
    batch[i].values = rows(0, 1);
    batch[i].magnitudes = rows(1, 1);
    batch[i].errors = rows(2, box_.dimensions());
  }
}

Tensor RegionRule::differentiable(std::span<const Region> regions, const Tensor& moves_all) const {
  const Tensor spans = describe(regions, std::ssize(regions));
  // A bound is the sum of what the map sees and a shift that is zero, but has the rest of its derivative.
  const auto divide = [&](const Tensor& bound, int64_t end) {
    const Tensor seen = where(index(moves_all, {end}), bound, stop_gradient(bound));
    const Tensor shift = expand_dims(where(isfinite(bound), bound - seen, 0), {1, 2});
    return std::pair(seen, where(equal(index(spans, {end}), 0), shift, 0));
  };
  const auto [low, low_shift] = divide(box_.low(), 0);
  const auto [high, high_shift] = divide(box_.high(), 1);
  const Box::Mapped placed = place(Box(low, high, box_.is_finite()), rule_.nodes, spans);
  const Tensor stretch = high_shift - low_shift;
  const Tensor points = points_of(unstack(placed.x + scale(rule_.nodes, stretch, low_shift)));
  return sum(marginals(f_(points), unstack((placed.slope + stretch) * rule_.weights)).back(), -1);
}

}  // namespace suanzi::science
