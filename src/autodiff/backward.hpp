#pragma once

#include <span>

#include "core/function_ref.hpp"
#include "suanzi/tensor.hpp"

// The bodies of backward operators, for a Call. Each takes the gradient of a forward operator's result, which is of a
// float or complex dtype and has the result's shape. Half types compute in float32 and are rounded once.
namespace suanzi::autodiff {

using Forward = FunctionRef<Tensor(std::span<const Tensor>)>;

// The gradient of the input at `position`, by the rules of whatever `forward` calls. The plan computes only as much of
// `forward` as those rules use.
Tensor input_gradient(const Tensor& gradient, Forward forward, std::span<const Tensor> inputs, size_t position = 0);

// The gradient of the input of an elementwise operator whose slope follows from its result, y.
Tensor tanh_gradient(const Tensor& gradient, const Tensor& y);
Tensor sigmoid_gradient(const Tensor& gradient, const Tensor& y);
// It refuses a negative alpha or input_scale, with which both branches may give results of one sign.
Tensor elu_gradient(const Tensor& gradient, const Tensor& y, double alpha, double scale, double input_scale);

}  // namespace suanzi::autodiff
