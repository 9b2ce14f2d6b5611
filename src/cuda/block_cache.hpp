#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <mutex>

#include "core/allocator.hpp"

namespace suanzi::cuda {

// Keeps released blocks for reuse, since the driver's own calls are slow and wait for the device. Past either limit
// the blocks that have lain unused longest go back to `source`, and when that runs out of memory they all do.
class BlockCache final : public Allocator {
 public:
  static constexpr size_t kMaxBlocks = 4096;

  BlockCache(Allocator& source, size_t max_bytes) : source_(source), max_bytes_(max_bytes) {}
  ~BlockCache() { trim(0); }

  void* allocate(size_t bytes) override;
  void release(void* block, size_t bytes) noexcept override;
  size_t cached_bytes();

 private:
  struct Block;
  using Queue = std::list<Block>;
  using SizeIndex = std::multimap<size_t, Queue::iterator>;
  struct Block {
    void* address;
    SizeIndex::iterator by_size;
  };

  void* take(SizeIndex::iterator entry);
  void trim(size_t max_bytes) noexcept;

  Allocator& source_;
  const size_t max_bytes_;
  std::mutex mutex_;
  Queue oldest_first_;
  SizeIndex by_size_;
  size_t bytes_ = 0;
};

}  // namespace suanzi::cuda
