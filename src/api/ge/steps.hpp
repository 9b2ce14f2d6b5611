#pragma once

#include <string>
#include <vector>

#include "api/ge/builder.hpp"
#include "core/fail.hpp"

namespace suanzi::graphs {

// One node of a graph that has been checked.
struct Step {
  struct Promise {
    std::string name;
    // The step whose result is described.
    int step;
    ge::TensorDesc desc;
  };

  std::string label;
  const NodeType* type;
  // Empty for an input of the graph.
  Formula formula;
  // An earlier step for each of the type's inputs, or -1.
  std::vector<int> operands;
  std::vector<Promise> promises;
  ge::Format format;
  // Whether a shape depends on its value, which is then computed before the graph is planned.
  bool decides_shape = false;
};

// A graph in the order that it is computed in. The first steps are its inputs.
struct Steps {
  std::vector<Step> list;
  size_t input_count = 0;
  std::vector<int> outputs;
};

// Refuses whatever is wrong with the graph regardless of its inputs. Constants are copied to `device`.
Steps steps_of(const ge::detail::GraphState& graph, Device device);

// Runs `body`, and says in any Error where it was.
template <class Body>
decltype(auto) within(std::string_view place, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    fail(error.kind(), "in ", place, ", ", error.cause());
  }
}

}  // namespace suanzi::graphs
