#include <cstring>
#include <memory>
#include <utility>

#include "all_ops.h"
#include "call.hpp"
#include "ge/ge_api.h"

namespace bench {
namespace {

// GE's tensors are dense.
ge::Tensor copy_of(const suanzi::Tensor& x) {
  if (!x.is_contiguous()) throw Unavailable();
  const ge::TensorDesc description(ge::Shape(std::vector(x.shape().begin(), x.shape().end())), ge::FORMAT_ND,
                                   static_cast<ge::DataType>(huawei_code(x.dtype())));
  return {description, static_cast<const uint8_t*>(x.data()), static_cast<size_t>(x.size() * size_of(x.dtype()))};
}

using Inputs = std::vector<ge::Operator>;

// From PyTorch's widths, which start at the last axis and may stop short of the first.
ge::Operator padding(const Arguments& a, const Inputs& x, const char* mode) {
  std::vector<int64_t> widths(size_t{2} * a.inputs[0].ndim());
  for (int i = 0; i < a.integers.size(); ++i) widths[widths.size() - 2 - i + 2 * (i % 2)] = a.integers[i];
  ge::op::Const table;
  table.set_attr_value(copy_of(suanzi::asarray(widths)));
  return ge::op::PadV3().set_input_x(x[0]).set_input_paddings(table).set_attr_mode(mode);
}

ge::Operator node_for(const std::string& name, const Arguments& a, const Inputs& x) {
  const auto number_or = [&](size_t index, double otherwise) {
    return static_cast<float>(a.number_or(index, otherwise));
  };
  if (name == "elu") return ge::op::Elu().set_input_x(x[0]);
  if (name == "celu") return ge::op::CeluV2().set_input_x(x[0]);
  if (name == "add") return ge::op::Add().set_input_x1(x[0]).set_input_x2(x[1]);
  if (name == "multiply") return ge::op::Mul().set_input_x1(x[0]).set_input_x2(x[1]);
  if (name == "astype") return ge::op::Cast().set_input_x(x[0]).set_attr_dst_type(huawei_code(a.result.dtype()));
  if (name.starts_with("reflection_pad")) return padding(a, x, "reflect");
  if (name.starts_with("replication_pad")) return padding(a, x, "edge");
  if (name != "power") throw Unavailable();
  ge::op::Power power;
  power.set_attr_power(number_or(0, 1)).set_attr_scale(number_or(1, 1)).set_attr_shift(number_or(2, 0));
  return power.set_input_x(x[0]);
}

}  // namespace

Call through_ge(const std::string& name, const Arguments& arguments) {
  Inputs data;
  for (int64_t i = 0; i < std::ssize(arguments.inputs); ++i) data.push_back(ge::op::Data().set_attr_index(i));
  const ge::Operator node = node_for(name, arguments, data);
  std::vector<ge::Tensor> inputs;
  for (const suanzi::Tensor& input : arguments.inputs) inputs.push_back(copy_of(input));
  const auto session = std::make_shared<ge::Session>(std::map<ge::AscendString, ge::AscendString>());
  check(session->AddGraph(0, ge::Graph().SetInputs(data).SetOutputs({node})));
  return [session, inputs, &result = arguments.result](bool keeps) {
    std::vector<ge::Tensor> outputs;
    const ge::Status status = session->RunGraph(0, inputs, outputs);
    // GE has one status for every failure, so only the message tells a refused dtype.
    if (status != 0 && std::string_view(ge::GEGetErrorMsgV2().GetString()).contains("DT_")) throw Unavailable();
    check(status);
    if (!keeps) return;
    if (std::cmp_not_equal(outputs[0].GetSize(), result.size() * size_of(result.dtype()))) throw Unavailable();
    std::memcpy(result.data(), outputs[0].GetData(), outputs[0].GetSize());
  };
}

}  // namespace bench
