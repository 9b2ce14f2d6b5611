#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "suanzi/random.hpp"
#include "suanzi/transforms.hpp"

// An integrand takes float64 points as [points, dimensions] and returns [points, ...], real or complex. It is called on
// chunks of points, by the calling thread alone. Where there are many, it is offered a traced chunk: if it accepts, it
// is compiled and runs on all threads, and if it throws, it goes on getting plain ones.
namespace suanzi::integrate {

// The low and the high end of each axis, as real numbers of rank 0. They may be infinite, reversed or traced.
using Bounds = std::vector<std::pair<Tensor, Tensor>>;

// Both have the shape of the integrand at one point. The value is float64 or complex128. The error has no derivative.
struct Estimate {
  Tensor value;
  Tensor error;
};

inline constexpr int64_t kMaxGaussNodes = 4096;
inline constexpr int64_t kMaxRulePoints = int64_t{1} << 32;
inline constexpr int kMaxAdaptiveDimensions = 8;

// With `n`, the Gauss-Legendre rule with so many nodes on each axis. Without, it subdivides until each element's error
// is at most max(atol, rtol * abs(value)), or throws not_converged. That needs values, which jit and vmap do not have.
SUANZI_API Estimate gauss(const UnaryFunction& f, const Bounds& bounds, std::optional<int64_t> n = {},
                          double rtol = 1e-8, double atol = 1e-12);

enum class Sampling : uint8_t { plain, sobol };

inline constexpr int64_t kMaxMonteCarloPoints = int64_t{1} << 44;

// The error is one standard error. A point depends on the seed and its own index alone.
SUANZI_API Estimate monte_carlo(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed = 0,
                                Sampling method = Sampling::plain);

// monte_carlo in parts that may be computed anywhere and in any order, and that combine to the same bits.
SUANZI_API int64_t monte_carlo_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed,
                                     Sampling method);
SUANZI_API Tensors monte_carlo_part(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed,
                                    Sampling method, int64_t part);
// `part` is called with each index in turn.
SUANZI_API Estimate monte_carlo_from_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed,
                                           Sampling method, const std::function<Tensors(int64_t)>& part);

// Of samples at x, or else dx apart. A vector x lies along `axis`; any other broadcasts with y.
SUANZI_API Tensor trapezoid(const Tensor& y, const Tensor& x = {}, const Tensor& dx = 1, int64_t axis = -1);
// From the first sample to each later one. With include_initial the result starts with a zero.
SUANZI_API Tensor cumulative_trapezoid(const Tensor& y, const Tensor& x = {}, const Tensor& dx = 1, int64_t axis = -1,
                                       bool include_initial = false);

}  // namespace suanzi::integrate
