#include "autodiff/stage.hpp"

#include <cstring>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ops/plan_key.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::autodiff {
namespace {

using ir::Primitive;

// Of two dense tensors with one dtype and shape.
bool have_same_bytes(const Tensor& a, const Tensor& b) {
  return std::memcmp(to_device(a, {}).data(), to_device(b, {}).data(), a.size() * size_of(a.dtype())) == 0;
}

}  // namespace

Tensor Stage::share(const Tensor& concrete) {
  if (concrete.is_traced()) ir::refuse_escaped();
  use(concrete.device());
  inputs_.push_back(concrete);
  return input(static_cast<int>(inputs_.size()) - 1, concrete);
}

int Stage::capture(const Tensor& concrete) {
  PlanKey words;
  describe(concrete, words);
  words.push_back(reinterpret_cast<uintptr_t>(concrete.data()));
  auto& [held, id] = captured_[{words.begin(), words.end()}];
  Tensor value = concrete;
  if (mode_ == Mode::once && !state_of(concrete).frozen) {
    const ir::Untraced untraced;
    value = copy(concrete);
    if (held.defined() && !have_same_bytes(value, source_of(id))) held = {};
  }
  if (!held.defined()) {
    id = node_of(share(value));
    held = concrete;
  }
  return id;
}

Tensor Stage::source_of(int id) const {
  const ir::Node& source = node(id);
  if (source.primitive == Primitive::input || source.primitive == Primitive::parameter) return inputs_[source.code];
  const auto found = known_.find(id);
  return found == known_.end() ? Tensor() : found->second;
}

ClosedGraph Stage::close(const Tensors& results, size_t argument_count) {
  const std::vector<int> ids = nodes_of(results);
  const Tensors arguments(inputs_.begin(), inputs_.begin() + static_cast<ptrdiff_t>(argument_count));
  return close_graph(*graph(), ids, [&](int id) { return source_of(id); }, arguments, device());
}

Stage::Facts Stage::facts_of(int id) {
  while (std::ssize(facts_) <= id) {
    const ir::Node& next = node(static_cast<int>(facts_.size()));
    const bool is_input = next.primitive == Primitive::input || next.primitive == Primitive::parameter;
    Facts facts{next.primitive == Primitive::placeholder || (is_input && is_replayed()),
                next.primitive == Primitive::variable};
    for (int operand : next.operands) {
      facts.is_unknown = facts.is_unknown || facts_[operand].is_unknown;
      facts.is_differentiated = facts.is_differentiated || facts_[operand].is_differentiated;
    }
    if (next.primitive == Primitive::stop_gradient || kind_of(next.dtype) < Kind::floating)
      facts.is_differentiated = false;
    facts_.push_back(facts);
  }
  return facts_[id];
}

Tensor Stage::value_of(const Tensor& traced) {
  const int id = node_of(traced);
  const Facts facts = facts_of(id);
  if (facts.is_unknown) {
    fail(
        ErrorKind::type_mismatch,
        "a traced tensor has no value inside jit or vmap; use where in place of a branch or a mask, and a fixed count");
  }
  if (facts.is_differentiated) {
    fail(ErrorKind::type_mismatch,
         "turning a traced tensor into plain numbers would lose its derivative; use this library's operators on it, "
         "or stop_gradient first");
  }
  if (!source_of(id).defined()) {
    // Whatever the function still holds is computed too, or a loop would compute its whole past at each turn.
    std::vector<int> wanted = graph()->ancestors({&id, 1}, [&](int each) { return source_of(each).defined(); });
    std::erase_if(wanted, [&](int each) {
      const bool is_free = node(each).operands.empty() || ir::is_view(node(each).primitive);
      return each != id && (is_free || !is_held(each) || source_of(each).defined());
    });
    const Tensors values =
        close_graph(*graph(), wanted, [&](int each) { return source_of(each); }, {}, device()).evaluate();
    for (size_t i = 0; i < wanted.size(); ++i) known_[wanted[i]] = values[i];
  }
  const Tensor value = source_of(id);
  return view_of(value, state_of(value).layout, 0, true);
}

Tensor as_traced(const Tensor& x) {
  ir::Trace& trace = ir::Trace::active();
  auto* stage = dynamic_cast<Stage*>(&trace);
  const bool is_shared = stage != nullptr && x.is_dense() && !x.is_traced() && !stage->is_replayed();
  const Tensor traced = is_shared ? stage->share(x) : x;
  return trace.tensor_of(trace.node_of(traced));
}

Tensors flattened(Results results) {
  results.values.insert(results.values.end(), results.aux.begin(), results.aux.end());
  return std::move(results.values);
}

Tensors copied(const Tensors& tensors) {
  const ir::Untraced untraced;
  Tensors copies;
  for (const Tensor& tensor : tensors) copies.push_back(copy(tensor));
  return copies;
}

Derivatives staged(std::string_view name, FunctionRef<Derivatives()> body) {
  if (ir::is_tracing()) return body();
  Stage stage(Stage::Mode::once);
  Derivatives all = body();
  const Tensors traced = flattened({flattened({all.values, all.derivatives}), all.aux});
  const Tensors computed = named(name, [&] { return with_parts(traced, stage.close(parts_of(traced)).evaluate()); });
  auto next = computed.begin();
  for (Tensors* group : {&all.values, &all.derivatives, &all.aux}) {
    for (Tensor& tensor : *group) tensor = *next++;
  }
  return all;
}

}  // namespace suanzi::autodiff
