#include <algorithm>

#include "autodiff/stage.hpp"
#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "core/hash.hpp"
#include "core/recent.hpp"
#include "ir/primitives.hpp"

namespace suanzi {
namespace {

bool is_like(const Tensor& a, const Tensor& b) {
  const Encoding *own = encoding_of(a), *other = encoding_of(b);
  if (own != nullptr && other != nullptr) {
    return own->form == other->form && own->reads_like(*other) && std::ranges::equal(own->parts, other->parts, is_like);
  }
  return own == other && a.dtype() == b.dtype() && a.shape() == b.shape() && a.device() == b.device() &&
         a.is_weak() == b.is_weak();
}

// Only an example's description is kept, so that its memory can go.
Tensor description_of(const Tensor& x) {
  if (!x.is_dense()) return with_each_part(x, description_of);
  return x.is_weak() ? x : Tensor::over(nullptr, x.dtype(), x.shape(), x.strides(), x.device());
}

}  // namespace

struct Compiled::State {
  // The arguments, and then what was captured.
  Tensors inputs_for(const Tensors& arguments) const {
    Tensors inputs = parts_of(arguments);
    inputs.insert(inputs.end(), graph.inputs.begin() + std::ssize(inputs), graph.inputs.end());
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
           "the arguments differ in number, dtype, shape, device or kind from those compiled for");
    }
    for (const Tensor& argument : arguments) {
      if (argument.is_traced()) ir::refuse_escaped();
    }
  }

  autodiff::ClosedGraph graph;
  Tensors examples;
  // The traced results, if some of them are not dense and have to be put together from their parts.
  Tensors encoded_results;
  // One for each set of strides.
  Recent<std::shared_ptr<const Plan>> plans{8};
};

Compiled::Compiled(const Function& f, const Tensors& examples) : state_(std::make_shared<State>()) {
  autodiff::Stage stage(autodiff::Stage::Mode::replayed);
  Tensors arguments;
  named("jit", [&] {
    for (const Tensor& part : parts_of(examples)) arguments.push_back(stage.share(part));
  });
  const Tensors results = autodiff::flattened(f(with_parts(examples, arguments)));
  state_->graph = named("jit", [&] { return stage.close(parts_of(results), arguments.size()); });
  if (!std::ranges::all_of(results, &Tensor::is_dense)) state_->encoded_results = results;
  std::ranges::transform(examples, std::back_inserter(state_->examples), description_of);
  std::ranges::copy(parts_of(state_->examples), state_->graph.inputs.begin());
}

bool Compiled::accepts(const Tensors& arguments) const {
  return std::ranges::equal(arguments, state_->examples, is_like);
}

uint64_t Compiled::hash_of_kind(const Tensor& argument) {
  const Encoding* encoding = encoding_of(argument);
  return encoding == nullptr ? 0 : hash_with(encoding->hash(), static_cast<uint64_t>(encoding->parts[0].dtype()) << 32);
}

Tensors Compiled::operator()(const Tensors& arguments) const {
  return named("jit", [&] {
    state_->check(*this, arguments);
    const auto run = [&](const Tensors& inputs) { return autodiff::run_plan(*state_->plan_for(inputs), inputs); };
    const bool are_all_inputs =
        arguments.size() == state_->graph.inputs.size() && std::ranges::all_of(arguments, &Tensor::is_dense);
    Tensors results = are_all_inputs ? run(arguments) : run(state_->inputs_for(arguments));
    if (!state_->encoded_results.empty()) results = with_parts(state_->encoded_results, results);
    return results;
  });
}

Tensors Compiled::captured() const {
  Tensors tensors(state_->graph.inputs.begin() + std::ssize(parts_of(state_->examples)), state_->graph.inputs.end());
  std::erase_if(tensors, [](const Tensor& x) { return x.is_weak() || state_of(x).frozen; });
  return tensors;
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
