#pragma once

#include <optional>

#include "suanzi/tensor.hpp"

// Float sums are pairwise along every axis, in an order that the thread count does not change.
namespace suanzi {

// x is cast to `dtype` first. By default bool and integers give 64 bits, and floats keep their dtype.
SUANZI_API Tensor sum(const Tensor& x, const Axes& axes = {}, bool keepdims = false, std::optional<DType> dtype = {},
                      const Tensor& out = {});
SUANZI_API Tensor prod(const Tensor& x, const Axes& axes = {}, bool keepdims = false, std::optional<DType> dtype = {},
                       const Tensor& out = {});

// Integers give float64.
SUANZI_API Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdims = false, const Tensor& out = {});
// The sum of squared distances from the mean, over the count less `correction`.
SUANZI_API Tensor var(const Tensor& x, const Axes& axes = {}, bool keepdims = false, double correction = 0,
                      const Tensor& out = {});
// The square root of var. Python calls it std, a name that C++ has taken.
SUANZI_API Tensor stddev(const Tensor& x, const Axes& axes = {}, bool keepdims = false, double correction = 0,
                         const Tensor& out = {});

// NaN if any element is. An empty axis is refused.
SUANZI_API Tensor max(const Tensor& x, const Axes& axes = {}, bool keepdims = false, const Tensor& out = {});
SUANZI_API Tensor min(const Tensor& x, const Axes& axes = {}, bool keepdims = false, const Tensor& out = {});
SUANZI_API Tensor any(const Tensor& x, const Axes& axes = {}, bool keepdims = false, const Tensor& out = {});
SUANZI_API Tensor all(const Tensor& x, const Axes& axes = {}, bool keepdims = false, const Tensor& out = {});

// The sum of diagonal(x, offset, axis1, axis2).
SUANZI_API Tensor trace(const Tensor& x, int64_t offset = 0, int64_t axis1 = -2, int64_t axis2 = -1,
                        const Tensor& out = {});
// The axis may be left out for a vector. With include_initial the result starts with a zero.
SUANZI_API Tensor cumulative_sum(const Tensor& x, std::optional<int64_t> axis = {}, std::optional<DType> dtype = {},
                                 bool include_initial = false, const Tensor& out = {});

}  // namespace suanzi
