#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/ge/node_types.hpp"
#include "graph/graph.h"

// Operators and graphs as their caller built them, mistakes included.
namespace ge::detail {

struct Node {
  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  struct Link {
    // Null if the link was refused, so nodes never own each other in a cycle.
    std::shared_ptr<Node> source;
    std::string refusal;
  };

  // Takes constant stack, however long the chain of inputs is.
  ~Node();

  // For messages.
  std::string label() const;
  // Its value, or else its default, or else one with no kind.
  AttrValue attribute(std::string_view name) const;
  // Of an input, or of the output "y".
  const TensorDesc& description(std::string_view name) const;

  std::string name;
  std::string type_name;
  // Null if there is no such type.
  const suanzi::graphs::NodeType* type = nullptr;
  ByName<Link> inputs;
  ByName<AttrValue> attributes;
  ByName<TensorDesc> descriptions;
  // Whether it has ever been an input. Graphs that several threads build may share it.
  std::atomic<bool> has_fed = false;
  std::shared_ptr<Node> next_to_destroy;
};

struct GraphState {
  std::string name;
  std::vector<Operator> inputs, outputs, added;
};

}  // namespace ge::detail
