#pragma once

#include "autodiff/sweeps.hpp"

// The rules of the routines fft, rfft and irfft.
namespace suanzi::autodiff {

Tensor fourier_tangent(const Step& step);
Tensor fourier_adjoint(const ir::Node& node, const Tensor& operand, const Tensor& cotangent);

}  // namespace suanzi::autodiff
