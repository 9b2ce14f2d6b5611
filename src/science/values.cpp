#include "science/values.hpp"

#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/random.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::science {

std::optional<Tensor> known(const Tensor& x) {
  try {
    return concrete(stop_gradient(x));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::type_mismatch) throw;
    return {};
  }
}

bool surely(const Tensor& mask) {
  const std::optional<Tensor> value = known(all(mask));
  return value && value->item().as<bool>();
}

std::vector<double> needed_values(const Tensor& x) {
  const std::optional<Tensor> value = known(x);
  if (!value) {
    fail(ErrorKind::type_mismatch,
         "the rule cannot adapt inside jit or vmap, where values are unknown; give a fixed n");
  }
  std::vector<double> values(x.size());
  to_host(*value, values.data());
  return values;
}

Variation::Variation()
    : earlier_nodes_(is_tracing() ? ir::Trace::active().graph()->size() : 0),
      order_(autodiff::Differentiating::total_order()) {}

std::vector<Tensors> Variation::of(const Tensors& results) const {
  if (earlier_nodes_ == 0) return {};
  ir::Trace& trace = ir::Trace::active();
  Tensors variables, directions;
  for (int id = 0; id < earlier_nodes_; ++id) {
    const ir::Node& node = trace.node(id);
    if (node.primitive != ir::Primitive::variable) continue;
    variables.push_back(trace.tensor_of(id));
    directions.push_back(random::uniform(node.shape, 0.5, 1.5, node.dtype, id));
  }
  std::vector<Tensors> orders;
  while (std::ssize(orders) < order_) {
    Tensors tangents = autodiff::push_forward(variables, directions, orders.empty() ? results : orders.back());
    if (std::ranges::none_of(tangents, &Tensor::defined)) break;
    for (size_t i = 0; i < results.size(); ++i) tangents[i] = autodiff::or_zero(tangents[i], results[i]);
    orders.push_back(std::move(tangents));
  }
  return orders;
}

Tensor in_dtype(const Tensor& x, DType dtype) { return x.dtype() == dtype && !x.is_weak() ? x : astype(x, dtype); }

Tensor real_argument(std::string_view name, const Tensor& x) {
  require_kinds(name, x.dtype(), kRealNumber);
  return in_dtype(x, DType::float64);
}

Tensor times_or_zero(const Tensor& a, const Tensor& b) {
  const auto body = [](const Tensor& a, const Tensor& b) {
    return compute(Opcode::multiply_or_zero, DType::float64, {a, b});
  };
  return Call("multiply").run(body, a, b);
}

Tensor entries(const Tensor& x, int axis, int64_t first, int64_t count) {
  Dims begin = Dims::filled(x.ndim(), 0), size = x.shape();
  begin[axis] = first;
  size[axis] = count;
  return slice(x, begin, size, Dims::filled(x.ndim(), 1));
}

Tensor stacked(const Tensors& parts, int64_t axis) {
  return parts.size() == 1 ? expand_dims(parts[0], {axis}) : stack(parts, axis);
}

Tensor joined(const Tensors& parts, int64_t axis) { return concat(parts, axis); }

}  // namespace suanzi::science
