#pragma once

#include "science/regions.hpp"

// Near a singular end other than 0, floats are too coarse to halve the way in: a fortieth of the integral of
// (1 - x)^-0.9 lies within one rounding of 1. So the last region, the tail, is extrapolated from the rungs outside it,
// each of which is twice as far from the end as the one before.
namespace suanzi::science {

inline constexpr int kRungs = 4;

// The rungs that a region's tail is extrapolated from, outermost first, and then `inner` more that lie within it.
std::vector<Region> ladder(const Region& region, int axis, int inner);

// From the integrals over the rungs, along the last axis: the tail that follows each run of kRungs.
Tensor tails_after(const Tensor& rungs);

// The region with its values extrapolated. Its errors are infinite if the integral diverges, and cover any departure
// from the extrapolation that shows down to `resolution`, the spacing of floats at that end. The first `components`
// are the integrand's own.
Region extrapolated(RegionRule& rule, const Region& region, int axis, double resolution, int64_t components);

}  // namespace suanzi::science
