#pragma once

#include "suanzi/tensor.hpp"

// These take the four real float dtypes.
namespace suanzi {

// scale * (x > 0 ? x : alpha * expm1(x * input_scale)). If alpha or input_scale is not finite, the result is
// scale * (x > 0 ? x : -alpha).
SUANZI_API Tensor elu(const Tensor& x, double alpha = 1, double scale = 1, double input_scale = 1,
                      const Tensor& out = {});
// x > 0 ? x : alpha * expm1(x / alpha), for a positive and finite alpha.
SUANZI_API Tensor celu(const Tensor& x, double alpha = 1, const Tensor& out = {});
SUANZI_API Tensor selu(const Tensor& x, const Tensor& out = {});

// (scale * x + shift) ^ power. A power within 1e-8 + 1e-5 * n of n = 0, 1, 2 or 3 counts as n. A zero base gives 0
// or +infinity whatever its sign, and a negative one gives NaN unless the power is an integer.
SUANZI_API Tensor power(const Tensor& x, double power = 1, double scale = 1, double shift = 0, const Tensor& out = {});

// x <= limit ? value : x, in x's dtype. It takes integers too.
SUANZI_API Tensor threshold(const Tensor& x, const Tensor& limit, const Tensor& value, const Tensor& out = {});

}  // namespace suanzi
