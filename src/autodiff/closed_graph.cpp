#include "autodiff/closed_graph.hpp"

#include <unordered_map>

#include "core/fail.hpp"
#include "ops/plan_key.hpp"
#include "plan/plan_cache.hpp"

namespace suanzi::autodiff {
namespace {

using ir::Node;
using ir::Primitive;

void describe_graph(const ir::Computation& computation, PlanKey& key) {
  const auto append = [&](const auto& values) {
    key.push_back(values.size());
    for (int64_t value : values) key.push_back(value);
  };
  // An operator's key starts with the address of its name, which is never null.
  key.push_back(0);
  append(computation.results);
  key.push_back(computation.graph->size());
  for (int id = 0; id < computation.graph->size(); ++id) {
    const Node& node = (*computation.graph)[id];
    key.push_back(static_cast<uint64_t>(node.code) << 16 | static_cast<int>(node.primitive) << 8 |
                  static_cast<int>(node.dtype));
    append(node.shape);
    append(node.operands);
    append(node.attributes);
  }
}

}  // namespace

ClosedGraph close_graph(const ir::Graph& graph, std::span<const int> results, FunctionRef<Tensor(int)> source_of,
                        const Tensors& arguments, Device device) {
  auto closed = std::make_shared<ir::Graph>();
  ClosedGraph result{{closed, {}}, arguments, device};
  std::unordered_map<int, int> renamed;
  for (int id : graph.ancestors(results, [&](int id) { return source_of(id).defined(); })) {
    Node node = graph[id];
    if (const Tensor source = source_of(id); source.defined()) {
      const bool is_input = node.primitive == Primitive::input || node.primitive == Primitive::parameter;
      const bool is_argument = is_input && node.code < std::ssize(arguments);
      const bool by_value = source.is_weak() || (source.device() != device && source.ndim() == 0);
      node = {by_value ? Primitive::parameter : Primitive::input,
              node.dtype,
              node.shape,
              {},
              is_argument ? node.code : std::ssize(result.inputs)};
      if (!is_argument) result.inputs.push_back(source);
    }
    for (int& operand : node.operands) operand = renamed.at(operand);
    // A variable's name has done its work, and would keep equal graphs apart.
    renamed[id] = node.primitive == Primitive::variable ? node.operands[0] : closed->add(std::move(node));
  }
  for (int id : results) result.computation.results.push_back(renamed.at(id));

  std::vector<const Tensor*> pointers;
  for (const Tensor& input : result.inputs) pointers.push_back(&input);
  if (const Device found = common_device(pointers, nullptr, device); found != device) {
    fail(ErrorKind::invalid_argument, "the tensors are on ", found, " and ", device, ", but must be on one device");
  }
  return result;
}

Problem ClosedGraph::problem(const Tensors& actual_inputs) const {
  Problem problem{computation, {}, {}, device, true};
  for (const Tensor& input : actual_inputs) problem.inputs.push_back(state_of(input).layout);
  for (int id : computation.results) {
    const Node& node = (*computation.graph)[id];
    problem.outputs.push_back({node.dtype, node.shape, row_major_strides(node.shape)});
  }
  return problem;
}

std::shared_ptr<const Plan> ClosedGraph::plan() const {
  PlanKey key;
  describe_graph(computation, key);
  key.push_back(word_of(device));
  for (const Tensor& input : inputs) describe(input, key);
  std::shared_ptr<const Plan> plan = find_cached_plan(key);
  if (!plan) {
    plan = std::make_shared<Plan>(problem(inputs));
    cache_plan(key, plan);
  }
  return plan;
}

Tensors ClosedGraph::evaluate() const { return run_plan(*plan(), inputs); }

Tensors run_plan(const Plan& plan, const Tensors& inputs) {
  Allocator& memory = backend_of(plan.device()).memory();
  SmallVector<void*, 64> arguments;
  for (const Tensor& input : inputs) arguments.push_back(input.data());
  Tensors outputs;
  outputs.reserve(plan.outputs().size());
  for (const Layout& layout : plan.outputs()) {
    arguments.push_back(outputs.emplace_back(allocate_tensor(layout, plan.device(), memory)).data());
  }
  Allocation workspace;
  if (plan.workspace_bytes() > 0) workspace.acquire(memory, plan.workspace_bytes());
  plan.run_apart(arguments.data(), workspace.get(), nullptr);
  return outputs;
}

}  // namespace suanzi::autodiff
