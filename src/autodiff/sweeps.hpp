#pragma once

#include <vector>

#include "ir/graph.hpp"
#include "math/opcode.hpp"
#include "suanzi/transforms.hpp"

// The passes that transforms are made of. Each goes over the nodes of the active trace that lie between some sources
// and some results, and adds new nodes to it. An undefined tangent or cotangent is zero.
namespace suanzi::autodiff {

// The results' tangents, given the sources'.
Tensors push_forward(const Tensors& sources, const Tensors& tangents, const Tensors& results);
// The sources' cotangents, given the results'.
Tensors pull_back(const Tensors& sources, const Tensors& results, const Tensors& cotangents);
// The results, with a new first axis, when the placeholders are `batches` with that axis. A result that does not
// depend on them is undefined.
Tensors batch(const Tensors& placeholders, const Tensors& batches, const Tensors& results);

// One node, as the rule of a sweep sees it.
struct Step {
  const ir::Node& node;
  Tensors operands;
  Tensor result;
  // What the sweep has made for each operand so far. At least one is defined.
  Tensors carried;
};

// Carries tensors from the sources to the results. The rule is asked only about nodes that something has reached.
Tensors sweep(const Tensors& sources, const Tensors& initial, const Tensors& results,
              FunctionRef<Tensor(const Step&)> rule);
// The nodes after the sources that the results depend on, in order. Some may not depend on a source.
std::vector<int> nodes_between(const Tensors& sources, const Tensors& results);

// The rule of batch.
Tensor batched(const Step& step, int64_t size);
// The rule of push_forward.
Tensor tangent_of(const Step& step);
Tensor elementwise_tangent(const Step& step);
Tensor routine_tangent(const Step& step);
// For a routine that is linear in the operand at `position`: that operand's cotangent, given the result's.
Tensor routine_adjoint(const ir::Node& node, const Tensors& operands, size_t position, const Tensor& cotangent);

// What the rules share.

// A product that is 0 if either factor is. It is undefined if the tangent is.
Tensor scaled(const Tensor& tangent, const Tensor& factor);
// Either may be undefined.
Tensor plus(const Tensor& a, const Tensor& b);
Tensor zero_of(DType dtype, const Dims& shape);
inline Tensor or_zero(const Tensor& tangent, const Tensor& like) {
  return tangent.defined() ? tangent : zero_of(like.dtype(), like.shape());
}
inline Dims prepended(int64_t first, Dims rest) {
  rest.insert(0, first);
  return rest;
}
// The widths after, of a pad or unpad node that goes between these shapes.
Dims widths_after(const ir::Node& node, const Dims& inner, const Dims& outer);
// Whether each element of a constant padding's result is in the margin.
Tensor margin_of(const ir::Node& pad, const Dims& inner);

// The derivative of tanh or sigmoid, from its result.
Tensor slope_from_result(Opcode opcode, const Tensor& y);
// The same for ELU, whose alpha and input_scale are not negative.
Tensor elu_slope_from_result(const Tensor& y, double alpha, double scale, double input_scale);

}  // namespace suanzi::autodiff
