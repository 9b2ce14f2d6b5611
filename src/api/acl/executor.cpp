#include "api/acl/executor.hpp"

#include <algorithm>

#include "api/acl/descriptors.hpp"
#include "api/acl/runtime.hpp"
#include "plan/plan.hpp"

namespace suanzi::acl {
namespace {

using Executors = HandleTable<Executor>;

constexpr size_t kMaxWaiting = 32768;
// Threads share the clock, so each moves it only once in this many births.
constexpr uint64_t kBirthsPerTick = 256;

std::atomic<uint64_t> ticks;
thread_local uint64_t births;

[[noreturn]] void refuse_executor(const aclOpExecutor* handle) {
  not_null("executor", handle);
  fail(ErrorKind::invalid_argument,
       "executor has already run or been destroyed; each run needs a new one, unless it was made repeatable with "
       "aclSetAclOpExecutorRepeatable");
}

void check_addresses(const Executor& executor) {
  for (const Binding& binding : executor.bindings) {
    if (binding.alignment == 0) continue;
    const auto address = reinterpret_cast<uintptr_t>(executor.arguments[binding.argument]);
    if (address == 0) fail(ErrorKind::uninitialized, "the data of ", binding.name, " is null");
    if ((address & (binding.alignment - 1)) != 0) {
      fail(ErrorKind::invalid_argument, "the data of ", binding.name, " is not aligned to ", binding.alignment,
           " bytes");
    }
  }
}

enum class Among : uint8_t { all, inputs, outputs };

std::span<const Binding> bindings_among(const Executor& executor, Among among) {
  const std::span<const Binding> all = executor.bindings;
  return among == Among::all ? all : among == Among::inputs ? all.first(all.size() - 1) : all.last(1);
}

template <class T>
const T& element_at(const char* name, std::span<const T> values, size_t index) {
  if (index >= values.size()) {
    fail(ErrorKind::out_of_range, name, " is ", index, ", but there are only ", values.size(), " such tensors");
  }
  return values[index];
}

// `choose` picks one of the bindings that `among` admits.
template <class Choose>
void rebind(aclOpExecutor* handle, Among among, const aclTensor* tensor_handle, void* address, const Choose& choose) {
  auto& tensor = object_of<TensorDescriptor>("tensor", tensor_handle);
  if (handle == nullptr) {
    tensor.storage = address;
    return;
  }
  auto executor = Executors::claim(handle);
  if (!executor) refuse_executor(handle);
  executor.keep();
  const Binding& binding = choose(bindings_among(*executor, among));
  tensor.require_sound("tensor");
  if (tensor.layout_hash != binding.layout_hash) {
    fail(ErrorKind::invalid_argument, "tensor differs in dtype, shape or strides from ", binding.name,
         ", which the index names");
  }
  tensor.storage = address;
  std::vector<void*>& arguments = executor->arguments;
  arguments[binding.argument] = tensor.first_element();
  if (executor->in_place && (binding.argument == 0 || &binding == &executor->bindings.back())) {
    arguments.front() = arguments.back() = tensor.first_element();
  }
}

aclnnStatus set_address(const char* function, Among among, aclOpExecutor* executor, size_t index, aclTensor* tensor,
                        void* address) {
  return aclnn_call(function, [&] {
    rebind(executor, among, tensor, address,
           [&](std::span<const Binding> bindings) -> const Binding& { return element_at("index", bindings, index); });
  });
}

aclnnStatus set_address_in_list(const char* function, Among among, aclOpExecutor* executor, size_t parameter,
                                size_t position, aclTensorList* list, void* address) {
  return aclnn_call(function, [&] {
    const std::span<const aclTensor* const> members = object_of<TensorList>("tensors", list).values;
    const aclTensor* tensor = element_at("relativeIndex", members, position);
    rebind(executor, among, tensor, address, [&](std::span<const Binding> bindings) -> const Binding& {
      const auto is_member = [&](const Binding& binding) {
        return static_cast<size_t>(binding.parameter - bindings.front().parameter) == parameter;
      };
      const auto first = std::find_if(bindings.begin(), bindings.end(), is_member);
      if (first == bindings.end()) fail(ErrorKind::out_of_range, "irIndex is ", parameter, ", which names no tensor");
      return element_at("relativeIndex", std::span(first, std::find_if_not(first, bindings.end(), is_member)),
                        position);
    });
  });
}

}  // namespace

void Executor::clear() {
  plan.reset();
  arguments.clear();
  bindings.clear();
  scalars.clear();
}

uint64_t next_birth() {
  if (births++ % kBirthsPerTick == 0) {
    const bool sweep_is_due = ++ticks % (kMaxWaiting / kBirthsPerTick) == 0;
    if (sweep_is_due && Executors::capacity() > kMaxWaiting) drop_waiting_executors(kMaxWaiting);
  }
  return ticks.load(std::memory_order_relaxed);
}

void drop_waiting_executors(size_t kept) {
  std::vector<std::pair<uint64_t, const void*>> waiting;
  Executors::for_each([&](const void* handle, const Executor& executor) {
    if (const uint64_t birth = executor.birth; birth != Executor::kRepeatable) waiting.emplace_back(birth, handle);
  });
  if (waiting.size() <= kept) return;
  // Births within a tick are not ordered, so the tick on the boundary is spared whole.
  uint64_t oldest_kept = Executor::kRepeatable;
  if (kept > 0) {
    std::nth_element(waiting.begin(), waiting.end() - kept, waiting.end());
    oldest_kept = (waiting.end() - kept)->first;
  }
  for (const auto& [birth, handle] : waiting) {
    if (auto executor = Executors::claim(handle)) executor.keep(executor->birth >= oldest_kept);
  }
}

aclnnStatus phase_two(const char* function, void* workspace, uint64_t workspace_size, aclOpExecutor* handle,
                      aclrtStream stream) {
  return aclnn_call(function, [&] {
    auto executor = Executors::claim(handle);
    if (!executor) refuse_executor(handle);
    // A refused call does not use the executor up.
    executor.keep();
    const Plan& plan = *executor->plan;
    if (workspace_size < plan.workspace_bytes()) {
      fail(ErrorKind::invalid_argument, "workspaceSize is ", workspace_size, ", but the executor needs ",
           plan.workspace_bytes());
    }
    if (plan.workspace_bytes() > 0) not_null("workspace", workspace);
    check_addresses(*executor);
    plan.run(executor->arguments.data(), workspace, stream_on(plan.device(), stream));
    executor.keep(executor->birth.load(std::memory_order_relaxed) == Executor::kRepeatable);
  });
}

}  // namespace suanzi::acl

using namespace suanzi;
using namespace suanzi::acl;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return aclnn_call(__func__, [&] {
    auto claimed = Executors::claim(executor);
    if (!claimed) refuse_executor(executor);
    claimed->birth = Executor::kRepeatable;
    claimed.keep();
  });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return aclnn_call(__func__, [&] {
    if (!Executors::destroy(executor)) refuse_executor(executor);
  });
}

#define DEFINE_REBINDING(prefix, Which, among)                                                                       \
  aclnnStatus prefix##Set##Which##TensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) { \
    return set_address(__func__, Among::among, executor, index, tensor, addr);                                       \
  }                                                                                                                  \
  aclnnStatus prefix##SetDynamic##Which##TensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,   \
                                                    aclTensorList* tensors, void* addr) {                            \
    return set_address_in_list(__func__, Among::among, executor, irIndex, relativeIndex, tensors, addr);             \
  }

DEFINE_REBINDING(acl, , all)
DEFINE_REBINDING(acl, Input, inputs)
DEFINE_REBINDING(acl, Output, outputs)
DEFINE_REBINDING(Acl, , all)
DEFINE_REBINDING(Acl, Input, inputs)
DEFINE_REBINDING(Acl, Output, outputs)
