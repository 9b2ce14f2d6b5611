#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/attr_value.h"
#include "suanzi/tensor.hpp"

namespace suanzi::graphs {

// What a node computes from its inputs, which are in its type's order. One that was left out is undefined.
using Formula = std::function<Tensor(std::span<const Tensor>)>;

struct InputType {
  enum Role : uint8_t {
    data,
    optional,
    // Its value decides a shape, so a formula gets it as a concrete tensor.
    known,
    // It can be described, but not connected.
    unconnected,
  };

  std::string_view name;
  Role role = data;
};

struct AttributeType {
  std::string_view name;
  ge::AttrValue::Kind kind;
  // It has no kind if the attribute must be set.
  ge::AttrValue by_default;
};

struct NodeType {
  std::string_view name;
  std::vector<InputType> inputs;
  std::vector<AttributeType> attributes;
  // Gets the attributes in order, each readable as its kind. It is null for Data.
  Formula (*bind)(std::span<const ge::AttrValue> attributes, Device device);
};

const std::vector<NodeType>& node_types();

// The member of a list that has a name, or null.
template <class Named>
const Named* find_named(const std::vector<Named>& list, std::string_view name) {
  for (const Named& each : list) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

template <class Named>
std::string names_in(const std::vector<Named>& list) {
  std::string names;
  for (const Named& each : list) (names += names.empty() ? "" : ", ") += each.name;
  return names.empty() ? "none" : names;
}

template <class T>
T value_as(const ge::AttrValue& attribute) {
  T value{};
  attribute.GetValue(value);
  return value;
}

}  // namespace suanzi::graphs
