#pragma once

#include <optional>

#include "suanzi/transforms.hpp"

// Derivatives and integrals of order 0 < alpha < 2. They compute in float64, and have derivatives in every argument.
// Inside jit and vmap, where values cannot be checked, an argument that is out of range gives NaN.
namespace suanzi::fractional {

enum class Definition : uint8_t { caputo, riemann_liouville, grunwald_letnikov };

inline constexpr int64_t kMaxNodes = 16385;

// f is elementwise. It gets t's shape with a new first axis, so what it captures may broadcast with t, as may alpha and
// `lower`. Its ordinary derivatives come from jvp. With `n` the rule has so many nodes. Without, it is refined until it
// has converged, or throws not_converged; that needs values, which jit and vmap do not have.
SUANZI_API Tensor derivative(const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower = 0,
                             Definition kind = Definition::caputo, std::optional<int64_t> n = {});
SUANZI_API Tensor integral(const UnaryFunction& f, const Tensor& t, const Tensor& alpha, const Tensor& lower = 0,
                           std::optional<int64_t> n = {});

// At each of the samples, which are dt apart, from the first. alpha and dt have rank 0. The time is O(n log n).
SUANZI_API Tensor derivative_sampled(const Tensor& y, const Tensor& alpha, const Tensor& dt, int64_t axis = -1,
                                     Definition kind = Definition::caputo);
SUANZI_API Tensor integral_sampled(const Tensor& y, const Tensor& alpha, const Tensor& dt, int64_t axis = -1);

}  // namespace suanzi::fractional
