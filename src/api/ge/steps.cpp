#include "api/ge/steps.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "api/ge/tensors.hpp"

namespace suanzi::graphs {
namespace {

using ge::detail::GraphState;
using ge::detail::Node;

bool is_data(const Node& node) { return node.type_name == "Data"; }

std::vector<ge::AttrValue> attributes_of(const Node& node) {
  constexpr const char* kKinds[] = {"not set", "a bool", "an integer", "a float", "text", "a tensor"};
  for (const auto& [name, value] : node.attributes) {
    // By convention, these are hints to the vendor's compiler.
    if (name.starts_with('_') || find_named(node.type->attributes, name) != nullptr) continue;
    fail(ErrorKind::invalid_argument, "there is no attribute \"", name,
         "\"; allowed: ", names_in(node.type->attributes));
  }
  std::vector<ge::AttrValue> values;
  for (const AttributeType& attribute : node.type->attributes) {
    const ge::AttrValue& value = values.emplace_back(node.attribute(attribute.name));
    if (!value.reads_as(attribute.kind)) {
      fail(ErrorKind::invalid_argument, "the attribute ", attribute.name, " is ",
           kKinds[static_cast<int>(value.kind())], ", but must be ", kKinds[static_cast<int>(attribute.kind)]);
    }
  }
  return values;
}

// In the order that RunGraph takes their tensors.
std::vector<const Node*> inputs_of(const GraphState& graph) {
  std::vector<const Node*> listed;
  std::unordered_set<const Node*> seen;
  for (const ge::Operator& op : graph.inputs) {
    const Node& node = op.node();
    if (node.type_name == "Const") continue;
    if (!is_data(node)) fail(ErrorKind::invalid_argument, "SetInputs lists ", node.label(), ", but takes Data nodes");
    if (!seen.insert(&node).second) fail(ErrorKind::invalid_argument, "SetInputs lists ", node.label(), " twice");
    listed.push_back(&node);
  }
  for (const ge::Operator& op : graph.added) {
    if (is_data(op.node()) && seen.insert(&op.node()).second) listed.push_back(&op.node());
  }

  const auto index_of = [](const Node* node) { return value_as<int64_t>(node->attribute("index")); };
  if (std::ranges::none_of(listed, index_of)) return listed;
  std::vector<const Node*> ordered(listed.size());
  for (const Node* node : listed) {
    const int64_t index = index_of(node);
    if (index < 0 || index >= std::ssize(ordered) || ordered[index] != nullptr) {
      fail(ErrorKind::invalid_argument, node->label(), " has index ", index, ", but the ", ordered.size(),
           " inputs must be numbered from 0, each with its own index, or all have index 0");
    }
    ordered[index] = node;
  }
  return ordered;
}

class Sorter {
 public:
  Sorter(const GraphState& graph, Device device) : device_(device) {
    for (const Node* input : inputs_of(graph)) append(*input);
    steps_.input_count = steps_.list.size();
    for (const ge::Operator& op : graph.outputs) steps_.outputs.push_back(place(op.node()));
    for (const ge::Operator& op : graph.added) place(op.node());
    mark_what_decides_shapes();
  }

  Steps take() { return std::move(steps_); }

 private:
  // Appends whatever the node needs, and then the node.
  int place(const Node& root) {
    for (std::vector<const Node*> pending{&root}; !pending.empty();) {
      const Node& node = *pending.back();
      const size_t height = pending.size();
      const bool is_placed = places_.contains(&node);
      for (const auto& [name, link] : node.inputs) {
        if (link.source && !places_.contains(link.source.get())) pending.push_back(link.source.get());
      }
      if (pending.size() > height) continue;
      pending.pop_back();
      if (is_placed) continue;
      if (is_data(node)) fail(ErrorKind::invalid_argument, node.label(), " is needed, but SetInputs does not list it");
      append(node);
    }
    return places_.at(&root);
  }

  void append(const Node& node) {
    Step step{node.label(), node.type, {}, {}, {}, node.description("y").GetFormat()};
    within(step.label, [&] {
      if (node.type == nullptr) {
        fail(ErrorKind::invalid_argument, "the type is \"", node.type_name, "\"; allowed: ", names_in(node_types()));
      }
      step.operands = operands_of(node);
      step.promises = promises_of(node, step.operands);
      const std::vector<ge::AttrValue> attributes = attributes_of(node);
      if (!is_data(node)) step.formula = node.type->bind(attributes, device_);
    });
    places_[&node] = static_cast<int>(steps_.list.size());
    steps_.list.push_back(std::move(step));
  }

  std::vector<int> operands_of(const Node& node) const {
    for (const auto& [name, link] : node.inputs) {
      const InputType* input = find_named(node.type->inputs, name);
      if (input == nullptr) {
        fail(ErrorKind::invalid_argument, "there is no input \"", name, "\"; allowed: ", names_in(node.type->inputs));
      }
      if (input->role == InputType::unconnected) {
        fail(ErrorKind::invalid_argument, "the input ", name, " is set, but RunGraph alone can give it");
      }
      if (!link.source) fail(ErrorKind::invalid_argument, "the input ", name, " ", link.refusal);
    }
    std::vector<int> operands;
    for (const auto& [name, role] : node.type->inputs) {
      const auto link = node.inputs.find(name);
      if (link == node.inputs.end() && (role == InputType::data || role == InputType::known)) {
        fail(ErrorKind::invalid_argument, "the input ", name, " is not set");
      }
      operands.push_back(link == node.inputs.end() ? -1 : places_.at(link->second.source.get()));
    }
    return operands;
  }

  std::vector<Step::Promise> promises_of(const Node& node, const std::vector<int>& operands) const {
    std::vector<Step::Promise> promises;
    for (auto [name, desc] : node.descriptions) {
      check_description(name, desc);
      const InputType* input = find_named(node.type->inputs, name);
      const int step = input == nullptr || is_data(node) ? static_cast<int>(steps_.list.size())
                                                         : operands[input - node.type->inputs.data()];
      // Programs leave the shape out when they only mean to give a dtype or a format.
      if (!is_data(node) && desc.shape().dims().empty()) desc.SetShape(any_tensor().shape());
      if (step >= 0) promises.push_back({name, step, desc});
    }
    return promises;
  }

  void mark_what_decides_shapes() {
    for (auto step = steps_.list.rbegin(); step != steps_.list.rend(); ++step) {
      for (size_t i = 0; i < step->operands.size(); ++i) {
        const bool decides = step->decides_shape || step->type->inputs[i].role == InputType::known;
        if (decides && step->operands[i] >= 0) steps_.list[step->operands[i]].decides_shape = true;
      }
    }
  }

  const Device device_;
  Steps steps_;
  std::unordered_map<const Node*, int> places_;
};

}  // namespace

Steps steps_of(const GraphState& graph, Device device) {
  if (graph.outputs.empty()) {
    fail(ErrorKind::invalid_argument, "the graph \"", graph.name, "\" has no outputs; SetOutputs names them");
  }
  return Sorter(graph, device).take();
}

}  // namespace suanzi::graphs
