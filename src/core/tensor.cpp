#include "suanzi/tensor.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/fail.hpp"
#include "core/tensor_state.hpp"

namespace suanzi {
namespace {

struct OwningState : TensorState {
  OwningState() {}  // As its base does, it leaves the layout unset.

  Allocation allocation;
};

template <class State = TensorState>
std::shared_ptr<State> new_state(const Layout& layout, Device device) {
  auto state = std::make_shared<State>();
  state->layout = layout;
  state->size = element_count(layout.shape);
  state->device = device;
  return state;
}

std::vector<Tensor> all_frozen(std::vector<Tensor> parts) {
  for (Tensor& part : parts) part = frozen(part);
  return parts;
}

}  // namespace

void Tensor::refuse_query() const {
  if (!defined()) fail(ErrorKind::uninitialized, "a tensor is not initialised");
  refuse_encoded(*this);
}

void refuse_encoded(const Tensor& tensor) {
  if (tensor.dtype() == DType::string) {
    fail(ErrorKind::type_mismatch,
         "a tensor is string, but must be of numbers; strings can only be moved, and compared for equality");
  }
  fail(ErrorKind::type_mismatch, "a ", tensor.is_sparse() ? "sparse" : "quantised",
       " tensor has no strided memory; to_dense makes one that has");
}

Encoding::Encoding(Form form, DType dtype, const Dims& shape, std::vector<Tensor> parts)
    : form(form), dtype(dtype), shape(shape), parts(all_frozen(std::move(parts))) {}

Tensor encoded_tensor(std::shared_ptr<const Encoding> encoding) {
  auto state =
      new_state({encoding->dtype, encoding->shape, row_major_strides(encoding->shape)}, encoding->parts[0].device());
  state->read_only = true;
  state->encoding = encoding.get();
  state->owner = std::move(encoding);
  return Tensor(std::move(state));
}

std::vector<Tensor> parts_of(std::span<const Tensor> tensors) {
  std::vector<Tensor> parts;
  for (const Tensor& x : tensors) {
    const std::span<const Tensor> own = x.is_dense() ? std::span(&x, 1) : encoding_of(x)->parts;
    parts.insert(parts.end(), own.begin(), own.end());
  }
  return parts;
}

std::vector<Tensor> with_parts(std::span<const Tensor> models, std::span<const Tensor> parts) {
  std::vector<Tensor> tensors;
  auto next = parts.begin();
  for (const Tensor& model : models) {
    tensors.push_back(model.is_dense() ? *next++ : with_each_part(model, [&](const Tensor&) { return *next++; }));
  }
  return tensors;
}

Tensor frozen(const Tensor& x) {
  const TensorState& source = dense_state_of(x);
  if (source.frozen || source.node >= 0) return x;
  Tensor view = view_of(x, source.layout, 0, true);
  const_cast<TensorState&>(*view.state()).frozen = true;
  return view;
}

void require_numbers(DType dtype) {
  if (dtype == DType::string) fail(ErrorKind::type_mismatch, "the dtype is string, but must be one of numbers or bool");
}

Tensor allocate_tensor(const Layout& layout, Device device, Allocator& allocator) {
  auto state = new_state<OwningState>(layout, device);
  state->data = state->allocation.acquire(allocator, state->size * size_of(layout.dtype));
  return Tensor(std::move(state));
}

Tensor allocate_zeros(const Layout& layout, Device device, Allocator& allocator) {
  auto state = new_state<OwningState>(layout, device);
  state->data = state->allocation.acquire_untouched(allocator, state->size * size_of(layout.dtype));
  return state->data == nullptr ? Tensor() : Tensor(std::move(state));
}

Tensor view_of(const Tensor& base, const Layout& layout, int64_t byte_offset, bool read_only) {
  const TensorState& source = dense_state_of(base);
  auto state = new_state(layout, source.device);
  state->data = static_cast<std::byte*>(source.data) + (state->size == 0 ? 0 : byte_offset);
  state->read_only = read_only || source.read_only;
  state->frozen = source.frozen;
  // Holding the first owner, not the base, keeps views of views from forming a chain.
  if (source.owner) {
    state->owner = source.owner;
  } else {
    state->owner = base.state();
  }
  return Tensor(std::move(state));
}

Tensor::Tensor(const Scalar& value) {
  auto state = std::make_shared<TensorState>();
  state->layout.dtype = value.dtype();
  state->value = value;
  state->data = const_cast<void*>(state->value.data());
  state->read_only = true;
  state->weak = true;
  state_ = std::move(state);
}

Tensor Tensor::over(void* data, DType dtype, const Dims& shape, const Dims& strides, Device device,
                    std::shared_ptr<const void> owner, bool read_only) {
  if (strides.size() != shape.size()) {
    fail(ErrorKind::dimensions_mismatch, "strides ", strides, " do not match shape ", shape);
  }
  require_numbers(dtype);
  check_shape(shape, dtype);
  auto state = std::make_shared<TensorState>();
  Layout& layout = state->layout;
  layout.dtype = dtype;
  layout.shape = shape;
  layout.strides = strides;
  state->size = element_count(shape);
  extent_of(layout);
  // A stride that is never used may hold anything, and must not overflow in later arithmetic.
  for (int i = 0; i < shape.size(); ++i) {
    const bool unused = shape[i] == 1 || state->size == 0;
    if (unused && (strides[i] > INT32_MAX || strides[i] < INT32_MIN)) layout.strides[i] = 0;
  }
  if (const int alignment = size_of(real_type(dtype));
      state->size > 0 && (reinterpret_cast<uintptr_t>(data) & (alignment - 1)) != 0) {
    fail(ErrorKind::invalid_argument, "the data is not aligned to the ", alignment, " bytes that ", dtype, " needs");
  }
  state->device = device;
  state->data = data;
  state->read_only = read_only;
  state->owner = std::move(owner);
  return Tensor(std::move(state));
}

bool Tensor::is_sparse() const { return !is_dense() && state_->encoding->form == Encoding::Form::sparse; }
bool Tensor::is_quantized() const { return !is_dense() && state_->encoding->form == Encoding::Form::quantized; }

bool Tensor::has_traced_parts() const { return std::ranges::any_of(state_->encoding->parts, &Tensor::is_traced); }

bool Tensor::is_contiguous() const {
  const TensorState& state = state_of(*this);
  if (state.encoding != nullptr) return false;
  int64_t expected = 1;
  for (int i = state.layout.shape.size() - 1; i >= 0 && state.size > 0; --i) {
    if (state.layout.shape[i] != 1 && state.layout.strides[i] != expected) return false;
    expected *= state.layout.shape[i];
  }
  return true;
}

}  // namespace suanzi
