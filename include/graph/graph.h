#pragma once

#include <memory>
#include <vector>

#include "operator.h"

namespace ge {
namespace detail {
struct GraphState;
}

// A shared handle to some operators, and through them to all that they take as inputs.
class GE_FUNC_VISIBILITY Graph {
 public:
  explicit Graph(const AscendString& name);
  Graph() : Graph("") {}
  // Moving copies, so that a handle is never empty.
  Graph(const Graph&) = default;
  Graph& operator=(const Graph&) = default;

  // Adds an operator that the outputs may not need. A Data node that SetInputs does not list becomes a further input.
  graphStatus AddOp(const Operator& op);
  // The Data nodes. Session::RunGraph takes their tensors in the order of their `index`, or in this order if every
  // index is 0. Const nodes in the list are passed over.
  Graph& SetInputs(const std::vector<Operator>& inputs);
  Graph& SetOutputs(const std::vector<Operator>& outputs);

  const detail::GraphState& state() const { return *state_; }

 private:
  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace ge
