// One operator through each of the compiled interfaces.

#include <stdexcept>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"
#include "suanzi/suanzi.h"
#include "suanzi/suanzi.hpp"
#include "timing.hpp"

namespace bench {
namespace {

suanzi::Tensor input(int64_t count) { return suanzi::random::uniform({count}, -4, 4, suanzi::DType::float32, 0); }

void check(int status) {
  if (status != 0) throw std::runtime_error("a call failed");
}

}  // namespace

double elu_through_aclnn(double seconds, int64_t count) {
  const suanzi::Tensor x = input(count), y = input(count);
  const int64_t stride = 1;
  float unit = 1;
  aclrtStream stream = nullptr;
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  aclTensor* self = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, x.data());
  aclTensor* out = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &count, 1, y.data());
  aclScalar* one = aclCreateScalar(&unit, ACL_FLOAT);
  const double time = microseconds(seconds, [&] {
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnEluGetWorkspaceSize(self, one, one, one, out, &workspace_size, &executor));
    check(aclnnElu(nullptr, workspace_size, executor, stream));
  });
  check(aclDestroyScalar(one) | aclDestroyTensor(out) | aclDestroyTensor(self) | aclrtDestroyStream(stream));
  return time;
}

double elu_through_c(double seconds, int64_t count) {
  const suanzi::Tensor values = input(count);
  suanzi_tensor x = nullptr;
  check(suanzi_create(values.data(), SUANZI_FLOAT32, &count, 1, nullptr, {}, &x));
  const double time = microseconds(seconds, [&] {
    suanzi_tensor y = nullptr;
    check(suanzi_elu(x, 1, 1, 1, &y));
    check(suanzi_destroy(y));
  });
  check(suanzi_destroy(x));
  return time;
}

double elu_through_cpp(double seconds, int64_t count) {
  const suanzi::Tensor x = input(count);
  return microseconds(seconds, [&] { suanzi::elu(x); });
}

}  // namespace bench
