#include "cuda/memory.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace suanzi::cuda {
namespace {

MemoryInfo driver_memory_info(Handle context) {
  const ContextScope scope(context);
  MemoryInfo info;
  driver().memory_info(&info.free, &info.total);
  return info;
}

}  // namespace

void* DriverMemory::allocate(size_t bytes) {
  const ContextScope scope(context_);
  if (place_ == Place::pinned) {
    void* block = nullptr;
    driver().allocate_pinned(&block, std::max<size_t>(bytes, 1), kPinnedForAllDevices);
    return block;
  }
  DeviceAddress block = 0;
  const MemoryInfo info = driver_memory_info(context_);
  const int status = bytes > info.total ? kOutOfMemory : driver().allocate.unchecked(&block, bytes);
  if (status == kOutOfMemory) {
    fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes on a GPU that has ", info.free, " free");
  }
  driver().allocate.check(status);
  return reinterpret_cast<void*>(block);  // NOLINT(performance-no-int-to-ptr)
}

void DriverMemory::release(void* block, size_t /*bytes*/) noexcept {
  clean_up([&] {
    const ContextScope scope(context_);
    driver().synchronize_context();
    if (place_ == Place::pinned) return driver().free_pinned(block);
    driver().free(reinterpret_cast<DeviceAddress>(block));
  });
}

// The cache holds a quarter of the GPU at most, which leaves room for other libraries in the process.
DeviceMemory::DeviceMemory(Handle context)
    : context_(context),
      source_(context, DriverMemory::Place::device),
      cache_(source_, driver_memory_info(context).total / 4) {
  const ContextScope scope(context);
  driver().create_event(&fence_, kUntimedEvent);
}

void DeviceMemory::release(void* block, size_t bytes) noexcept {
  clean_up([&] {
    if (has_streams_) {
      // Two streams do not wait for each other unless something on the default stream comes between them.
      const ContextScope scope(context_);
      driver().record_event(fence_, nullptr);
    }
    cache_.release(block, bytes);
  });
}

MemoryInfo DeviceMemory::info() {
  MemoryInfo info = driver_memory_info(context_);
  info.free += cache_.cached_bytes();
  return info;
}

}  // namespace suanzi::cuda
