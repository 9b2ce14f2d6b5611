#include "autodiff/recording.hpp"

#include <unordered_map>

#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"

namespace suanzi::autodiff {

Recording::Recording(const Tensors& sources, const Tensors& results, bool outlives_trace)
    : sources_(sources), outlives_trace_(outlives_trace) {
  ir::Trace& trace = ir::Trace::active();
  graph_ = trace.graph();
  for (const Tensor& result : results) results_.push_back(trace.tensor_of(trace.node_of(result)));
  if (outlives_trace) inputs_ = dynamic_cast<Stage&>(trace).inputs();
  device_ = trace.device();
}

Tensors Recording::operator()(const Tensors& arguments) const {
  ir::Trace& trace = ir::Trace::active();
  const bool is_own_trace = trace.graph() == graph_;
  if (!is_own_trace && !outlives_trace_) ir::refuse_escaped();
  trace.use(device_);

  std::unordered_map<int, Tensor> copies;
  for (size_t i = 0; i < sources_.size(); ++i) copies[state_of(sources_[i]).node] = arguments[i];
  std::vector<int> roots;
  for (const Tensor& result : results_) roots.push_back(state_of(result).node);
  // In its own trace, what comes before the sources is there already.
  const std::vector<int> nodes = is_own_trace ? nodes_between(sources_, results_)
                                              : graph_->ancestors(roots, [&](int id) { return copies.contains(id); });
  const auto copy_of = [&](int id) { return copies.contains(id) ? copies[id] : trace.tensor_of(id); };
  for (int id : nodes) {
    const ir::Node& node = (*graph_)[id];
    if (copies.contains(id)) continue;
    Tensors operands;
    for (int operand : node.operands) operands.push_back(copy_of(operand));
    if (!is_own_trace && (node.primitive == ir::Primitive::input || node.primitive == ir::Primitive::parameter)) {
      copies[id] = as_traced(inputs_[node.code]);
    } else {
      copies[id] = node.primitive == ir::Primitive::variable ? operands[0] : trace.emit_like(node, operands);
    }
  }
  Tensors results;
  for (int id : roots) results.push_back(copy_of(id));
  return results;
}

}  // namespace suanzi::autodiff
