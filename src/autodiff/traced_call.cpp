#include "autodiff/traced_call.hpp"

#include <algorithm>

#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "plan/row_blocks.hpp"
#include "plan/simplify.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::autodiff {
namespace {

Tensor times_i(const Tensor& z) { return complex(-imag(z), real(z)); }

Tensors or_zeros(Tensors tangents, const Tensors& likes) {
  for (size_t i = 0; i < likes.size(); ++i) tangents[i] = or_zero(tangents[i], likes[i]);
  return tangents;
}

// A complex end has two real directions, whose derivatives make one complex number.
Tensors along_both_parts(const Tensor& direction, FunctionRef<Tensors(const Tensor&)> pass) {
  Tensors derivatives = pass(direction);
  const Tensors imaginary = pass(times_i(direction));
  for (size_t i = 0; i < derivatives.size(); ++i) derivatives[i] = complex(derivatives[i], imaginary[i]);
  return derivatives;
}

thread_local int order_under_way = 0;

}  // namespace

Differentiating::Differentiating(int order) : order_(order) { order_under_way += order; }
Differentiating::~Differentiating() { order_under_way -= order_; }
int Differentiating::total_order() { return order_under_way; }

TracedCall::TracedCall(std::string_view name, const Function& f, const Tensors& arguments, int order) : name_(name) {
  named(name, [&] {
    for (const Tensor& argument : arguments) {
      require_kinds("an argument to differentiate by", argument.dtype(), kInexact);
      variables_.push_back(ir::variable(as_traced(argument)));
    }
  });
  const Differentiating differentiating(order);
  results_ = f(variables_);
  named(name, [&] {
    ir::Trace& trace = ir::Trace::active();
    for (Tensor& value : results_.values) value = trace.tensor_of(trace.node_of(value));
  });
}

void TracedCall::merge_common_work() {
  ir::Trace& trace = ir::Trace::active();
  const ir::Graph& graph = *trace.graph();
  const std::vector<int64_t> point_counts = find_point_counts(graph, nodes_between(variables_, values()));
  if (point_counts.empty() || variables_.empty()) return;

  // A basis may have been made before the variables, and has to be seen through all the same.
  const int last_variable = trace.node_of(variables_.back());
  std::vector<bool> is_literal(last_variable + 1);
  for (int id = 0; id <= last_variable; ++id) {
    const ir::Node& node = graph[id];
    const bool is_leaf = node.primitive == ir::Primitive::constant || node.primitive == ir::Primitive::iota;
    is_literal[id] = is_leaf || (!node.operands.empty() && node.primitive != ir::Primitive::variable &&
                                 std::ranges::all_of(node.operands, [&](int operand) { return is_literal[operand]; }));
  }
  const auto stays = [&](int id) {
    return id <= last_variable ? !is_literal[id] : graph[id].primitive == ir::Primitive::placeholder;
  };
  const std::vector<int> results = trace.nodes_of(flattened(results_));
  std::vector<int> live = graph.ancestors(results, stays);
  std::erase_if(live, stays);
  const Tensors merged = simplify_traced(live, results, point_counts);
  const auto first_aux = merged.begin() + std::ssize(values());
  results_ = {{merged.begin(), first_aux}, {first_aux, merged.end()}};
}

void TracedCall::require_jacobian(bool holomorphic) const {
  named(name_, [&] {
    for (const Tensor& value : values()) require_kinds("a result to differentiate", value.dtype(), kInexact);
    const auto any_complex = [](const Tensors& tensors) {
      return std::any_of(tensors.begin(), tensors.end(), is_complex);
    };
    const auto all_complex = [](const Tensors& tensors) {
      return std::all_of(tensors.begin(), tensors.end(), is_complex);
    };
    if (holomorphic && !(all_complex(variables_) && all_complex(values()))) {
      fail(ErrorKind::type_mismatch, "holomorphic needs complex arguments and results, but one is real");
    }
    if (!holomorphic && any_complex(variables_) && any_complex(values())) {
      fail(ErrorKind::type_mismatch,
           "a complex result has a derivative in a complex argument only if the function is holomorphic; say so with "
           "holomorphic, or differentiate the real and imaginary parts");
    }
  });
}

Tensors TracedCall::row(size_t result, const Tensor& direction, bool holomorphic) const {
  const auto pass = [&](const Tensor& cotangent) {
    return or_zeros(pull_back(variables_, {values()[result]}, {cotangent}), variables_);
  };
  if (is_complex(direction) && !holomorphic) return along_both_parts(direction, pass);
  Tensors derivatives = pass(direction);
  for (Tensor& derivative : derivatives) derivative = holomorphic ? conj(derivative) : derivative;
  return derivatives;
}

Tensors TracedCall::rows(size_t result, const Tensor& positions, bool holomorphic) const {
  const Tensor direction = ir::placeholder(values()[result].dtype(), values()[result].shape());
  return at_unit_vectors(direction, positions, row(result, direction, holomorphic));
}

Tensors TracedCall::columns(size_t argument, const Tensor& positions, bool holomorphic) const {
  const Tensor& x = variables_[argument];
  const Tensor direction = ir::placeholder(x.dtype(), x.shape());
  const auto pass = [&](const Tensor& tangent) { return or_zeros(push_forward({x}, {tangent}, values()), values()); };
  return at_unit_vectors(direction, positions,
                         is_complex(x) && !holomorphic ? along_both_parts(direction, pass) : pass(direction));
}

Tensor unit_vectors(const Tensor& positions, const Tensor& like) {
  const Dims lying = prepended(positions.size(), Dims::filled(like.ndim(), 1));
  return ir::cast(equal(reshape(positions, lying), ir::iota(like.shape())), like.dtype());
}

Tensor standard_basis(const Tensor& like) { return unit_vectors(ir::iota({like.size()}), like); }

Tensors batch_all(const Tensors& placeholders, const Tensors& batches, const Tensors& results) {
  Tensors batched = batch(placeholders, batches, results);
  for (size_t i = 0; i < results.size(); ++i) {
    if (!batched[i].defined())
      batched[i] = ir::broadcast(results[i], prepended(batches[0].shape()[0], results[i].shape()));
  }
  return batched;
}

}  // namespace suanzi::autodiff
