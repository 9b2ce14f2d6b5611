#pragma once

#include "autodiff/sweeps.hpp"

// The derivative rules of the eig and solve routines.
namespace suanzi::autodiff {

Tensor eig_tangent(const Step& step);
Tensor solve_tangent(const Step& step);
// The cotangent of b.
Tensor solve_adjoint(const ir::Node& node, const Tensor& a, const Tensor& cotangent);

}  // namespace suanzi::autodiff
