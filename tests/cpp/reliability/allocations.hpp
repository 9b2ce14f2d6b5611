#pragma once

#include <cstdint>

// This program replaces operator new and the allocator of tensors, to watch them and to make them fail.
namespace suanzi::test {

// What operator new has given out, and the tensor allocator while it is watched.
int64_t live_blocks();
int64_t live_bytes();
int64_t allocations_made();

// While it lives, tensors and workspaces do not come from the library's cache. Each touches an unreadable page, on the
// chosen side, as closely as its alignment allows. The process aborts if the bytes on its other side are changed.
class WatchedTensors {
 public:
  enum Fence : uint8_t { none, before, after };

  explicit WatchedTensors(Fence fence);
  WatchedTensors(const WatchedTensors&) = delete;
  ~WatchedTensors();
};

// While it lives, the allocation with a number fails, counting from 0 on all threads; and so may all that follow it.
class FailingAllocation {
 public:
  FailingAllocation(int64_t number, bool lasts);
  FailingAllocation(const FailingAllocation&) = delete;
  ~FailingAllocation();

  bool has_happened() const;
};

}  // namespace suanzi::test
