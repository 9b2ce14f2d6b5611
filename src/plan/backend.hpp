#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/allocator.hpp"
#include "plan/kernel.hpp"
#include "suanzi/device.hpp"

namespace suanzi {

// A device's own handles. The null stream is the default one, which tensors' operators use.
using Stream = void*;
using Event = void*;

// One element of any dtype, in host memory.
struct alignas(16) Cell {
  std::byte bytes[16];
};

// All that changes from one run of a kernel to the next.
struct Frame {
  void* const* buffers;
  // Each already has the dtype of the instruction that reads it.
  const Cell* parameters;
  // Device memory of scratch_bytes(), aligned to 256 and holding anything.
  void* scratch;
  Stream stream;

  std::byte* address(const Access& access) const {
    return static_cast<std::byte*>(buffers[access.buffer]) + access.offset * size_of(access.dtype);
  }
};

// A kernel made ready for one device. Many threads may run it at once.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual size_t scratch_bytes() const { return 0; }
  virtual void run(const Frame& frame) const = 0;
};

struct MemoryInfo {
  size_t free;
  size_t total;
};

// One device. It lives as long as the process, and is safe from many threads. Failures throw.
class Backend {
 public:
  virtual std::string description() const = 0;
  virtual std::unique_ptr<Executable> compile(const Kernel& kernel) = 0;

  virtual Allocator& memory() = 0;
  // Host memory that the device reaches quickly.
  virtual Allocator& pinned_memory() = 0;
  virtual MemoryInfo memory_info() = 0;
  // Either side may be in host memory. Both are queued on the stream.
  virtual void copy_bytes(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void fill_bytes(void* to, uint8_t value, size_t bytes, Stream stream) = 0;

  virtual Stream create_stream() = 0;
  virtual void destroy_stream(Stream stream) = 0;
  virtual bool is_idle(Stream stream) = 0;
  virtual void synchronize_stream(Stream stream) = 0;
  virtual void synchronize() = 0;

  virtual Event create_event() = 0;
  virtual void destroy_event(Event event) = 0;
  virtual void record(Event event, Stream stream) = 0;
  // Holds back the stream's later work until the event is complete.
  virtual void wait_for(Event event, Stream stream) = 0;
  virtual bool is_complete(Event event) = 0;
  virtual void synchronize_event(Event event) = 0;
  virtual float elapsed_milliseconds(Event start, Event end) = 0;

 protected:
  ~Backend() = default;
};

// Each back end defines its own. Asking for a GPU that is not there throws an error that says what is missing.
Backend& cpu_backend();
Backend& cuda_backend(int index);
int cuda_device_count();

inline Backend& backend_of(Device device) { return device.is_cpu() ? cpu_backend() : cuda_backend(device.index); }

}  // namespace suanzi
