#include "api/ge/builder.hpp"

#include <unordered_set>

#include "api/ge/status.hpp"
#include "api/ge/tensors.hpp"

namespace ge {
namespace {

using detail::Node;
using suanzi::ErrorKind;
using suanzi::fail;
using suanzi::text_of;
using suanzi::graphs::find_named;
using suanzi::graphs::graph_call;

// This costs nothing in a graph that is built from its inputs on, or from its outputs back.
bool depends_on(const Node& node, const Node& ancestor) {
  if (!ancestor.has_fed) return &node == &ancestor;
  std::unordered_set<const Node*> seen{&node};
  for (std::vector<const Node*> pending{&node}; !pending.empty();) {
    const Node* next = pending.back();
    pending.pop_back();
    for (const auto& [name, link] : next->inputs) {
      if (link.source && seen.insert(link.source.get()).second) pending.push_back(link.source.get());
    }
  }
  return seen.contains(&ancestor);
}

graphStatus describe(const char* function, Node& node, bool is_input, std::string_view name, const TensorDesc& desc) {
  return graph_call(function, [&] {
    if (is_input ? node.type == nullptr || find_named(node.type->inputs, name) == nullptr : name != "y") {
      fail(ErrorKind::invalid_argument, node.label(), " has no ", is_input ? "input" : "output", " \"", name, "\"");
    }
    node.descriptions.insert_or_assign(std::string(name), desc);
  });
}

}  // namespace

Node::~Node() {
  std::shared_ptr<Node> doomed;
  const auto drop_inputs = [&](Node& node) {
    for (auto& [input, link] : node.inputs) {
      if (std::shared_ptr<Node> source = std::move(link.source); source.use_count() == 1) {
        source->next_to_destroy = std::move(doomed);
        doomed = std::move(source);
      }
    }
  };
  drop_inputs(*this);
  while (const std::shared_ptr<Node> node = std::move(doomed)) {
    doomed = std::move(node->next_to_destroy);
    drop_inputs(*node);
  }
}

std::string Node::label() const {
  const std::string kind = type == nullptr ? "node" : type_name + " node";
  return name.empty() ? "an unnamed " + kind : text_of("the ", kind, " \"", name, "\"");
}

AttrValue Node::attribute(std::string_view attribute_name) const {
  if (const auto found = attributes.find(attribute_name); found != attributes.end()) return found->second;
  const auto* known = type == nullptr ? nullptr : find_named(type->attributes, attribute_name);
  return known == nullptr ? AttrValue() : known->by_default;
}

const TensorDesc& Node::description(std::string_view port) const {
  const auto found = descriptions.find(port);
  return found == descriptions.end() ? suanzi::graphs::any_tensor() : found->second;
}

Operator::Operator(const AscendString& name, const AscendString& type) : node_(std::make_shared<Node>()) {
  node_->name = name.GetString();
  node_->type_name = type.GetString();
  node_->type = find_named(suanzi::graphs::node_types(), node_->type_name);
}

graphStatus Operator::GetName(AscendString& name) const {
  return graph_call(__func__, [&] { name = node_->name; });
}

graphStatus Operator::GetOpType(AscendString& type) const {
  return graph_call(__func__, [&] { type = node_->type_name; });
}

Operator& Operator::SetInput(const AscendString& name, const Operator& source, const AscendString& output) {
  Node::Link link;
  if (std::string_view(output.GetString()) != "y") {
    link.refusal = text_of("is output ", output.GetString(), " of ", source.node_->label(), ", which has only y, or 0");
  } else if (depends_on(*source.node_, *node_)) {
    link.refusal = text_of("is ", source.node_->label(), ", which closes a cycle");
  } else {
    link.source = source.node_;
    link.source->has_fed = true;
  }
  node_->inputs.insert_or_assign(name.GetString(), std::move(link));
  return *this;
}

Operator& Operator::SetAttr(const AscendString& name, const AttrValue& value) {
  node_->attributes.insert_or_assign(name.GetString(), value);
  return *this;
}

AttrValue Operator::attribute(const AscendString& name) const { return node_->attribute(name.GetString()); }

graphStatus Operator::report_read(const AscendString& name, graphStatus status) const {
  return graph_call("GetAttr", [&] {
    if (status == GRAPH_SUCCESS) return;
    fail(ErrorKind::invalid_argument, node_->label(), " has no attribute \"", name.GetString(), "\" of that type");
  });
}

graphStatus Operator::UpdateInputDesc(const AscendString& name, const TensorDesc& desc) {
  return describe(__func__, *node_, true, name.GetString(), desc);
}

graphStatus Operator::UpdateOutputDesc(const AscendString& name, const TensorDesc& desc) {
  return describe(__func__, *node_, false, name.GetString(), desc);
}

TensorDesc Operator::GetInputDescByName(const AscendString& name) const {
  return name == "y" ? suanzi::graphs::any_tensor() : node_->description(name.GetString());
}

TensorDesc Operator::GetOutputDescByName(const AscendString& name) const {
  return name == "y" ? node_->description("y") : suanzi::graphs::any_tensor();
}

Graph::Graph(const AscendString& name) : state_(std::make_shared<detail::GraphState>()) {
  state_->name = name.GetString();
}

graphStatus Graph::AddOp(const Operator& op) {
  return graph_call(__func__, [&] { state_->added.push_back(op); });
}

Graph& Graph::SetInputs(const std::vector<Operator>& inputs) {
  state_->inputs = inputs;
  return *this;
}

Graph& Graph::SetOutputs(const std::vector<Operator>& outputs) {
  state_->outputs = outputs;
  return *this;
}

}  // namespace ge
