#include "api/ge/runner.hpp"

#include "api/ge/tensors.hpp"
#include "suanzi/creation.hpp"

namespace suanzi::graphs {
namespace {

// Spares a small run the cost of copying a handle.
Tensor on(Device device, Tensor x) { return x.device() == device ? std::move(x) : to_device(x, device); }

}  // namespace

std::vector<ge::Tensor> Runner::run(const std::vector<ge::Tensor>& inputs) {
  if (inputs.size() != steps_.input_count) {
    fail(ErrorKind::invalid_argument, "there are ", inputs.size(), " inputs, but the graph takes ", steps_.input_count);
  }
  Tensors arguments;
  arguments.reserve(inputs.size());
  std::vector<uint8_t> deciding_bytes;
  for (const ge::Tensor& input : inputs) {
    const Step& step = steps_.list[arguments.size()];
    arguments.push_back(within(step.label, [&] { return on(device_, view_of(input)); }));
    if (step.decides_shape)
      deciding_bytes.insert(deciding_bytes.end(), input.GetData(), input.GetData() + input.GetSize());
  }
  const auto variant = variants_.find_or_make(
      [&](const auto& each) { return each->deciding_bytes == deciding_bytes && each->compiled.accepts(arguments); },
      [&] { return std::make_shared<const Variant>(Variant{compile(arguments), deciding_bytes}); });

  std::vector<ge::Tensor> outputs;
  outputs.reserve(steps_.outputs.size());
  for (Tensor& result : variant->compiled(arguments)) {
    outputs.push_back(result_of(on({}, std::move(result)), steps_.list[steps_.outputs[outputs.size()]].format));
  }
  return outputs;
}

Compiled Runner::compile(const Tensors& arguments) const {
  Tensors known(steps_.list.size());
  evaluate(arguments, true, known);
  const Function graph = [&](const Tensors& traced) {
    const Tensors values = evaluate(traced, false, known);
    Tensors results;
    for (int step : steps_.outputs) results.push_back(values[step]);
    return results;
  };
  return {graph, arguments};
}

Tensors Runner::evaluate(const Tensors& arguments, bool only_deciding, Tensors& known) const {
  Tensors values = arguments, operands;
  values.resize(steps_.list.size());
  for (size_t id = 0; id < values.size(); ++id) {
    const Step& step = steps_.list[id];
    if (only_deciding && !step.decides_shape) continue;
    operands.clear();
    for (int operand : step.operands) {
      const bool is_known = step.type->inputs[operands.size()].role == InputType::known;
      operands.push_back(operand < 0 ? Tensor() : (is_known ? known : values)[operand]);
    }
    within(step.label, [&] {
      if (step.formula) values[id] = step.formula(operands);
      for (const Step::Promise& promise : step.promises) require_fit(promise.name, values[promise.step], promise.desc);
    });
    if (only_deciding) known[id] = to_device(values[id], {});
  }
  return values;
}

}  // namespace suanzi::graphs
