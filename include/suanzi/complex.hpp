#pragma once

#include "suanzi/tensor.hpp"

// abs, angle, conj, complex and polar are among the elementwise operators.
namespace suanzi {

inline bool is_complex(const Tensor& x) { return kind_of(x.dtype()) == Kind::complex; }

// Views of a complex tensor's parts. A real tensor is its own real part, and its imaginary part is zero.
SUANZI_API Tensor real(const Tensor& x);
SUANZI_API Tensor imag(const Tensor& x);
// A view with a new last axis that holds the two parts.
SUANZI_API Tensor as_real(const Tensor& x);
// The inverse of as_real: a view where the parts lie side by side in memory, or else a copy.
SUANZI_API Tensor as_complex(const Tensor& x);

}  // namespace suanzi
