// The backward calls, each as its C signature and the forward operator that it is derived from.

#include "autodiff/backward.hpp"

#include <array>

#include "api/c/arguments.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::c {
namespace {

using Inputs = std::span<const Tensor>;

// Writes a handle for each output that is not null, or none at all.
void publish_wanted(std::span<suanzi_tensor* const> outputs, FunctionRef<Tensor(size_t)> gradient_at) {
  std::vector<Tensor> gradients;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] != nullptr) gradients.push_back(gradient_at(i));
  }
  if (gradients.empty()) fail(ErrorKind::invalid_argument, "every output is null");
  std::vector<suanzi_tensor> handles(gradients.size());
  publish(gradients, handles.data());
  const suanzi_tensor* next = handles.data();
  for (suanzi_tensor* output : outputs) {
    if (output != nullptr) *output = *next++;
  }
}

// `operands` are the gradient and then the forward operator's inputs. `call` has whatever steers `forward`.
Tensor backward(Call& call, autodiff::Forward forward, Inputs operands, size_t position = 0) {
  const auto body = [&](Inputs traced) {
    return autodiff::input_gradient(traced[0], forward, traced.subspan(1), position);
  };
  return call.attr(position).run_list(body, operands);
}

// `forward` takes a tensor and the attributes.
template <class Forward, class... Attributes>
Tensor of_one(const char* function, const Tensor& gradient, const Tensor& x, const Forward& forward,
              const Attributes&... attributes) {
  Call call(function);
  (call.attr(attributes), ...);
  return backward(call, [&](Inputs traced) { return forward(traced[0], attributes...); }, std::array{gradient, x});
}

struct Operand {
  const char* name;
  suanzi_tensor handle;
  suanzi_tensor* gradient;
};

template <class... Operands>
suanzi_status of_several(const char* function, suanzi_tensor handle, Tensor (*forward)(Inputs), Operands... inputs) {
  return call(function, [&] {
    const Tensor& gradient = tensor_of("gradient", handle);
    const std::array operands{gradient, tensor_like(gradient, inputs.name, inputs.handle)...};
    publish_wanted(std::array{inputs.gradient...}, [&](size_t position) {
      Call call(function);
      return backward(call, forward, operands, position);
    });
  });
}

// Zeros stand for the other parts, so that the cost of one part does not grow with their number.
Tensor part_gradient(const Tensor& gradient, const Tensor& part, int axis, int64_t before, int64_t after) {
  const auto forward = [](const Tensor& x, int axis, int64_t before, int64_t after) {
    const auto others = [&](int64_t length) {
      Dims shape = x.shape();
      shape[axis] = length;
      return broadcast_to(ir::nothing(x.dtype()), shape);
    };
    return concat(std::array{others(before), x, others(after)}, axis);
  };
  return of_one("concat_backward", gradient, part, forward, axis, before, after);
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

// `result` is an expression in the Tensors `gradient` and `input`, and in the parameters that follow it.
#define DEFINE(name, input, result, ...)                                                                       \
  static_assert(std::is_function_v<decltype(suanzi_##name##_backward)>);                                       \
  suanzi_status suanzi_##name##_backward(suanzi_tensor first, suanzi_tensor second __VA_OPT__(, ) __VA_ARGS__, \
                                         suanzi_tensor* out) {                                                 \
    return produce(__func__, out, [&] {                                                                        \
      [[maybe_unused]] const char* const function = #name "_backward";                                         \
      const Tensor& gradient = tensor_of("gradient", first);                                                   \
      const Tensor& input = tensor_like(gradient, #input, second);                                             \
      return result;                                                                                           \
    });                                                                                                        \
  }

// The gradient of name(x, the attributes).
#define OF(name, ...)           \
  of_one(function, gradient, x, \
         [](const Tensor& x, const auto&... rest) { return name(x, rest...); } __VA_OPT__(, ) __VA_ARGS__)

#define AXES const int64_t *axes, int count

// clang-format off
DEFINE(tanh, y, Call(function).run(&autodiff::tanh_gradient, gradient, y))
DEFINE(sigmoid, y, Call(function).run(&autodiff::sigmoid_gradient, gradient, y))
DEFINE(sin, x, OF(suanzi::sin))
DEFINE(cos, x, OF(suanzi::cos))
DEFINE(copy, x, OF(copy))
DEFINE(matrix_power, x, OF(linalg::matrix_power, n), int64_t n)
DEFINE(broadcast_to, x, OF(broadcast_to, gradient.shape()))
DEFINE(reshape, x, OF(reshape, gradient.shape()))
DEFINE(squeeze, x, OF(squeeze, axes_of(axes, count)), AXES)
DEFINE(expand_dims, x, OF(expand_dims, Dims{axis}), int64_t axis)
DEFINE(permute_dims, x, OF(permute_dims, dims_of("axes", axes, count)), AXES)
DEFINE(slice, x, OF(slice, dims_of("begin", begin, rank), dims_of("size", size, rank),
                    step == nullptr ? Dims::filled(rank, 1) : dims_of("step", step, rank)),
       const int64_t* begin, const int64_t* size, const int64_t* step, int rank)
DEFINE(sum, x, OF(sum, axes_of(axes, count), keepdims), AXES, bool keepdims)
DEFINE(mean, x, OF(mean, axes_of(axes, count), keepdims), AXES, bool keepdims)
// clang-format on

#define BINARY(name)                                                                                \
  suanzi_status suanzi_##name##_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,  \
                                         suanzi_tensor* a_gradient, suanzi_tensor* b_gradient) {    \
    return of_several(                                                                              \
        __func__, gradient, [](Inputs x) { return name(x[0], x[1]); }, Operand{"a", a, a_gradient}, \
        Operand{"b", b, b_gradient});                                                               \
  }
BINARY(add)
BINARY(subtract)
BINARY(multiply)
BINARY(divide)
BINARY(matmul)

suanzi_status suanzi_scale_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor factor, suanzi_tensor bias,
                                    suanzi_tensor* x_gradient, suanzi_tensor* scale_gradient,
                                    suanzi_tensor* bias_gradient) {
  return of_several(
      __func__, gradient, [](Inputs x) { return scale(x[0], x[1], x[2]); }, Operand{"x", x, x_gradient},
      Operand{"scale", factor, scale_gradient}, Operand{"bias", bias, bias_gradient});
}

suanzi_status suanzi_astype_backward(suanzi_tensor handle, suanzi_tensor x, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensor& gradient = tensor_of("gradient", handle);
    const auto forward = [](const Tensor& x, DType dtype) { return astype(x, dtype); };
    return of_one("astype_backward", gradient, tensor_of("x", x), forward, gradient.dtype());
  });
}

suanzi_status suanzi_concat_backward(suanzi_tensor handle, const suanzi_tensor* parts, int count, int64_t axis,
                                     suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensor& gradient = tensor_of("gradient", handle);
    const std::vector<Tensor> inputs = tensors_of("parts", parts, count);
    if (inputs.empty()) fail(ErrorKind::invalid_argument, "the list of tensors is empty, but needs one at least");
    tensor_like(gradient, "parts[0]", parts[0]);
    const int normal = normal_axis(axis, gradient.ndim());
    const int64_t total = gradient.shape()[normal];
    std::vector<Tensor> gradients;
    int64_t before = 0;
    for (const Tensor& part : inputs) {
      const int64_t after = part.ndim() == gradient.ndim() ? total - before - part.shape()[normal] : -1;
      if (after < 0 || (after > 0 && &part == &inputs.back())) {
        fail(ErrorKind::dimensions_mismatch, "the gradient has shape ", gradient.shape(),
             ", but the parts do not make that along axis ", normal);
      }
      gradients.push_back(part_gradient(gradient, part, normal, before, after));
      before = total - after;
    }
    return gradients;
  });
}
