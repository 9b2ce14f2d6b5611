#pragma once

#include "science/box.hpp"

namespace suanzi::science {

// No error is reported below this many roundings of the integrand's absolute integral.
inline constexpr double kRoundings = 4;

// Halves the regions whose errors are largest, each along its worst axis, until the tolerance is met.
integrate::Estimate adapt(const UnaryFunction& f, const Box& box, double rtol, double atol);

}  // namespace suanzi::science
