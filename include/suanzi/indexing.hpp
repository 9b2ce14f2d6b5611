#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "suanzi/tensor.hpp"

// NumPy's indexing. An index out of range throws before anything is written.
namespace suanzi {

// start:stop:step, clipped to the axis.
struct Slice {
  std::optional<int64_t> start;
  std::optional<int64_t> stop;
  int64_t step = 1;
};
struct NewAxis {};
struct Ellipsis {};
// A tensor holds integers, or is a mask.
using Index = std::variant<int64_t, Slice, NewAxis, Ellipsis, Tensor>;

// x[indices]: a view, unless an index is a tensor.
SUANZI_API Tensor index(const Tensor& x, const std::vector<Index>& indices);
// x[indices] = value, cast to x's dtype. Of repeated indices, the last wins.
SUANZI_API void assign(const Tensor& x, const std::vector<Index>& indices, const Tensor& value);
// A copy of x with `value` put at x[indices], or added there once for each time that an index occurs.
SUANZI_API Tensor at_set(const Tensor& x, const std::vector<Index>& indices, const Tensor& value);
SUANZI_API Tensor at_add(const Tensor& x, const std::vector<Index>& indices, const Tensor& value);

// Without an axis, x counts as flattened.
SUANZI_API Tensor take(const Tensor& x, const Tensor& indices, std::optional<int64_t> axis = {},
                       const Tensor& out = {});
// For each axis, the indices of the non-zero elements in row-major order.
SUANZI_API std::vector<Tensor> nonzero(const Tensor& x);

}  // namespace suanzi
