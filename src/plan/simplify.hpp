#pragma once

#include <span>
#include <vector>

#include "ir/graph.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi {

// Rewrites a transformed graph in the primitives that kernels run, with constants folded and with common and dead
// work removed.
//
// If there are `point_counts`, short axes are unrolled too. The directions of a Jacobian or Hessian then become
// separate values: those that no result needs are dropped, zeros in the basis vanish, and nested transforms share
// whatever they have in common.
ir::Computation simplify(const ir::Computation& computation, const std::vector<int64_t>& point_counts);

// The same for the nodes `live` of the active trace, which lead to `results`, as new nodes of that trace. Their other
// operands stay as they are, and so does stop_gradient, so the new results have the old ones' derivatives.
std::vector<Tensor> simplify_traced(const std::vector<int>& live, std::span<const int> results,
                                    const std::vector<int64_t>& point_counts);

// Joins each product of a derivative rule with the addition that alone uses it, which saves a pass over the values.
ir::Computation combine_products(const ir::Computation& computation);

}  // namespace suanzi
