#include "science/tail.hpp"

#include <cmath>
#include <limits>

#include "ir/trace.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::science {
namespace {

// Of rungs as [components, count], with each order of variation after the first `components`.
std::vector<double> tails_with_variation(const std::vector<double>& rungs, int64_t count, int64_t components) {
  const ir::Untraced untraced;
  const Tensor all = reshape(asarray(rungs), {-1, count});
  if (all.shape()[0] == components) return needed_values(tails_after(all));
  const Tensors orders = split(all, all.shape()[0] / components);
  Function tails = [&](const Tensors& step) {
    Tensor moved = orders.back();
    for (size_t k = orders.size() - 1; k > 0; --k) moved = orders[k - 1] + moved * step[0] / static_cast<double>(k);
    return Results(tails_after(moved));
  };
  Tensors found;
  while (found.size() < orders.size()) {
    found.push_back(tails({zeros({})}).values[0]);
    tails = [lower = tails](const Tensors& step) { return Results(jvp(lower, step, {1.0}).derivatives); };
  }
  return needed_values(joined(found, 0));
}

}  // namespace

std::vector<Region> ladder(const Region& region, int axis, int inner) {
  std::vector<Region> rungs(kRungs + inner, Region{region.spans});
  for (int i = 0; i < std::ssize(rungs); ++i) {
    rungs[i].spans[axis] = region.spans[axis].rung(std::ldexp(1.0, kRungs - 1 - i));
  }
  return rungs;
}

// Sidi's W transformation. For x^p times a smooth function, what lies inside a rung is that rung's integral times a
// smooth function of its width. A third divided difference, at widths of 8, 4, 2 and 1, takes that function out.
Tensor tails_after(const Tensor& rungs) {
  constexpr double kDifference[kRungs] = {1, -7, 14, -8};
  const int axis = rungs.ndim() - 1;
  const auto rung = [&](int i) { return entries(rungs, axis, i, rungs.shape()[axis] - kRungs + 1); };
  const Tensor last = rung(kRungs - 1);
  Tensor between = last, numerator = 0.0, denominator = kDifference[kRungs - 1];
  for (int i = kRungs - 2; i >= 0; --i) {
    const Tensor weight = kDifference[i] * last / rung(i);
    numerator = numerator - weight * between;
    denominator = denominator + weight;
    between = between + rung(i);
  }
  return where(equal(last, 0), 0, numerator / denominator);
}

Region extrapolated(RegionRule& rule, const Region& region, int axis, double resolution, int64_t components) {
  // A rung is trusted to this many roundings of its distance from the end.
  constexpr double kNoise = 32;
  const double width = region.spans[axis].width;
  const int inner = std::ilogb(width / (64 * resolution)), count = kRungs + inner;
  std::vector<Region> rungs = ladder(region, axis, inner);
  rule.apply(rungs);

  const size_t columns = region.values.size();
  std::vector<double> integrals;
  for (size_t c = 0; c < columns; ++c) {
    for (const Region& rung : rungs) integrals.push_back(rung.values[c]);
  }
  const std::vector<double> all_tails = tails_with_variation(integrals, count, components);

  Region result = region;
  result.tail_axis = axis;
  for (size_t c = 0; c < columns; ++c) {
    const double* inside = &integrals[c * count + kRungs];
    const double* tails = &all_tails[c * (inner + 1)];
    const double gain = inside[-1] == 0 ? 1 : std::abs(tails[0] / inside[-1]);
    result.values[c] = tails[0];
    result.magnitudes[c] = rungs[kRungs - 1].magnitudes[c] * gain;
    for (size_t i = c; i < result.errors.size(); i += columns) result.errors[i] = rungs[kRungs - 1].errors[i] * gain;

    // Each deeper run of rungs gives the tail again, with less bias and more noise.
    double departure = 0, passed = 0;
    for (int depth = 1; depth <= inner; ++depth) {
      passed += inside[depth - 1];
      const double noise = kNoise * std::ldexp(resolution / width, depth) * std::abs(tails[depth]) * (1 + gain);
      departure = std::fmax(departure, std::abs(passed + tails[depth] - tails[0]) - (depth > 2 ? noise : 0));
    }
    const double* own = &integrals[c % components * count + kRungs];
    const bool shrinks = own[-1] == 0 || std::abs(own[-1]) < 0.999 * std::abs(own[-2]);
    double& error = result.errors[axis * columns + c];
    error = shrinks && std::isfinite(tails[0] + tails[1] + tails[2]) ? error + 2 * departure
                                                                     : std::numeric_limits<double>::infinity();
  }
  return result;
}

}  // namespace suanzi::science
