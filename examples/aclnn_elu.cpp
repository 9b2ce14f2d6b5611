// ELU and reflection padding through aclnn's two-phase calls. Build it against an install of Suanzi:
//
//   c++ -std=c++11 aclnn_elu.cpp -I$PREFIX/include -L$PREFIX/lib64 -Wl,-rpath,$PREFIX/lib64 -lascendcl -lopapi

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_elu.h"
#include "aclnnop/aclnn_reflection_pad1d.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "status %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

// One row of floats in device memory, and its descriptor.
struct Row {
  explicit Row(const std::vector<float>& values) : bytes(values.size() * sizeof(float)) {
    const int64_t shape[] = {1, static_cast<int64_t>(values.size())}, strides[] = {shape[1], 1};
    check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    tensor = aclCreateTensor(shape, 2, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 2, data);
  }
  Row(const Row&) = delete;
  ~Row() {
    aclDestroyTensor(tensor);
    aclrtFree(data);
  }

  void print(const char* label) const {
    std::vector<float> values(bytes / sizeof(float));
    check(aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    std::printf("%-14s", label);
    for (float value : values) std::printf(" %g", value);
    std::printf("\n");
  }

  size_t bytes;
  void* data = nullptr;
  aclTensor* tensor = nullptr;
};

// Phase two, in as much workspace as phase one asked for.
void run(decltype(&aclnnElu) phase_two, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream) {
  void* workspace = nullptr;
  if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(phase_two(workspace, workspace_size, executor, stream));
  check(aclrtSynchronizeStream(stream));
  if (workspace != nullptr) check(aclrtFree(workspace));
}

void compute(aclrtStream stream) {
  const Row x({-2, -1, 0, 1}), activated(std::vector<float>(4)), padded(std::vector<float>(7));
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  x.print("x");

  float unit = 1;
  aclScalar* one = aclCreateScalar(&unit, ACL_FLOAT);
  check(aclnnEluGetWorkspaceSize(x.tensor, one, one, one, activated.tensor, &workspace_size, &executor));
  run(aclnnElu, workspace_size, executor, stream);
  aclDestroyScalar(one);
  activated.print("elu(x)");

  const int64_t widths[] = {2, 1};
  aclIntArray* padding = aclCreateIntArray(widths, 2);
  check(aclnnReflectionPad1dGetWorkspaceSize(x.tensor, padding, padded.tensor, &workspace_size, &executor));
  run(aclnnReflectionPad1d, workspace_size, executor, stream);
  aclDestroyIntArray(padding);
  padded.print("pad(x, 2, 1)");
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  std::printf("%s\n", aclrtGetSocName());
  compute(stream);
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}
