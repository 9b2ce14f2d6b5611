#pragma once

#include <vector>

#include "suanzi/indexing.hpp"

namespace suanzi {

// What a NumPy index picks: a view, and then the elements that integer tensors pick along neighbouring axes of it.
struct Selection {
  Tensor view;
  int axis = 0;  // the first of those axes
  std::vector<Tensor> indices;
};

Selection select(const Tensor& x, const std::vector<Index>& indices);

// The row-major positions of x's non-zero elements.
Tensor nonzero_positions(const Tensor& x);
// For each axis of x, which has one at least, their coordinates.
std::vector<Tensor> nonzero_coordinates(const Tensor& x);

}  // namespace suanzi
