#include <map>
#include <mutex>
#include <string>

#include "core/fail.hpp"
#include "cuda/libraries.hpp"
#include "cuda/machine.hpp"
#include "cuda/memory.hpp"
#include "cuda/sequence.hpp"
#include "plan/backend.hpp"

namespace suanzi {
namespace cuda {
namespace {

class Gpu final : public Backend {
 public:
  explicit Gpu(int device)
      : device_(device), machine_(device), pinned_memory_(machine_.context(), DriverMemory::Place::pinned) {}

  Machine& machine() { return machine_; }

  std::string description() const override {
    char name[256];
    driver().device_name(name, sizeof(name), device_);
    return name;
  }

  std::unique_ptr<Executable> compile(const Kernel& kernel) override { return make_executable(kernel, machine_); }

  Allocator& memory() override { return machine_.memory(); }
  Allocator& pinned_memory() override { return pinned_memory_; }
  MemoryInfo memory_info() override { return machine_.memory().info(); }

  void copy_bytes(void* to, const void* from, size_t bytes, Stream stream) override {
    if (bytes > 0) call(driver().copy, address_of(to), address_of(from), bytes, stream);
  }
  void fill_bytes(void* to, uint8_t value, size_t bytes, Stream stream) override {
    if (bytes > 0) call(driver().fill, address_of(to), value, bytes, stream);
  }

  Stream create_stream() override {
    machine_.memory().expect_streams();
    Stream stream = nullptr;
    call(driver().create_stream, &stream, kBlockingStream);
    return stream;
  }
  void destroy_stream(Stream stream) override {
    const ContextScope scope(machine_.context());
    driver().synchronize_stream(stream);
    machine_.forget(stream);
    driver().destroy_stream(stream);
  }
  bool is_idle(Stream stream) override { return is_ready(driver().query_stream, stream); }
  void synchronize_stream(Stream stream) override { call(driver().synchronize_stream, stream); }
  void synchronize() override { call(driver().synchronize_context); }

  Event create_event() override {
    Event event = nullptr;
    call(driver().create_event, &event, kTimedEvent);
    return event;
  }
  void destroy_event(Event event) override { call(driver().destroy_event, event); }
  void record(Event event, Stream stream) override { call(driver().record_event, event, stream); }
  void wait_for(Event event, Stream stream) override { call(driver().wait_for_event, stream, event, 0); }
  bool is_complete(Event event) override { return is_ready(driver().query_event, event); }
  void synchronize_event(Event event) override { call(driver().synchronize_event, event); }
  float elapsed_milliseconds(Event start, Event end) override {
    float milliseconds = 0;
    call(driver().elapsed_time, &milliseconds, start, end);
    return milliseconds;
  }

 private:
  template <class Signature, class... Arguments>
  void call(const Entry<Signature>& entry, Arguments... arguments) const {
    const ContextScope scope(machine_.context());
    entry(arguments...);
  }

  bool is_ready(const Entry<int(Handle)>& query, Handle subject) const {
    const ContextScope scope(machine_.context());
    const int status = query.unchecked(subject);
    if (status != kNotReady) query.check(status);
    return status != kNotReady;
  }

  int device_;
  Machine machine_;
  DriverMemory pinned_memory_;
};

int driver_device_count() {
  int count = 0;
  driver().device_count(&count);
  return count;
}

}  // namespace

Machine& machine_of(int index) { return static_cast<Gpu&>(cuda_backend(index)).machine(); }

}  // namespace cuda

Backend& cuda_backend(int index) {
  static std::mutex mutex;
  // Never destroyed: tensors may outlive static objects, and the driver may already have shut down.
  static auto& gpus = *new std::map<int, cuda::Gpu>;
  const std::lock_guard lock(mutex);
  if (const auto found = gpus.find(index); found != gpus.end()) return found->second;

  const int count = cuda::driver_device_count();
  if (index < 0 || index >= count) {
    fail(ErrorKind::device, "there is no device cuda:", index, "; the number of GPUs is ", count);
  }
  int device = 0;
  cuda::driver().device(&device, index);
  return gpus.try_emplace(index, device).first->second;
}

int cuda_device_count() {
  try {
    return cuda::driver_device_count();
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace suanzi
