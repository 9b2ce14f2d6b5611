#include <algorithm>
#include <unordered_map>

#include "autodiff/stage.hpp"
#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ops/promotion.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

// The forward Laplacian. Each value carries its derivative along every coordinate, and the sum of its second
// derivatives. For y = g(x) that sum is g'(x) applied to x's, plus the sum of g''(x) along each of x's first
// derivatives. Both terms come from the tangent rule of g, so a linear layer costs one more product and not one for
// each coordinate.
namespace suanzi {
namespace {

using autodiff::Step;

struct Jet {
  Tensor slopes;  // with the coordinates along the first axis
  Tensor laplacian;
};

Jet jet_of(int id, const std::unordered_map<int, Jet>& jets) {
  ir::Trace& trace = ir::Trace::active();
  const ir::Node& node = trace.node(id);
  Step first{node, {}, trace.tensor_of(id), {}}, second = first;
  Tensors sources, directions, slopes;
  std::unordered_map<int, Tensor> direction_of;
  for (int operand : node.operands) {
    const Tensor x = trace.tensor_of(operand);
    const auto jet = jets.find(operand);
    if (jet != jets.end() && !direction_of.contains(operand)) {
      sources.push_back(x);
      slopes.push_back(jet->second.slopes);
      directions.push_back(direction_of[operand] = ir::placeholder(x.dtype(), x.shape()));
    }
    first.operands.push_back(x);
    first.carried.push_back(jet == jets.end() ? Tensor() : direction_of[operand]);
    second.carried.push_back(jet == jets.end() ? Tensor() : jet->second.laplacian);
  }
  const Tensor slope = sources.empty() ? Tensor() : autodiff::tangent_of(first);
  if (!slope.defined()) return {};

  second.operands = first.operands;
  const bool inherits =
      std::any_of(second.carried.begin(), second.carried.end(), [](const Tensor& each) { return each.defined(); });
  const Tensor curvature = autodiff::push_forward(sources, directions, {slope})[0];
  const Tensors batched = autodiff::batch(directions, slopes, {slope, curvature});
  return {batched[0], autodiff::plus(inherits ? autodiff::tangent_of(second) : Tensor(),
                                     batched[1].defined() ? sum(batched[1], 0) : Tensor())};
}

Tensor basis_of(const Tensor& x, const std::optional<std::vector<int64_t>>& coordinates) {
  require_kinds("x", x.dtype(), kFloat);
  if (!coordinates) return autodiff::standard_basis(x);
  Tensors positions;
  for (int64_t coordinate : *coordinates) {
    if (coordinate < -x.size() || coordinate >= x.size()) {
      fail(ErrorKind::out_of_range, "coordinate ", coordinate, " is out of range for ", x.size(), " elements");
    }
    positions.push_back(ir::constant(coordinate < 0 ? coordinate + x.size() : coordinate, DType::int64));
  }
  return autodiff::unit_vectors(positions.empty() ? ir::iota({0}) : stack(positions), x);
}

}  // namespace

Derivatives value_grad_laplacian(const Function& f, const Tensor& x,
                                 const std::optional<std::vector<int64_t>>& coordinates) {
  return autodiff::staged("laplacian", [&] {
    const Tensor basis = named("laplacian", [&] { return basis_of(x, coordinates); });
    const autodiff::TracedCall call("laplacian", f, {x}, 2);
    call.require_jacobian(false);
    ir::Trace& trace = ir::Trace::active();
    std::unordered_map<int, Jet> jets{{trace.node_of(call.variables()[0]), {basis, {}}}};
    for (int id : autodiff::nodes_between(call.variables(), call.values())) {
      if (Jet jet = jet_of(id, jets); jet.slopes.defined()) jets[id] = std::move(jet);
    }

    const int64_t count = basis.shape()[0];
    Tensors jacobians, laplacians;
    for (const Tensor& value : call.values()) {
      const Jet& jet = jets[trace.node_of(value)];
      const Tensor slopes = jet.slopes.defined()
                                ? jet.slopes
                                : autodiff::zero_of(value.dtype(), autodiff::prepended(count, value.shape()));
      Dims shape = value.shape();
      for (int64_t length : coordinates ? Dims{count} : x.shape()) shape.push_back(length);
      jacobians.push_back(ir::reshape(moveaxis(slopes, {0}, {-1}), shape));
      laplacians.push_back(autodiff::or_zero(jet.laplacian, value));
    }
    jacobians.insert(jacobians.end(), laplacians.begin(), laplacians.end());
    return call.with(jacobians);
  });
}

}  // namespace suanzi
