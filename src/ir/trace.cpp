#include "ir/trace.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"

namespace suanzi::ir {
namespace {

thread_local Trace* innermost = nullptr;

}  // namespace

bool is_tracing() { return innermost != nullptr; }

Trace::Trace(Device device) : device_(device), outer_(std::exchange(innermost, this)) {}
Trace::~Trace() { innermost = outer_; }

Trace& Trace::active() {
  if (innermost == nullptr) fail(ErrorKind::internal, "a primitive was used outside a trace");
  return *innermost;
}

Tensor Trace::input(int position, const Tensor& actual) {
  const bool by_value = actual.is_weak() || actual.device() != device_;
  return emit({by_value ? Primitive::parameter : Primitive::input, actual.dtype(), actual.shape(), {}, position},
              actual.is_weak());
}

Tensor Trace::emit(Node node, bool weak) {
  check_shape(node.shape, node.dtype);
  auto state = std::make_shared<TensorState>();
  state->layout = {node.dtype, node.shape, row_major_strides(node.shape)};
  state->size = element_count(node.shape);
  state->device = device_;
  state->weak = weak;
  state->owner = graph_;
  state->node = graph_->add(std::move(node));
  return Tensor(std::move(state));
}

int Trace::node_of(const Tensor& tensor) {
  const TensorState& state = state_of(tensor);
  if (state.node >= 0 && state.owner == graph_) return state.node;
  if (state.node < 0 && state.weak) return node_of(constant(state.value, state.layout.dtype));
  fail(ErrorKind::internal, "a traced operator used a tensor that is not among its inputs");
}

}  // namespace suanzi::ir
