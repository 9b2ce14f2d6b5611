#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_ops.h"

// What an aclnn program needs. Data moves only through aclrtMemcpy, so the tests pass on any SUANZI_DEVICE.
namespace client {

using Ints = std::vector<int64_t>;
// A complex element is two of these.
using Values = std::vector<double>;
using Bytes = std::vector<unsigned char>;

// Device memory that starts with every byte at kUnwritten.
class Memory {
 public:
  static constexpr unsigned char kUnwritten = 0xA5;

  explicit Memory(size_t size);
  Memory(aclDataType type, const Values& values);
  Memory(const Memory&) = delete;
  ~Memory();

  void* data() const { return data_; }
  void write(const Bytes& bytes) const;
  Bytes bytes() const;
  Values values(aclDataType type) const;
  bool is_unwritten() const { return bytes() == Bytes(size_, kUnwritten); }

 private:
  void* data_ = nullptr;
  size_t size_;
};

// A descriptor, over memory that need not be its own.
class View {
 public:
  View(void* data, aclDataType type, const Ints& shape, const Ints& strides, int64_t offset, const Ints& storage,
       aclFormat format = ACL_FORMAT_ND);
  View(const View&) = delete;
  ~View() { aclDestroyTensor(tensor_); }
  operator aclTensor*() const { return tensor_; }

 private:
  aclTensor* tensor_;
};

// A row-major tensor with memory of its own, which is left unwritten if there are no values.
struct Dense : Memory, View {
  Dense(aclDataType type, const Ints& shape, const Values& values = {}, aclFormat format = ACL_FORMAT_ND);
  Values values() const { return Memory::values(type); }

  aclDataType type;
};

// These descriptors last until the process ends.
aclScalar* number(double value, aclDataType type = ACL_FLOAT);
aclIntArray* ints(const Ints& values);
aclTensorList* list(const std::vector<const aclTensor*>& tensors);

int64_t count_of(const Ints& shape);
// first, first + step, ...
Values ramp(int64_t count, double first = 0, double step = 1);

// What phase one returned.
struct Planned {
  aclnnStatus status = -1;
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
};

template <class PhaseOne, class... Arguments>
Planned plan(PhaseOne phase_one, const Arguments&... arguments) {
  Planned planned;
  planned.status = phase_one(arguments..., &planned.workspace_size, &planned.executor);
  return planned;
}

// Phase two, if phase one succeeded, on a stream of its own, which it then waits for.
aclnnStatus run(const Planned& planned, decltype(&aclnnElu) phase_two);

// Equal within a relative tolerance, with NaN equal to NaN.
testing::AssertionResult near(const Values& actual, const Values& expected, double tolerance = 1e-6);
// Whether a call gave `expected`, with a message that holds `cause`.
testing::AssertionResult refused(int status, int expected, const std::string& cause);
inline testing::AssertionResult says(const std::string& cause) { return refused(0, 0, cause); }
inline testing::AssertionResult invalid(int status, const std::string& cause) {
  return refused(status, ACLNN_ERR_PARAM_INVALID, cause);
}

}  // namespace client

#define PLAN(name, ...) client::plan(name##GetWorkspaceSize, __VA_ARGS__)
#define RUN(name, ...) client::run(PLAN(name, __VA_ARGS__), name)
#define ASSERT_OK(call) ASSERT_EQ(call, ACL_SUCCESS) << aclGetRecentErrMsg()
