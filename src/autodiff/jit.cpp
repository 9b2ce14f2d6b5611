#include <algorithm>

#include "autodiff/stage.hpp"
#include "core/fail.hpp"
#include "core/recent.hpp"
#include "ir/primitives.hpp"

namespace suanzi {
namespace {

bool is_like(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() && a.device() == b.device() && a.is_weak() == b.is_weak();
}

}  // namespace

struct Compiled::State {
  // The arguments, and then what was captured.
  Tensors inputs_for(const Tensors& arguments) const {
    Tensors inputs = arguments;
    inputs.insert(inputs.end(), graph.inputs.begin() + std::ssize(arguments), graph.inputs.end());
    return inputs;
  }

  std::shared_ptr<const Plan> plan_for(const Tensors& inputs) {
    const auto matches = [&](const std::shared_ptr<const Plan>& plan) {
      return std::equal(inputs.begin(), inputs.end(), plan->inputs().begin(),
                        [](const Tensor& input, const Layout& layout) { return input.strides() == layout.strides; });
    };
    return plans.find_or_make(matches, [&] { return std::make_shared<const Plan>(graph.problem(inputs)); });
  }

  void check(const Compiled& compiled, const Tensors& arguments) const {
    if (!compiled.accepts(arguments)) {
      fail(ErrorKind::invalid_argument,
           "the arguments differ in number, dtype, shape or device from those compiled for");
    }
    for (const Tensor& argument : arguments) {
      if (argument.is_traced()) ir::refuse_escaped();
    }
  }

  autodiff::ClosedGraph graph;
  size_t argument_count = 0;
  // One for each set of strides.
  Recent<std::shared_ptr<const Plan>> plans{8};
};

Compiled::Compiled(const Function& f, const Tensors& examples) : state_(std::make_shared<State>()) {
  autodiff::Stage stage(autodiff::Stage::Mode::replayed);
  Tensors arguments;
  named("jit", [&] {
    for (const Tensor& example : examples) arguments.push_back(stage.share(example));
  });
  const Tensors results = autodiff::flattened(f(arguments));
  state_->graph = named("jit", [&] { return stage.close(results, examples.size()); });
  state_->argument_count = examples.size();
  // Only the examples' descriptions are kept, so that their memory can go.
  for (size_t i = 0; i < examples.size(); ++i) {
    const Tensor& example = examples[i];
    if (example.is_weak()) continue;
    state_->graph.inputs[i] =
        Tensor::over(nullptr, example.dtype(), example.shape(), example.strides(), example.device());
  }
}

bool Compiled::accepts(const Tensors& arguments) const {
  return arguments.size() == state_->argument_count &&
         std::equal(arguments.begin(), arguments.end(), state_->graph.inputs.begin(), is_like);
}

Tensors Compiled::operator()(const Tensors& arguments) const {
  return named("jit", [&] {
    state_->check(*this, arguments);
    const Tensors inputs = state_->inputs_for(arguments);
    return autodiff::run_plan(*state_->plan_for(inputs), inputs);
  });
}

std::string Compiled::explain(const Tensors& arguments) const {
  return named("jit", [&] {
    state_->check(*this, arguments);
    return describe(state_->plan_for(state_->inputs_for(arguments))->schedule());
  });
}

Tensor weakened(const Tensor& traced) {
  return named("weakened", [&] {
    if (!traced.is_traced() || traced.ndim() != 0) fail(ErrorKind::invalid_argument, "x must be traced and of rank 0");
    ir::Trace& trace = ir::Trace::of(traced);
    return trace.emit(trace.node(trace.node_of(traced)), true);
  });
}

std::function<Tensors(const Tensors&)> jit(Function f) {
  return [f = std::move(f), cache = std::make_shared<Recent<Compiled>>(kMaxCompiled)](const Tensors& arguments) {
    if (ir::is_tracing()) return autodiff::flattened(f(arguments));
    const auto matches = [&](const Compiled& compiled) { return compiled.accepts(arguments); };
    return cache->find_or_make(matches, [&] { return Compiled(f, arguments); })(arguments);
  };
}

}  // namespace suanzi
