#include "ops/call.hpp"

#include <cstring>
#include <vector>

#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/plan_key.hpp"
#include "ops/promotion.hpp"
#include "plan/plan.hpp"
#include "plan/plan_cache.hpp"

namespace suanzi {
namespace {

Tensor fitted_to(const Tensor& result, const Tensor& out) {
  if (kind_of(out.dtype()) < kind_of(result.dtype())) {
    fail(ErrorKind::type_mismatch, "out is ", out.dtype(), ", which cannot hold a result of ", result.dtype());
  }
  if (out.shape() != result.shape()) {
    fail(ErrorKind::dimensions_mismatch, "out has shape ", out.shape(), ", but the result has shape ", result.shape());
  }
  if (overlaps_itself(out.shape(), out.strides())) {
    fail(ErrorKind::invalid_argument, "out overlaps itself: it has shape ", out.shape(), " and strides ",
         out.strides());
  }
  return convert(result, out.dtype());
}

Dims strides_like(std::span<const Tensor* const> inputs, const Dims& shape, bool may_broadcast) {
  for (const Tensor* input : inputs) {
    if (may_broadcast ? input->shape() != shape : input->ndim() != shape.size()) continue;
    if (input->is_contiguous()) break;
    const Dims& strides = input->strides();
    if (!std::ranges::contains(strides, 0)) return dense_strides_like(shape, strides);
  }
  return row_major_strides(shape);
}

struct Pointers : SmallVector<const Tensor*, 8> {
  explicit Pointers(std::span<const Tensor> tensors) {
    for (const Tensor& tensor : tensors) push_back(&tensor);
  }
};

}  // namespace

Call& Call::attr(const Dims& dims) {
  attr(dims.size());
  for (int64_t value : dims) attr(value);
  return *this;
}

Call& Call::attr(const Scalar& value) {
  attr(value.dtype());
  std::memcpy(key_.grow_by(2), value.data(), 2 * sizeof(uint64_t));
  return *this;
}

Call& Call::attr(std::string_view text) {
  attr(text.size());
  const size_t words = text.size() / sizeof(uint64_t) + 1;
  uint64_t* first = key_.grow_by(words);
  first[words - 1] = 0;
  std::copy(text.begin(), text.end(), reinterpret_cast<char*>(first));
  return *this;
}

Tensor Call::run_list(Body body, std::span<const Tensor> inputs) { return run_pointers(Pointers(inputs), body); }

std::shared_ptr<const Plan> Call::plan(Body body, std::span<const Tensor> inputs) {
  return named(name_, [&] { return find_plan(Pointers(inputs), body); });
}

Tensor Call::run_pointers(Inputs inputs, Body body) {
  return named(name_, [&] {
    for (const Tensor* input : inputs) {
      if (input->defined() && input->state()->encoding != nullptr) [[unlikely]] {
        return run_encoded(inputs, body);
      }
    }
    if (ir::is_tracing()) {
      return record(inputs, body);
    }
    const std::shared_ptr<const Plan> plan = find_plan(inputs, body);
    Allocator& memory = backend_of(plan->device()).memory();
    Tensor result = out_ != nullptr ? *out_ : allocate_tensor(plan->outputs()[0], plan->device(), memory);
    SmallVector<void*, 8> arguments;
    for (const Tensor* input : inputs) arguments.push_back(input->state()->data);
    arguments.push_back(result.state()->data);
    Allocation workspace;
    if (plan->workspace_bytes() > 0) workspace.acquire(memory, plan->workspace_bytes());
    plan->run(arguments.data(), workspace.get(), nullptr);
    return result;
  });
}

Tensor Call::record(Inputs inputs, Body body) const {
  if (out_ != nullptr) {
    fail(ErrorKind::invalid_argument,
         "a traced function cannot write into a tensor; use x.at[index].set(value), "
         "or the result itself in place of out");
  }
  ir::Trace& trace = ir::Trace::active();
  trace.use(device_);
  std::vector<Tensor> traced;
  for (const Tensor* input : inputs)
    traced.push_back(input->is_weak() ? *input : trace.tensor_of(trace.node_of(*input)));
  return body(traced);
}

std::shared_ptr<const Plan> Call::find_plan(Inputs inputs, Body body) {
  if (out_ != nullptr && out_->state()->read_only) fail(ErrorKind::invalid_argument, "out is read-only");
  // The count of attribute words keeps them apart from the tensors' words.
  attr(key_.size()).attr(word_of(device_) << 1 | static_cast<uint64_t>(out_ != nullptr));
  attr(reinterpret_cast<uintptr_t>(body.type_identity()));
  for (const Tensor* input : inputs) describe(*input, key_);
  if (out_ != nullptr) describe(*out_, key_);

  std::shared_ptr<const Plan> plan = find_cached_plan(key_);
  if (!plan) {
    plan = make_plan(inputs, body);
    cache_plan(key_, plan);
  }
  return plan;
}

std::shared_ptr<const Plan> Call::make_plan(Inputs inputs, Body body) const {
  Problem problem{.device = common_device(inputs, out_, device_)};
  {
    ir::Trace trace(problem.device);
    std::vector<Tensor> traced;
    for (const Tensor* input : inputs) {
      traced.push_back(trace.input(static_cast<int>(traced.size()), *input));
      if (!input->is_weak()) trace.note_strides(traced.back(), input->strides());
      problem.inputs.push_back(state_of(*input).layout);
    }
    Tensor result = body(traced);
    if (out_ != nullptr) result = fitted_to(result, *out_);
    problem.computation = {trace.graph(), {trace.node_of(result)}};
    problem.transformed = trace.is_transformed();
    const Dims& shape = result.shape();
    const bool is_input = trace.node(trace.node_of(result)).primitive == ir::Primitive::input;
    const Dims strides = out_ != nullptr ? out_->strides()
                         : like_inputs_  ? strides_like(inputs, shape, is_elementwise_)
                         : is_input      ? row_major_strides(shape)
                                         : trace.strides_of(result);
    problem.outputs = {{result.dtype(), shape, strides}};
  }
  return std::make_shared<Plan>(std::move(problem));
}

}  // namespace suanzi
