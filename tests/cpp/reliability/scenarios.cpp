#include "scenarios.hpp"

#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <string_view>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"
#include "all_ops.h"
#include "core/hash.hpp"
#include "ge/ge_api.h"
#include "suanzi/suanzi.h"
#include "suanzi/suanzi.hpp"

namespace suanzi::test {
namespace {

uint64_t digest_of_bytes(const void* data, size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), size});
}

uint64_t digest_of_all(const Tensors& tensors) {
  uint64_t digest = 0;
  for (const Tensor& x : tensors) digest = hash_with(digest, digest_of(x));
  return digest;
}

void require(bool succeeded, bool is_out_of_memory) {
  if (succeeded) return;
  if (is_out_of_memory) throw std::bad_alloc();
  throw std::logic_error(aclGetRecentErrMsg());
}

// For calls that have no status of their own for it.
void require(bool succeeded) { require(succeeded, std::strstr(aclGetRecentErrMsg(), "host memory") != nullptr); }

template <class Handle, class Destroy>
auto owned(Handle* handle, Destroy destroy) {
  require(handle != nullptr);
  return std::unique_ptr<Handle, Destroy>(handle, destroy);
}

uint64_t elementwise(int64_t size) {
  const Tensor x = sample({size, 7}), half = sample({size, 7}, DType::float16);
  return digest_of_all({elu(half), matrix_transpose(x) * sample({size}), polar(x, x), astype(x, DType::int8)});
}

uint64_t reductions(int64_t size) {
  const Tensor x = sample({size, 11});
  return digest_of_all({sum(x), max(x, 0), var(x, 1), cumulative_sum(x, 0)});
}

uint64_t moves(int64_t size) {
  const Tensor x = sample({2, size, 5});
  const Tensor padded = reflection_pad2d(x, {2, 1, 1, 2}), joined = concat(std::array{x, flip(x)}, 2);
  add(x, flip(x), x);
  return digest_of_all({padded, joined, x});
}

uint64_t indexing(int64_t size) {
  const Tensor x = sample({size, 3}), rows = random::permutation(size, 1);
  return digest_of_all({index(x, {rows}), index(x, {greater(x, 0)}), at_add(x, {rows}, x)});
}

uint64_t products(int64_t size) {
  const Tensor x = sample({size, 19}), z = sample({size, 3, 3}, DType::complex64);
  return digest_of_all({matmul(matrix_transpose(x), x), einsum("bij,bjk->bik", std::array{z, z})});
}

uint64_t fourier(int64_t size) {
  const Tensor x = sample({size, 6});
  return digest_of_all({fft::fft2(x), fft::irfft(fft::rfft(x))});
}

uint64_t matrices(int64_t size) {
  const Tensor small = sample({size, 3, 3}), large = sample({50, 50});
  return digest_of_all({linalg::eig(small).vectors, linalg::inv(small), linalg::solve(large, sample({50, size}))});
}

uint64_t calculus(int64_t size) {
  const UnaryFunction f = [](const Tensor& x) { return sin(x); };
  return digest_of_all({integrate::gauss(f, {{0, 1}}, 5).value, integrate::monte_carlo(f, {{0, 1}}, size + 1).value,
                        fractional::integral_sampled(sample({size}), 0.5, 1)});
}

uint64_t other_kinds(int64_t size) {
  const Tensor x = sample({size, 5}), a = sparse::from_dense(relu(x));
  const Tensor texts =
      from_strings(std::array<std::string_view, 2>{"a", "a text too long to lie in a std::string"}, {2});
  return digest_of_all({matmul(matrix_transpose(a), x), to_dense(matmul(matrix_transpose(a), a + a)),
                        tanh(quantize(x, {QType::asym_int8})), equal(texts, flip(texts))});
}

// The gradient, in its weights, of a network's squared derivative at many points.
uint64_t training_step(int64_t size) {
  const Tensor points = sample({size, 1});
  const Function loss = [&](const Tensors& weights) {
    const UnaryFunction network = [&](const Tensor& point) { return sum(tanh(matmul(point, weights[0]))); };
    return mean(square(vmap(grad(network))(points)));
  };
  const Function step = [&](const Tensors& weights) { return value_and_grad(loss, weights).derivatives; };
  return digest_of_all(jit(step)({sample({1, 13})}));
}

uint64_t through_aclnn(int64_t size) {
  const auto check = [](aclnnStatus status) { require(status == OK, status == ACLNN_ERR_INNER_CREATE_EXECUTOR); };
  const auto describe = [](const Tensor& x) {
    return owned(aclCreateTensor(x.shape().begin(), 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, x.data()),
                 aclDestroyTensor);
  };
  const Tensor x = sample({size, 4}, DType::float16), y = sample({size, 7}, DType::float16);
  const auto self = describe(x), gradient = describe(x);
  check(aclInitTensor(gradient.get(), y.shape().begin(), 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, nullptr, 0,
                      y.data()));
  const auto padding = owned(aclCreateIntArray(std::array<int64_t, 2>{1, 2}.data(), 2), aclDestroyIntArray);
  uint64_t bytes = 0;
  aclOpExecutor* planned = nullptr;
  check(aclnnReflectionPad1dBackwardGetWorkspaceSize(gradient.get(), self.get(), padding.get(), self.get(), &bytes,
                                                     &planned));
  const auto executor = owned(planned, aclDestroyAclOpExecutor);
  check(aclSetAclOpExecutorRepeatable(planned));
  void* memory = nullptr;
  const aclError status = aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  require(status == ACL_SUCCESS, status == ACL_ERROR_RT_MEMORY_ALLOCATION);
  const auto workspace = owned(memory, aclrtFree);
  check(aclnnReflectionPad1dBackward(memory, bytes, planned, nullptr));
  return digest_of(x);
}

uint64_t through_c(int64_t size) {
  const auto check = [](suanzi_status status) {
    require(status == SUANZI_STATUS_SUCCESS, status == SUANZI_STATUS_ALLOC_FAILED);
  };
  const auto made = [&](auto function, auto... arguments) {
    suanzi_tensor result = nullptr;
    check(function(arguments..., &result));
    return owned(result, suanzi_destroy);
  };
  const auto x = made(suanzi_linspace, 0, 1, size, true, SUANZI_FLOAT64, suanzi_device{});
  std::array<suanzi_tensor, 2> gradients{};
  check(suanzi_multiply_backward(x.get(), x.get(), x.get(), &gradients[0], &gradients[1]));
  const auto first = owned(gradients[0], suanzi_destroy), second = owned(gradients[1], suanzi_destroy);

  const auto sine = [](suanzi_tensor x, void*, suanzi_tensor* y, suanzi_tensor*) { return suanzi_sin(x, y); };
  suanzi_derivative handle = nullptr;
  check(suanzi_jacobian(sine, nullptr, first.get(), 0, false, &handle));
  const auto jacobian = owned(handle, suanzi_derivative_destroy);
  const suanzi_subscript row{SUANZI_SUBSCRIPT_INTEGER, 1};
  std::vector<double> values(size);
  check(
      suanzi_read(made(suanzi_derivative_index, handle, &row, 1).get(), nullptr, size * sizeof(double), values.data()));
  return digest_of_bytes(values.data(), size * sizeof(double));
}

uint64_t through_ge(int64_t size) {
  const auto tensor_of = [](const Tensor& x, ge::DataType type) {
    ge::Tensor tensor(ge::TensorDesc({x.size()}, ge::FORMAT_ND, type));
    require(tensor.SetData(static_cast<const uint8_t*>(x.data()), x.size() * size_of(x.dtype())) == ge::SUCCESS);
    return tensor;
  };
  const ge::op::Data x("x");
  const auto widths = ge::op::Const().set_attr_value(tensor_of(arange(1, 3), ge::DT_INT64));
  const auto y =
      ge::op::PadV3().set_input_x(ge::op::Power().set_input_x(x).set_attr_power(4)).set_input_paddings(widths);
  ge::Session session({});
  require(session.AddGraph(0, ge::Graph().SetInputs({x}).SetOutputs({y})) == ge::SUCCESS);
  std::vector<ge::Tensor> outputs;
  require(session.RunGraph(0, {tensor_of(sample({size}), ge::DT_FLOAT)}, outputs) == ge::SUCCESS);
  return digest_of_bytes(outputs[0].GetData(), outputs[0].GetSize());
}

}  // namespace

const std::vector<Scenario>& scenarios() {
  // clang-format off
#define NAMED(function) {#function, function}
  static const std::vector<Scenario> all = {
      NAMED(elementwise), NAMED(reductions), NAMED(moves), NAMED(indexing), NAMED(products), NAMED(fourier),
      NAMED(matrices), NAMED(calculus), NAMED(other_kinds), NAMED(training_step),
      NAMED(through_aclnn), NAMED(through_c), NAMED(through_ge)};
#undef NAMED
  // clang-format on
  return all;
}

uint64_t digest_of(const Tensor& x) {
  const Tensor dense = x.is_contiguous() ? x : copy(x);
  return digest_of_bytes(dense.data(), dense.size() * size_of(dense.dtype()));
}

Tensor sample(const Dims& shape, DType dtype) { return random::normal(shape, 0, 1, dtype, 1); }

}  // namespace suanzi::test
