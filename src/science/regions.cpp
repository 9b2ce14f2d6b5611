#include "science/regions.hpp"

#include <bit>
#include <cmath>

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

}  // namespace

RegionRule::RegionRule(const Integrand& f, const Box& box, const Variation& variation)
    : f_(f),
      box_(box),
      variation_(variation),
      rule_(Rule::almost_closed(design_of(box).nodes, kGap, box.device())),
      points_(std::llround(std::pow(design_of(box).nodes, box.dimensions()))),
      fused_batch_(std::clamp<int64_t>(
          chunk_elements(box.device()) / (points_ * std::max(box.dimensions(), f.components())), 1, 16)),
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

// The slopes are in the rule's own variable.
Box::Mapped RegionRule::place(const Box& box, const Tensor& spans) const {
  const Tensors fields = unstack(spans);
  const Tensor& width = fields[2];
  const Box::Mapped mapped = box.map(scale(rule_.nodes, width, fields[0]), scale(flip(rule_.nodes), width, fields[1]));
  return {mapped.x, mapped.slope * width};
}

Tensors RegionRule::measure(const Tensor& spans) const {
  const Box::Mapped placed = place(box_, spans);
  Tensor terms = stacked(marginals(f_, {unstack(placed.x), unstack(placed.slope * rule_.weights)}));
  for (const Tensors& tangents : variation_.of({terms})) terms = joined({terms, tangents[0]}, 1);
  const Tensor last = entries(terms, 0, box_.dimensions() - 1, 1);
  return {joined({sum(last, -1), sum(abs(last), -1), rule_.error_of(terms, design_of(box_).boldness)}, 0)};
}

void RegionRule::apply(std::span<Region> regions) {
  // Tracing pays once there has been this much work.
  const int64_t worth_fusing = 8 * fused_batch_;
  if (applied_ < worth_fusing && applied_ + std::ssize(regions) >= worth_fusing) {
    measure_.try_to_fuse({describe(regions, fused_batch_)});
  }
  applied_ += std::ssize(regions);

  while (!regions.empty()) {
    // Few different sizes need few plans.
    const int64_t size = measure_.is_fused()
                             ? fused_batch_
                             : std::min<int64_t>(std::bit_ceil(regions.size()), (is_tracing() ? 32 : 4) * fused_batch_);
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
    regions = regions.subspan(batch.size());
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
  const Box::Mapped placed = place(Box(low, high, box_.is_finite()), spans);
  const Tensor stretch = high_shift - low_shift;
  const Grid grid{unstack(placed.x + scale(rule_.nodes, stretch, low_shift)),
                  unstack((placed.slope + stretch) * rule_.weights)};
  return sum(marginals(f_, grid).back(), -1);
}

}  // namespace suanzi::science
