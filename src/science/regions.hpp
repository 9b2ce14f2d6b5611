#pragma once

#include <span>
#include <vector>

#include "science/box.hpp"
#include "science/chunks.hpp"
#include "science/gauss_rule.hpp"
#include "science/values.hpp"

namespace suanzi::science {

// A part of [0, 1]. Its distances from both ends are kept, so that it can be very close to either.
struct Span {
  double below = 0;
  double above = 0;
  double width = 1;

  bool touches_end() const { return below == 0 || above == 0; }
  Span half(bool upper) const { return {below + (upper ? width / 2 : 0), above + (upper ? 0 : width / 2), width / 2}; }
  // Of a span that touches one end: the one from `factor` to twice `factor` widths away from that end.
  Span rung(double factor) const {
    const double near = width * factor, far = 1 - 2 * near;
    return below == 0 ? Span{near, far, near} : Span{far, near, near};
  }
};

// A box within the unit cube, and what a rule found there. While a derivative is being taken, the integrand's
// components are followed by as many for their variation.
struct Region {
  std::vector<Span> spans;
  std::vector<double> values;
  std::vector<double> magnitudes;  // integrals of the absolute value, roughly
  std::vector<double> errors;      // [axes, components]
  bool has_tried_tail = false;
  // The axis along which the values are extrapolated from the rungs outside the region, or -1.
  int tail_axis = -1;
};

// Applies one product rule to any number of regions.
class RegionRule {
 public:
  // The outer nodes are this share of a region's width from its edges.
  static constexpr double kGap = 0x1p-13;

  RegionRule(const Integrand& f, const Box& box, const Variation& variation);

  int64_t points() const { return points_; }
  // Fills in what it finds.
  void apply(std::span<Region> regions);

  // The integrals as [components, regions], with their derivatives. A bound that `moves_all`, which is bool [2, axes],
  // stretches the whole domain, and takes a singularity at that end along. Any other stretches only the regions that
  // touch it, and leaves jumps within the domain where they are.
  Tensor differentiable(std::span<const Region> regions, const Tensor& moves_all) const;

 private:
  // [3, axes, count, 1], with the last region repeated as needed.
  Tensor describe(std::span<const Region> regions, int64_t count) const;
  int64_t fused_batch() const;
  // To as many regions as there are, in one batch of this size.
  void apply_to_first(std::span<Region> regions, int64_t size) const;
  Tensors measure(const Tensor& spans) const;

  const Integrand& f_;
  const Box& box_;
  const Variation& variation_;
  Rule rule_;
  int64_t points_;
  int64_t applied_ = 0;
  Repeated measure_;
};

}  // namespace suanzi::science
