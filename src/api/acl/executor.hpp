#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "api/acl/status.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi {
class Plan;
}

namespace suanzi::acl {

// One tensor of a call.
struct Binding {
  const char* name;
  uint64_t layout_hash;
  // Its place among the plan's arguments, and its parameter's among the tensor parameters, where a list is one.
  int argument;
  int parameter;
  // In bytes, or 0 for an empty tensor, which needs no address.
  int alignment;
};

// A plan and the addresses to run it on. The vectors keep their memory from one use of the slot to the next.
struct Executor {
  static constexpr HandleType kHandleType = HandleType::executor;
  void clear();

  std::shared_ptr<const Plan> plan;
  std::vector<void*> arguments;
  // The inputs, then the output.
  std::vector<Binding> bindings;
  // The values that scalar arguments point to.
  std::vector<Scalar> scalars;
  // Whether the first input and the output are one tensor.
  bool in_place = false;
  // Roughly when it was made, or kRepeatable.
  std::atomic<uint64_t> birth = 0;

  static constexpr uint64_t kRepeatable = UINT64_MAX;
};

// The birth of a new executor. Clients need not destroy those that they never run, so this also drops the oldest of
// them now and then, once there are too many.
uint64_t next_birth();

// Destroys all but the newest `kept` of the executors that have not run and are not repeatable.
void drop_waiting_executors(size_t kept);

// Every operator's second call.
aclnnStatus phase_two(const char* function, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                      aclrtStream stream);

}  // namespace suanzi::acl
