// The macros that give each class of all_ops.h its members.
#pragma once

#include "operator.h"

#define GE_NODE(Type)                                                             \
 public:                                                                          \
  using Self = Type;                                                              \
  Type() : Operator("", #Type) {}                                                 \
  explicit Type(const ::ge::AscendString& name) : Operator(name, #Type) {}        \
  ::ge::TensorDesc get_output_desc_y() const { return GetOutputDescByName("y"); } \
  ::ge::graphStatus update_output_desc_y(const ::ge::TensorDesc& desc) { return UpdateOutputDesc("y", desc); }

#define GE_INPUT(name)                                                                               \
  Self& set_input_##name(const ::ge::Operator& source, uint32_t output = 0) {                        \
    SetInput(#name, source, output);                                                                 \
    return *this;                                                                                    \
  }                                                                                                  \
  Self& set_input_##name(const ::ge::Operator& source, const ::ge::AscendString& output) {           \
    SetInput(#name, source, output);                                                                 \
    return *this;                                                                                    \
  }                                                                                                  \
  Self& set_input_##name##_by_name(const ::ge::Operator& source, const ::ge::AscendString& output) { \
    return set_input_##name(source, output);                                                         \
  }                                                                                                  \
  ::ge::TensorDesc get_input_desc_##name() const { return GetInputDescByName(#name); }               \
  ::ge::graphStatus update_input_desc_##name(const ::ge::TensorDesc& desc) { return UpdateInputDesc(#name, desc); }

// The attribute is set from a `Given` and read as a `Read`.
#define GE_ATTRIBUTE(name, Given, Read)       \
  Self& set_attr_##name(const Given& value) { \
    SetAttr(#name, value);                    \
    return *this;                             \
  }                                           \
  Read get_attr_##name() const {              \
    Read value{};                             \
    GetAttr(#name, value);                    \
    return value;                             \
  }                                           \
  ::ge::graphStatus get_attr_##name(Given& value) const { return GetAttr(#name, value); }
