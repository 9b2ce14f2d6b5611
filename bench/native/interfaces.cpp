// Operators through each of the compiled interfaces.

#include <stdexcept>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"
#include "all_ops.h"
#include "ge/ge_api.h"
#include "suanzi/suanzi.h"
#include "suanzi/suanzi.hpp"
#include "timing.hpp"

namespace bench {
namespace {

suanzi::Tensor input(int64_t count, double low = -4) {
  return suanzi::random::uniform({count}, low, 4, suanzi::DType::float32, 0);
}

void check(int64_t status) {
  if (status != 0) throw std::runtime_error("a call failed");
}

// `phase_one` takes two inputs, a scalar 1, the output, and where to put its results.
template <class PhaseOne>
double through_aclnn(double seconds, int64_t count, const PhaseOne& phase_one, decltype(&aclnnElu) phase_two) {
  const std::array memory{input(count), input(count), input(count)};
  const int64_t stride = 1;
  float unit = 1;
  aclrtStream stream = nullptr;
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  std::array<aclTensor*, 3> tensors;
  for (size_t i = 0; i < tensors.size(); ++i) {
    tensors[i] = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, memory[i].data());
  }
  aclScalar* one = aclCreateScalar(&unit, ACL_FLOAT);
  const double time = microseconds(seconds, [&] {
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    check(phase_one(tensors[0], tensors[1], one, tensors[2], &workspace_size, &executor));
    check(phase_two(nullptr, workspace_size, executor, stream));
  });
  for (aclTensor* tensor : tensors) check(aclDestroyTensor(tensor));
  check(aclDestroyScalar(one) | aclrtDestroyStream(stream));
  return time;
}

// `function` takes two inputs and where to put its result.
template <class Function>
double through_c(double seconds, int64_t count, const Function& function) {
  std::array<suanzi_tensor, 2> x{};
  for (suanzi_tensor& each : x)
    check(suanzi_create(input(count).data(), SUANZI_FLOAT32, &count, 1, nullptr, {}, &each));
  const double time = microseconds(seconds, [&] {
    suanzi_tensor y = nullptr;
    check(function(x[0], x[1], &y));
    check(suanzi_destroy(y));
  });
  check(suanzi_destroy(x[0]) | suanzi_destroy(x[1]));
  return time;
}

double through_ge(double seconds, const suanzi::Tensor& values, ge::Operator node) {
  const ge::op::Data x;
  ge::Session session({});
  check(session.AddGraph(0, ge::Graph().SetInputs({x}).SetOutputs({node.SetInput("x", x)})));
  const std::vector inputs{ge::Tensor(ge::TensorDesc({values.size()}), static_cast<const uint8_t*>(values.data()),
                                      values.size() * sizeof(float))};
  return microseconds(seconds, [&] {
    std::vector<ge::Tensor> outputs;
    check(session.RunGraph(0, inputs, outputs));
  });
}

double fft2_through_c(double seconds, int64_t side) {
  const int64_t shape[] = {side, side};
  suanzi_tensor x = nullptr;
  check(suanzi_create(input(2 * side * side).data(), SUANZI_COMPLEX64, shape, 2, nullptr, {}, &x));
  const double time = microseconds(seconds, [&] {
    suanzi_tensor y = nullptr;
    check(suanzi_fft2(x, SUANZI_FFT_BACKWARD, &y));
    check(suanzi_destroy(y));
  });
  check(suanzi_destroy(x));
  return time;
}

double fft2_through_cpp(double seconds, int64_t side) {
  const suanzi::Tensor x = as_complex(reshape(input(2 * side * side), {side, side, 2}));
  return microseconds(seconds, [&] { suanzi::fft::fft2(x); });
}

template <class PhaseOne>
Requests::mapped_type aclnn(PhaseOne phase_one, decltype(&aclnnElu) phase_two) {
  return [=](double seconds, int64_t count) { return through_aclnn(seconds, count, phase_one, phase_two); };
}

template <class Function>
Requests::mapped_type c(Function function) {
  return [=](double seconds, int64_t count) { return through_c(seconds, count, function); };
}

template <class Function>
Requests::mapped_type cpp(Function function) {
  return [=](double seconds, int64_t count) {
    const suanzi::Tensor x = input(count), y = input(count);
    return microseconds(seconds, [&] { function(x, y); });
  };
}

Requests::mapped_type graph(const ge::Operator& node, double low = -4) {
  return [=](double seconds, int64_t count) { return through_ge(seconds, input(count, low), node); };
}

}  // namespace

Requests interface_requests() {
  Requests all{
      {"fft2_c", fft2_through_c}, {"fft2_cpp", fft2_through_cpp}, {"tanh_backward_c", c(suanzi_tanh_backward)}};
  all["elu_ge"] = graph(ge::op::Elu());
  all["celu_ge"] = graph(ge::op::CeluV2());
  all["power_ge"] = graph(ge::op::Power().set_attr_power(2.5).set_attr_scale(1.5).set_attr_shift(1.5), 0);
  all["elu_c"] = c([](auto x, auto, auto* out) { return suanzi_elu(x, 1, 1, 1, out); });
  all["elu_cpp"] = cpp([](auto& x, auto&) { suanzi::elu(x); });

#define UNARY(name, text)                                                             \
  all[#name "_c"] = c([](auto x, auto, auto* out) { return suanzi_##name(x, out); }); \
  all[#name "_cpp"] = cpp([](auto& x, auto&) { suanzi::name(x); });
#define BINARY(name, text)            \
  all[#name "_c"] = c(suanzi_##name); \
  all[#name "_cpp"] = cpp([](auto& x, auto& y) { suanzi::name(x, y); });
  SUANZI_UNARY_OPERATORS(UNARY)
  SUANZI_BINARY_OPERATORS(BINARY)

#define ACLNN(name, Name, ...)                                                                                  \
  all[#name "_aclnn"] = aclnn([](auto* x, [[maybe_unused]] auto* y, [[maybe_unused]] auto* one,                 \
                                 auto... rest) { return aclnn##Name##GetWorkspaceSize(__VA_ARGS__, rest...); }, \
                              aclnn##Name)
  ACLNN(elu, Elu, x, one, one, one);
  ACLNN(celu, Celu, x, one);
  ACLNN(add, Add, x, y, one);
  ACLNN(subtract, Sub, x, y, one);
  ACLNN(multiply, Mul, x, y);
  ACLNN(divide, Div, x, y);
  ACLNN(pow, PowTensorTensor, x, y);
  ACLNN(tanh, Tanh, x);
  ACLNN(sin, Sin, x);
  ACLNN(cos, Cos, x);
  ACLNN(sigmoid, Sigmoid, x);
  ACLNN(exp, Exp, x);
  ACLNN(log, Log, x);
  ACLNN(sqrt, Sqrt, x);
  ACLNN(negative, Neg, x);
  ACLNN(abs, Abs, x);
  ACLNN(sign, Sign, x);
  ACLNN(relu, Relu, x);
  ACLNN(elu_backward, EluBackward, x, one, one, one, false, y);
  ACLNN(tanh_backward, TanhBackward, x, y);
  return all;
}

}  // namespace bench
