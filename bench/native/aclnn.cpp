#include <memory>
#include <utility>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"
#include "call.hpp"

namespace bench {
namespace {

aclTensor* descriptor_of(const suanzi::Tensor& x) {
  int64_t extent = 1;
  for (int axis = 0; axis < x.ndim(); ++axis) extent += std::max<int64_t>(x.shape()[axis] - 1, 0) * x.strides()[axis];
  return aclCreateTensor(x.shape().begin(), x.ndim(), static_cast<aclDataType>(huawei_code(x.dtype())),
                         x.strides().begin(), 0, ACL_FORMAT_ND, &extent, 1, x.data());
}

// The arguments as aclnn has them.
struct Descriptors {
  explicit Descriptors(const Arguments& a)
      : n(a.integers), dtype(static_cast<aclDataType>(huawei_code(a.result.dtype()))), out(descriptor_of(a.result)) {
    for (const suanzi::Tensor& input : a.inputs) x.push_back(descriptor_of(input));
    inputs = aclCreateTensorList(x.data(), x.size());
    for (const int64_t value : {int64_t{1}, n.empty() ? 0 : n[0], n.empty() ? 0 : n.back()}) {
      scalars.push_back(aclCreateScalar(&value, ACL_INT64));
    }
    integers = aclCreateIntArray(n.begin(), n.size());
    suanzi::Dims pairs;
    for (int i = n.size() - 2; i >= 0; i -= 2) {
      pairs.push_back(n[i]);
      pairs.push_back(n[i + 1]);
    }
    reversed_pairs = aclCreateIntArray(pairs.begin(), pairs.size());
    const int64_t nothing = 0;
    zero = aclCreateScalar(&nothing, ACL_INT64);
  }
  Descriptors(const Descriptors&) = delete;
  ~Descriptors() {
    aclDestroyTensorList(inputs);
    aclDestroyTensor(out);
    for (aclScalar* scalar : scalars) aclDestroyScalar(scalar);
    aclDestroyScalar(zero);
    aclDestroyIntArray(integers);
    aclDestroyIntArray(reversed_pairs);
  }

  suanzi::Dims n;
  aclDataType dtype;
  aclTensor* out;
  std::vector<aclTensor*> x;
  aclTensorList* inputs;            // which owns them
  std::vector<aclScalar*> scalars;  // 1, then the first and the last integer
  aclScalar* zero;
  aclIntArray *integers, *reversed_pairs;
  suanzi::Tensor workspace = suanzi::empty({0}, suanzi::DType::uint8);
};

struct Operator {
  aclnnStatus (*phase_one)(const Descriptors&, uint64_t*, aclOpExecutor**);
  decltype(&aclnnElu) phase_two;
};

std::map<std::string, Operator> operators() {
  std::map<std::string, Operator> all;
  // The arguments see the descriptors as `a`, their inputs as `x`, a scalar 1 as `one`, and `out`.
#define ROW(name, Name, ...)                                                          \
  all[#name] = {[](const Descriptors& a, uint64_t* bytes, aclOpExecutor** executor) { \
                  [[maybe_unused]] const auto& x = a.x;                               \
                  [[maybe_unused]] const aclScalar* one = a.scalars[0];               \
                  aclTensor* out = a.out;                                             \
                  return aclnn##Name##GetWorkspaceSize(__VA_ARGS__, bytes, executor); \
                },                                                                    \
                aclnn##Name};
#define UNARY(name, Name) ROW(name, Name, x[0], out)
#define BINARY(name, Name) ROW(name, Name, x[0], x[1], out)
#define WITH_LIST(name, Name) ROW(name, Name, x[0], a.integers, out)
  // clang-format off
  UNARY(tanh, Tanh) UNARY(sin, Sin) UNARY(cos, Cos) UNARY(sigmoid, Sigmoid) UNARY(exp, Exp) UNARY(log, Log)
  UNARY(sqrt, Sqrt) UNARY(negative, Neg) UNARY(abs, Abs) UNARY(sign, Sign) UNARY(relu, Relu) UNARY(real, Real)
  UNARY(angle, AngleV2) BINARY(multiply, Mul) BINARY(divide, Div) BINARY(pow, PowTensorTensor) BINARY(polar, Polar)
  BINARY(complex, Complex) BINARY(tanh_backward, TanhBackward)
  WITH_LIST(reflection_pad1d, ReflectionPad1d) WITH_LIST(reflection_pad2d, ReflectionPad2d)
  WITH_LIST(reflection_pad3d, ReflectionPad3d) WITH_LIST(replication_pad1d, ReplicationPad1d)
  WITH_LIST(replication_pad2d, ReplicationPad2d) WITH_LIST(replication_pad3d, ReplicationPad3d)
  WITH_LIST(broadcast_to, Expand) WITH_LIST(permute_dims, Permute)
  ROW(elu, Elu, x[0], one, one, one, out) ROW(elu_backward, EluBackward, x[0], one, one, one, false, x[1], out)
  ROW(celu, Celu, x[0], one, out) ROW(threshold, Threshold, x[0], a.scalars[1], a.scalars[2], out)
  ROW(add, Add, x[0], x[1], one, out) ROW(subtract, Sub, x[0], x[1], one, out) ROW(where, SWhere, x[0], x[1], x[2], out)
  ROW(pad, ConstantPadNd, x[0], a.reversed_pairs, a.zero, out) ROW(matmul, Matmul, x[0], x[1], out, 0)
  ROW(einsum, Einsum, a.inputs, kEquation, out) ROW(sum, ReduceSum, x[0], a.integers, false, a.dtype, out)
  ROW(mean, Mean, x[0], a.integers, false, a.dtype, out) ROW(astype, Cast, x[0], a.dtype, out)
  ROW(copy, InplaceCopy, out, x[0]) ROW(concat, Cat, a.inputs, a.n[0], out) ROW(zeros_like, InplaceZero, out)
  ROW(full_like, InplaceFillScalar, out, one)
  return all;
  // clang-format on
}

}  // namespace

Call through_aclnn(const std::string& name, const Arguments& arguments) {
  static const auto kOperators = operators();
  static const aclrtStream kStream = [] {
    aclrtStream stream = nullptr;
    check(aclrtSetDevice(0) | aclrtCreateStream(&stream));
    return stream;
  }();
  const Operator phases = look_up(kOperators, name);
  return [phases, descriptors = std::make_shared<Descriptors>(arguments)](bool) {
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    const aclnnStatus status = phases.phase_one(*descriptors, &bytes, &executor);
    if (status == ACLNN_ERR_PARAM_INVALID) throw Unavailable();
    check(status);
    suanzi::Tensor& workspace = descriptors->workspace;
    if (std::cmp_less(workspace.size(), bytes))
      workspace = suanzi::empty({static_cast<int64_t>(bytes)}, workspace.dtype());
    check(phases.phase_two(workspace.data(), bytes, executor, kStream));
  };
}

}  // namespace bench
