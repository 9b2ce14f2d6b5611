#pragma once

#include "autodiff/sweeps.hpp"

// Derivatives of sparse products, and in a sparse tensor's stored values.
namespace suanzi::autodiff {

// Of sparse_matmul and sampled_matmul.
Tensor sparse_product_tangent(const Step& step);
Tensor sparse_product_adjoint(const ir::Node& node, const Tensors& operands, size_t position, const Tensor& cotangent);

// Each sparse tensor's stored values, and any other tensor as it is.
Tensors stored_values(const Tensors& tensors);
// The inverse: `values` on the patterns of the models that are sparse.
Tensors on_patterns(const Tensors& models, Tensors values);
// Of tensors with the models' shapes, the elements that the sparse models store.
Tensors at_patterns(const Tensors& models, Tensors tensors);
// A sparse argument is made dense unless its tangent has its pattern, as the direction would leave that pattern.
void match_patterns(Tensors& arguments, Tensors& tangents);
// f, as a function from its arguments' stored values to its results'. It leaves those results in `returned`.
Function of_stored_values(const Function& f, const Tensors& arguments, Tensors& returned);

}  // namespace suanzi::autodiff
