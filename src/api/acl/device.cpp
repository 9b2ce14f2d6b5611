// Start-up, devices and contexts.

#include <cstdlib>

#include "aclnn/aclnn_base.h"
#include "api/acl/executor.hpp"
#include "api/acl/runtime.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::acl {
namespace {

struct Context {
  static constexpr HandleType kHandleType = HandleType::context;
  void clear() {}

  int device_index = 0;
  bool is_default = false;
};

struct Current {
  aclrtContext context;
  int device_index;
};
thread_local Current current;

enum class Stage : uint8_t { fresh, initialized, finalized };
std::atomic<Stage> stage = Stage::fresh;

DeviceType chosen_type() {
  static const DeviceType type = [] {
    const char* variable = std::getenv("SUANZI_DEVICE");
    const std::string_view name = variable == nullptr ? "" : variable;
    if (name.empty() || name == "cpu") return DeviceType::cpu;
    if (name == "cuda") return DeviceType::cuda;
    throw RuntimeError(ACL_ERROR_INVALID_DEVICE, ErrorKind::device,
                       text_of("SUANZI_DEVICE is \"", name, "\"; allowed: cpu, cuda"));
  }();
  return type;
}

aclrtContext create_context(Device device, bool is_default) {
  auto context = HandleTable<Context>::create();
  *context = {device.index, is_default};
  return context.keep();
}

// Null until the device is set.
std::atomic<aclrtContext>& default_context(Device device) {
  static auto* const contexts = new std::atomic<aclrtContext>[device_count(device.type)]();
  return contexts[device.index];
}

void destroy_context(aclrtContext context) {
  HandleTable<Context>::destroy(context);
  if (current.context == context) current = {};
}

// Another thread may have ended it.
const Current& live_context() {
  if (HandleTable<Context>::find(current.context) == nullptr) {
    throw RuntimeError(ACL_ERROR_RT_CONTEXT_NULL, ErrorKind::invalid_argument,
                       "this thread has no context; call aclrtSetDevice first");
  }
  return current;
}

// Lives as long as the process.
const char* soc_name(Device device) {
  static const std::string* const names = [&] {
    const int count = device_count(device.type);
    auto list = std::make_unique<std::string[]>(count);
    for (int i = 0; i < count; ++i) list[i] = "Suanzi " + backend_of({device.type, i}).description();
    return list.release();
  }();
  return names[device.index].c_str();
}

}  // namespace

Device device_numbered(int32_t id) {
  const int count = device_count(chosen_type());
  if (count == 0) {
    throw RuntimeError(ACL_ERROR_RT_NO_DEVICE, ErrorKind::device, "SUANZI_DEVICE is cuda, but no GPU can be used");
  }
  if (id < 0 || id >= count) {
    throw RuntimeError(ACL_ERROR_RT_INVALID_DEVICEID, ErrorKind::invalid_argument,
                       text_of("deviceId is ", id, "; allowed: 0 to ", count - 1));
  }
  return {chosen_type(), id};
}

Device current_device() { return {chosen_type(), current.device_index}; }
Device present_device() { return device_numbered(current.device_index); }

}  // namespace suanzi::acl

using namespace suanzi;
using namespace suanzi::acl;

aclError aclInit(const char* /*configPath*/) {
  return runtime_call(__func__, [] {
    chosen_type();
    if (stage.exchange(Stage::initialized) == Stage::initialized) {
      throw RuntimeError(ACL_ERROR_REPEAT_INITIALIZE, ErrorKind::invalid_argument, "it has been called already");
    }
  });
}

aclError aclFinalize() {
  return runtime_call(__func__, [] {
    if (stage.exchange(Stage::finalized) == Stage::finalized) {
      throw RuntimeError(ACL_ERROR_REPEAT_FINALIZE, ErrorKind::invalid_argument, "it has been called already");
    }
    drop_waiting_executors(0);
  });
}

aclnnStatus aclnnInit(const char* /*configPath*/) { return aclnn_call(__func__, chosen_type); }

aclnnStatus aclnnFinalize() {
  return aclnn_call(__func__, [] { drop_waiting_executors(0); });
}

aclError aclrtSetDevice(int32_t deviceId) {
  return runtime_call(__func__, [&] {
    const Device device = device_numbered(deviceId);
    aclrtContext context = default_context(device);
    if (context == nullptr) {
      aclrtContext made = create_context(device, true);
      if (default_context(device).compare_exchange_strong(context, made)) {
        context = made;
      } else {
        destroy_context(made);
      }
    }
    current = {context, deviceId};
  });
}

aclError aclrtResetDevice(int32_t deviceId) {
  return runtime_call(__func__, [&] {
    const Device device = device_numbered(deviceId);
    backend_of(device).synchronize();
    destroy_context(default_context(device).exchange(nullptr));
  });
}

aclError aclrtGetDevice(int32_t* deviceId) {
  return runtime_call(__func__, [&] { *not_null("deviceId", deviceId) = live_context().device_index; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return runtime_call(__func__, [&] { *not_null("count", count) = device_count(chosen_type()); });
}

aclError aclrtSynchronizeDevice() {
  return runtime_call(__func__, [] { backend_of(present_device()).synchronize(); });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return runtime_call(__func__, [&] { *not_null("runMode", runMode) = ACL_HOST; });
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  runtime_call(__func__, [&] { name = soc_name(present_device()); });
  return name;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  return runtime_call(__func__, [&] {
    not_null("context", context);
    *context = create_context(device_numbered(deviceId), false);
    current = {*context, deviceId};
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return runtime_call(__func__, [&] {
    const Context& found = object_of<Context>("context", context);
    if (found.is_default) fail(ErrorKind::invalid_argument, "context is a default one, which aclrtResetDevice ends");
    backend_of(device_numbered(found.device_index)).synchronize();
    destroy_context(context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return runtime_call(__func__, [&] { current = {context, object_of<Context>("context", context).device_index}; });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return runtime_call(__func__, [&] { *not_null("context", context) = live_context().context; });
}
