#include "autodiff/sweeps.hpp"

#include <algorithm>
#include <climits>
#include <unordered_map>
#include <unordered_set>

#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/promotion.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::autodiff {
namespace {

std::vector<int> defined_nodes(const Tensors& tensors) {
  std::vector<int> ids;
  for (const Tensor& tensor : tensors) {
    if (tensor.defined()) ids.push_back(ir::Trace::active().node_of(tensor));
  }
  return ids;
}

}  // namespace

std::vector<int> nodes_between(const Tensors& sources, const Tensors& results) {
  const std::vector<int> ids = defined_nodes(sources);
  const std::unordered_set<int> is_source(ids.begin(), ids.end());
  const int first = ids.empty() ? INT_MAX : *std::min_element(ids.begin(), ids.end());
  const auto is_leaf = [&](int id) { return id < first || is_source.contains(id); };
  std::vector<int> nodes = ir::Trace::active().graph()->ancestors(defined_nodes(results), is_leaf);
  std::erase_if(nodes, is_leaf);
  return nodes;
}

Tensors sweep(const Tensors& sources, const Tensors& initial, const Tensors& results,
              FunctionRef<Tensor(const Step&)> rule) {
  ir::Trace& trace = ir::Trace::active();
  std::unordered_map<int, Tensor> made;
  const auto made_for = [&](int id) {
    const auto found = made.find(id);
    return found == made.end() ? Tensor() : found->second;
  };
  for (size_t i = 0; i < sources.size(); ++i) {
    if (initial[i].defined()) made[trace.node_of(sources[i])] = initial[i];
  }
  for (int id : nodes_between(sources, results)) {
    const ir::Node& node = trace.node(id);
    if (std::none_of(node.operands.begin(), node.operands.end(), [&](int operand) { return made.contains(operand); }))
      continue;
    Step step{node, {}, trace.tensor_of(id), {}};
    for (int operand : node.operands) {
      step.operands.push_back(trace.tensor_of(operand));
      step.carried.push_back(made_for(operand));
    }
    if (Tensor next = rule(step); next.defined()) made[id] = std::move(next);
  }
  Tensors final;
  for (const Tensor& result : results) final.push_back(result.defined() ? made_for(trace.node_of(result)) : Tensor());
  return final;
}

Tensor scaled(const Tensor& tangent, const Tensor& factor) {
  return tangent.defined() ? compute(Opcode::multiply_or_zero, common_type({tangent, factor}), {tangent, factor})
                           : Tensor();
}

Tensor plus(const Tensor& a, const Tensor& b) { return a.defined() && b.defined() ? a + b : a.defined() ? a : b; }

Tensor zero_of(DType dtype, const Dims& shape) { return ir::broadcast(ir::nothing(dtype), shape); }

Dims widths_after(const ir::Node& node, const Dims& inner, const Dims& outer) {
  Dims after = outer;
  for (int axis = 0; axis < after.size(); ++axis) after[axis] -= inner[axis] + node.attributes[axis];
  return after;
}

Tensor margin_of(const ir::Node& pad, const Dims& inner) {
  return ir::pad(zero_of(DType::boolean, inner), pad.per_axis(0), widths_after(pad, inner, pad.shape),
                 PadMode::constant, ir::constant(true, DType::boolean));
}

}  // namespace suanzi::autodiff
