#pragma once

#include <memory>
#include <span>

#include "ir/graph.hpp"
#include "plan/plan.hpp"
#include "suanzi/transforms.hpp"

namespace suanzi::autodiff {

// The part of a trace that some results need, cut loose from it, with the tensors that it reads.
struct ClosedGraph {
  ir::Computation computation;
  Tensors inputs;
  Device device;

  Problem problem(const Tensors& actual_inputs) const;
  // Plans it, unless an equal graph has been planned for such inputs.
  std::shared_ptr<const Plan> plan() const;
  Tensors evaluate() const;
};

// `source_of` gives the tensor that stands for a node, or an undefined one if the node has to be computed. The graph's
// own first inputs stay first, as `arguments`, whether or not they are needed.
ClosedGraph close_graph(const ir::Graph& graph, std::span<const int> results, FunctionRef<Tensor(int)> source_of,
                        const Tensors& arguments, Device device);

// Into new tensors.
Tensors run_plan(const Plan& plan, const Tensors& inputs);

}  // namespace suanzi::autodiff
