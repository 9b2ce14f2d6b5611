#pragma once

#include <span>
#include <utility>

#include "suanzi/tensor.hpp"

// What operators' shortcuts for sparse, quantised and string tensors are made of. Each gives an undefined tensor where
// the dense result is to be computed.
namespace suanzi::encoded {

// Of tensors whose shapes fit.
Tensor concat(std::span<const Tensor> tensors, int axis);
// Of any x, with integer indices along its axes from `axis` on.
Tensor gather(const Tensor& x, int axis, std::span<const Tensor> indices);
// The same for a dense x.
Tensor gathered(const Tensor& x, int axis, std::span<const Tensor> indices);

// Integers that are equal where the strings are. Refuses a tensor of numbers.
std::pair<Tensor, Tensor> comparable_strings(const Tensor& a, const Tensor& b);

}  // namespace suanzi::encoded
