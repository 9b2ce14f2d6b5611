#include "ir/trace.hpp"

#include <utility>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "ir/primitives.hpp"

namespace suanzi::ir {
namespace {

thread_local Trace* innermost = nullptr;

}  // namespace

void refuse_escaped() {
  fail(ErrorKind::invalid_argument,
       "a traced tensor was used outside the call or the thread that traced it; return it from the function instead");
}

bool is_tracing() { return innermost != nullptr; }

Untraced::Untraced() : suspended_(std::exchange(innermost, nullptr)) {}
Untraced::~Untraced() { innermost = suspended_; }

Trace::Trace(Device device) : device_(device), outer_(std::exchange(innermost, this)) {}
Trace::~Trace() { innermost = outer_; }

Trace& Trace::active() {
  if (innermost == nullptr) refuse_escaped();
  return *innermost;
}

Trace& Trace::of(const Tensor& traced) {
  for (const Tensor& part : parts_of({&traced, 1})) {
    if ((traced.is_dense() || part.is_traced()) && state_of(part).owner != active().graph_) refuse_escaped();
  }
  return *innermost;
}

void Trace::use(Device device) {
  if (device.is_cpu() || device == device_) return;
  if (!device_.is_cpu()) {
    fail(ErrorKind::invalid_argument, "the tensors are on ", device, " and ", device_, ", but must be on one device");
  }
  device_ = device;
}

Tensor Trace::input(int position, const Tensor& actual) {
  const bool weak = actual.is_weak();
  const bool by_value = weak || (actual.device() != device_ && actual.ndim() == 0);
  return emit({by_value ? Primitive::parameter : Primitive::input, actual.dtype(), actual.shape(), {}, position}, weak);
}

Dims Trace::strides_of(const Tensor& x) const {
  const auto found = state_of(x).owner == graph_ ? strides_.find(state_of(x).node) : strides_.end();
  return found == strides_.end() ? row_major_strides(x.shape()) : found->second;
}

Tensor Trace::emit(Node node, bool weak) {
  require_numbers(node.dtype);
  check_shape(node.shape, node.dtype);
  const int id = graph_->add(std::move(node));
  return weak ? new_tensor(id, true) : tensor_of(id);
}

Tensor Trace::emit_like(const Node& node, std::span<const Tensor> operands) {
  return emit({node.primitive, node.dtype, node.shape, nodes_of(operands), node.code, node.attributes});
}

Tensor Trace::new_tensor(int id, bool weak) const {
  const Node& source = node(id);
  auto state = std::make_shared<TensorState>();
  state->layout = {source.dtype, source.shape, row_major_strides(source.shape)};
  state->size = element_count(source.shape);
  state->device = device_;
  state->weak = weak;
  state->owner = graph_;
  state->node = id;
  return Tensor(std::move(state));
}

Tensor Trace::tensor_of(int id) {
  handles_.resize(graph_->size());
  if (auto state = handles_[id].lock()) return Tensor(std::move(state));
  Tensor tensor = new_tensor(id, false);
  handles_[id] = tensor.state();
  return tensor;
}

int Trace::node_of(const Tensor& tensor) {
  const TensorState& state = state_of(tensor);
  if (state.encoding != nullptr) return node_of(state.encoding->decoded());
  if (state.node < 0) return state.weak ? node_of(constant(state.value, state.layout.dtype)) : capture(tensor);
  if (state.owner != graph_) refuse_escaped();
  return state.node;
}

std::vector<int> Trace::nodes_of(std::span<const Tensor> tensors) {
  std::vector<int> ids;
  ids.reserve(tensors.size());
  for (const Tensor& tensor : tensors) ids.push_back(node_of(tensor));
  return ids;
}

int Trace::capture(const Tensor&) {
  fail(ErrorKind::internal, "an operator's body used a tensor that is not among its inputs");
}

Tensor Trace::value_of(const Tensor&) { fail(ErrorKind::internal, "an operator's body asked for a tensor's value"); }

}  // namespace suanzi::ir
