#include "ops/encoded/route.hpp"

#include <algorithm>

#include "ops/call.hpp"
#include "ops/encoded/sparse.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"

// The one way by which sparse, quantised and string tensors enter an operator.
namespace suanzi {

Tensor Call::run_encoded(Inputs inputs, Body body) const {
  if (Tensor result = shortcut_ ? (*shortcut_)() : Tensor(); result.defined()) {
    if (out_ == nullptr || result.state() == out_->state()) return result;
    return Call(name_).into(*out_).run([](const Tensor& same) { return same; }, result);
  }
  std::vector<Tensor> operands;
  for (const Tensor* input : inputs) {
    if (input->dtype() == DType::string) refuse_encoded(*input);
    operands.push_back(*input);
  }
  // This call again, with more attributes and on other inputs.
  const auto run_on = [&](std::span<const Tensor> tensors, Body new_body, const std::vector<uint64_t>& attributes) {
    Call call(name_);
    for (size_t i = 1; i < key_.size(); ++i) call.attr(key_[i]);
    for (uint64_t word : attributes) call.attr(word);
    call.out_ = out_;
    call.like_inputs_ = like_inputs_;
    return call.on(device_).run_list(new_body, tensors);
  };
  if (is_elementwise_ && out_ == nullptr && std::ranges::any_of(operands, &Tensor::is_sparse)) {
    const auto apply = [&](std::span<const Tensor> values) { return run_on(values, body, {}); };
    if (Tensor result = encoded::sparse_elementwise(name_, operands, apply); result.defined()) return result;
  }
  for (Tensor& operand : operands) {
    if (operand.is_sparse()) operand = to_dense(operand);
  }
  if (std::ranges::all_of(operands, &Tensor::is_dense)) return run_on(operands, body, {});

  // The codes and their parameters are the plan's inputs. The body gets them as a quantised tensor, which its views
  // keep and its first other primitive dequantises, so that this fuses with what follows.
  std::vector<uint64_t> forms{reinterpret_cast<uintptr_t>(body.type_identity()), operands.size()};
  for (const Tensor& operand : operands) forms.push_back(operand.is_dense() ? 0 : encoding_of(operand)->hash());
  const auto on_parts = [&](std::span<const Tensor> parts) { return to_dense(body(with_parts(operands, parts))); };
  return run_on(parts_of(operands), on_parts, forms);
}

namespace encoded {

Tensor concat(std::span<const Tensor> tensors, int axis) {
  const Encoding* first = encoding_of(tensors[0]);
  const auto has_its_form = [&](const Tensor& x) { return !x.is_dense() && encoding_of(x)->form == first->form; };
  return first != nullptr && std::ranges::all_of(tensors, has_its_form) ? first->concat(tensors, axis) : Tensor();
}

Tensor gather(const Tensor& x, int axis, std::span<const Tensor> indices) {
  return x.is_dense() ? Tensor() : encoding_of(x)->gather(axis, indices);
}

Tensor gathered(const Tensor& x, int axis, std::span<const Tensor> indices) {
  std::vector<Index> subscripts(axis, Slice{});
  subscripts.insert(subscripts.end(), indices.begin(), indices.end());
  return index(x, subscripts);
}

}  // namespace encoded
}  // namespace suanzi
