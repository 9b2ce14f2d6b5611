#pragma once

#include "suanzi/tensor.hpp"

namespace suanzi::random {

// Refuses bounds that uniform() cannot draw between: not finite in `dtype`, reversed, or complex for a real dtype.
void check_uniform_bounds(const Scalar& low, const Scalar& high, DType dtype);

// uniform() for use in a Call's body. The four tensors are weak scalars: bounds that have passed the check above, and
// a Seed's two uint64 fields. Knowing that high - low cannot overflow saves some steps, and changes no result.
Tensor traced_uniform(const Dims& shape, DType dtype, const Tensor& low, const Tensor& high, const Tensor& key,
                      const Tensor& stream, bool may_be_wide = true);

}  // namespace suanzi::random
