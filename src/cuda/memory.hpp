#pragma once

#include <atomic>

#include "core/allocator.hpp"
#include "cuda/block_cache.hpp"
#include "cuda/libraries.hpp"
#include "plan/backend.hpp"

namespace suanzi::cuda {

// Memory straight from the driver. Releasing a block waits for the device, which may still be using it.
class DriverMemory final : public Allocator {
 public:
  enum class Place : uint8_t { device, pinned };

  DriverMemory(Handle context, Place place) : context_(context), place_(place) {}
  void* allocate(size_t bytes) override;
  void release(void* block, size_t bytes) noexcept override;

 private:
  Handle context_;
  Place place_;
};

// A GPU's own memory. A released block is handed out again at once, and stream order makes that safe: the default
// stream waits for all of our other streams, and they wait for it.
class DeviceMemory final : public Allocator {
 public:
  explicit DeviceMemory(Handle context);

  void* allocate(size_t bytes) override { return cache_.allocate(bytes); }
  void release(void* block, size_t bytes) noexcept override;
  // Cached blocks count as free.
  MemoryInfo info();
  // Called before a stream other than the default one is first used.
  void expect_streams() { has_streams_ = true; }

 private:
  Handle context_;
  Handle fence_ = nullptr;
  std::atomic<bool> has_streams_ = false;
  DriverMemory source_;
  BlockCache cache_;
};

}  // namespace suanzi::cuda
