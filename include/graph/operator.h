#pragma once

#include <memory>
#include <string>

#include "attr_value.h"

namespace ge {
namespace detail {
struct Node;
}

// A shared handle to a node, which keeps its inputs alive. The calls that chain cannot return a status, so their
// mistakes are reported by Session::AddGraph.
class GE_FUNC_VISIBILITY Operator {
 public:
  Operator(const AscendString& name, const AscendString& type);
  Operator() : Operator("", "") {}
  // Moving copies, so that a handle is never empty.
  Operator(const Operator&) = default;
  Operator& operator=(const Operator&) = default;

  graphStatus GetName(AscendString& name) const;
  graphStatus GetOpType(AscendString& type) const;
  std::string GetName() const { return text_from(&Operator::GetName); }
  std::string GetOpType() const { return text_from(&Operator::GetOpType); }

  // Every node has one output, whose index is 0 and whose name is "y".
  Operator& SetInput(const AscendString& name, const Operator& source, const AscendString& output);
  Operator& SetInput(const AscendString& name, const Operator& source, uint32_t output = 0) {
    return SetInput(name, source, output == 0 ? "y" : std::to_string(output));
  }

  Operator& SetAttr(const AscendString& name, const AttrValue& value);
  // Gives the default of an attribute that has not been set.
  template <class T>
  graphStatus GetAttr(const AscendString& name, T& value) const {
    return report_read(name, attribute(name).GetValue(value));
  }

  // A description is a promise, which Session::RunGraph checks. Until one is given, the rank is unknown and the dtype
  // is DT_UNDEFINED, which promises nothing.
  graphStatus UpdateInputDesc(const AscendString& name, const TensorDesc& desc);
  graphStatus UpdateOutputDesc(const AscendString& name, const TensorDesc& desc);
  TensorDesc GetInputDescByName(const AscendString& name) const;
  TensorDesc GetOutputDescByName(const AscendString& name) const;

  const detail::Node& node() const { return *node_; }

 private:
  AttrValue attribute(const AscendString& name) const;
  graphStatus report_read(const AscendString& name, graphStatus status) const;
  std::string text_from(graphStatus (Operator::*get)(AscendString&) const) const {
    AscendString text;
    (this->*get)(text);
    return text.GetString();
  }

  std::shared_ptr<detail::Node> node_;
};

}  // namespace ge
