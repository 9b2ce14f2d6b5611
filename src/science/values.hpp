#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "suanzi/transforms.hpp"

// Small tools for numerical code that has to work on concrete and on traced tensors alike.
namespace suanzi::science {

// x's value without its derivative, or nothing inside jit or vmap.
std::optional<Tensor> known(const Tensor& x);
// Whether every element is known to be true.
bool surely(const Tensor& mask);
// The row-major elements of a float64 tensor, which an adaptive rule cannot do without.
std::vector<double> needed_values(const Tensor& x);

// Finds how results vary with whatever the caller is taking derivatives by. An adaptive rule has to resolve that too:
// a * sin(100 * x) is trivial at a = 0, but its derivative in a is not.
class Variation {
 public:
  // Takes note of the derivatives that are under way.
  Variation();
  // For each order under way, the results' derivatives along one arbitrary direction, until no result varies.
  std::vector<Tensors> of(const Tensors& results) const;

 private:
  int earlier_nodes_;
  int order_;
};

// x itself if it has that dtype.
Tensor in_dtype(const Tensor& x, DType dtype);
// A real argument as float64.
Tensor real_argument(std::string_view name, const Tensor& x);
// Of float64 tensors: 0 if either factor is, whatever the other.
Tensor times_or_zero(const Tensor& a, const Tensor& b);
// `count` entries along an axis.
Tensor entries(const Tensor& x, int axis, int64_t first, int64_t count);
Tensor stacked(const Tensors& parts, int64_t axis = 0);
Tensor joined(const Tensors& parts, int64_t axis);

}  // namespace suanzi::science
