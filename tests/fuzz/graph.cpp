// Any graph is refused with a message, or else runs, and gives the same bytes again from its cached plan.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "all_ops.h"
#include "choices.hpp"
#include "ge/ge_api.h"

namespace {

struct Kind {
  const char* type;
  std::vector<const char*> inputs;
};

ge::DataType type_from(Choices& choices) {
  if (choices.rarely()) return static_cast<ge::DataType>(choices.below(40) - 5);
  return choices.among({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT32, ge::DT_INT64, ge::DT_FLOAT16, ge::DT_COMPLEX64});
}

ge::TensorDesc description_from(Choices& choices) {
  const ge::Shape shape(choices.integers());
  const auto format = choices.rarely() ? static_cast<ge::Format>(choices.byte() - 100) : ge::FORMAT_ND;
  return ge::TensorDesc(shape, format, type_from(choices));
}

// Integers are tiny or absurd, so that no padding is merely slow.
ge::Tensor tensor_from(Choices& choices) {
  const ge::TensorDesc desc = description_from(choices);
  const size_t element = std::max(ge::GetSizeByDataType(desc.GetDataType()), 1);
  std::vector<uint8_t> bytes(std::clamp<int64_t>(desc.GetShape().GetShapeSize(), 0, 64) * element + choices.rarely());
  for (size_t i = 0; i + element <= bytes.size(); i += element) {
    int64_t value = choices.below(desc.GetDataType() == ge::DT_BOOL ? 2 : 3);
    if (desc.GetDataType() == ge::DT_INT64 && choices.rarely())
      value = choices.among({int64_t{-1}, INT64_MAX, INT64_MIN});
    std::memcpy(&bytes[i], &value, std::min(element, sizeof value));
  }
  return {desc, bytes};
}

ge::AttrValue value_from(Choices& choices) {
  switch (choices.below(4)) {
    case 0:
      return choices.among({2.0F, 0.0F, -1.5F, 1e-42F, 3e38F, INFINITY, NAN});
    case 1:
      return choices.integer();
    case 2:
      return choices.among({"REFLECT", "SYMMETRIC", "constant", "reflect", "edge", ""});
    default:
      return tensor_from(choices);
  }
}

// A node that is whole, before the mistakes are made.
ge::Operator node_from(Choices& choices, std::vector<ge::Operator>& nodes) {
  static std::vector<Kind> kinds = {{"Const"},
                                    {"Power", {"x"}},
                                    {"Elu", {"x"}},
                                    {"CeluV2", {"x"}},
                                    {"Cast", {"x"}},
                                    {"Add", {"x1", "x2"}},
                                    {"Mul", {"x1", "x2"}},
                                    {"MirrorPad", {"x", "paddings"}},
                                    {"PadV3", {"x", "paddings"}},
                                    {"PadV3", {"x", "paddings", "constant_values"}},
                                    {"Other"}};
  const Kind& kind = choices.among(kinds);
  const std::string_view type = kind.type;
  ge::Operator node("", kind.type);
  for (const char* input : kind.inputs) node.SetInput(input, choices.among(nodes));
  if (type == "Const") node.SetAttr("value", tensor_from(choices));
  if (type == "Cast") node.SetAttr("dst_type", type_from(choices));
  if (type == "MirrorPad") node.SetAttr("mode", choices.among({"REFLECT", "SYMMETRIC"}));
  return node;
}

void change(Choices& choices, std::vector<ge::Operator>& nodes) {
  ge::Operator node = choices.among(nodes);
  const char* input = choices.among({"x", "x1", "x2", "paddings", "constant_values", "y"});
  const char* attribute = choices.among(
      {"power", "scale", "shift", "alpha", "input_scale", "mode", "paddings_contiguous", "dst_type", "index", "value"});
  switch (choices.below(4)) {
    case 0:
      return void(node.SetAttr(attribute, value_from(choices)));
    case 1:
      return void(node.UpdateInputDesc(input, description_from(choices)));
    case 2:
      return void(node.UpdateOutputDesc("y", description_from(choices)));
    default: {
      const ge::Operator& source = choices.among(nodes);
      node.SetInput(input, source, choices.rarely() ? 1 : 0);
    }
  }
}

// An internal error would have none of these words.
bool succeeded(ge::Status status) {
  if (status == ge::SUCCESS) return true;
  const std::string message = ge::GEGetErrorMsg();
  const auto says = [&](const char* word) { return message.find(word) != std::string::npos; };
  REQUIRE(status == ge::FAILED && (says(" node") || says("inputs") || says("outputs") || says("host memory")));
  return false;
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Choices choices(data, size);
  std::vector<ge::Operator> nodes;
  std::vector<ge::Tensor> inputs;
  for (int64_t count = 1 + choices.below(3); count > 0; --count) {
    nodes.push_back(ge::op::Data());
    inputs.push_back(tensor_from(choices));
  }
  ge::Graph graph;
  graph.SetInputs(nodes);
  for (int64_t count = choices.below(8); count > 0; --count) {
    nodes.push_back(node_from(choices, nodes));
    if (choices.below(3) == 2) change(choices, nodes);
  }
  std::vector<ge::Operator> outputs{nodes.back()};
  while (choices.rarely()) outputs.push_back(choices.among(nodes));
  if (choices.rarely()) graph.AddOp(choices.among(nodes));
  if (choices.rarely()) graph.SetInputs({choices.among(nodes), choices.among(nodes)});

  ge::Session session({});
  std::vector<ge::Tensor> first, second;
  if (!succeeded(session.AddGraph(0, graph.SetOutputs(outputs))) || !succeeded(session.RunGraph(0, inputs, first)))
    return 0;
  REQUIRE(session.RunGraph(0, inputs, second) == ge::SUCCESS && second.size() == outputs.size());
  for (size_t i = 0; i < first.size(); ++i) {
    const ge::TensorDesc desc = first[i].GetTensorDesc();
    const size_t bytes = desc.GetShape().GetShapeSize() * ge::GetSizeByDataType(desc.GetDataType());
    REQUIRE(first[i].GetSize() == bytes && second[i].GetSize() == bytes);
    REQUIRE(std::equal(first[i].GetData(), first[i].GetData() + bytes, second[i].GetData()));
  }
  return 0;
}
