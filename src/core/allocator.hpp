#pragma once

#include <cstddef>

namespace suanzi {

// The memory of one device. Safe from many threads.
class Allocator {
 public:
  // Never null, even for 0 bytes, and aligned to 64 bytes at least. Throws out_of_memory.
  virtual void* allocate(size_t bytes) = 0;
  // The same, if the block would be new pages that read as zero and cost nothing until they are used. Otherwise null.
  virtual void* allocate_untouched(size_t /*bytes*/) { return nullptr; }
  // `bytes` is what was asked for. Work queued on the default stream may still be using the block.
  virtual void release(void* block, size_t bytes) noexcept = 0;

 protected:
  ~Allocator() = default;
};

// A block that is released at the end of its scope.
class Allocation {
 public:
  Allocation() = default;
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() {
    if (block_ != nullptr) allocator_->release(block_, bytes_);
  }

  // One of these two is called, at most once.
  void* acquire(Allocator& allocator, size_t bytes) {
    allocator_ = &allocator;
    bytes_ = bytes;
    return block_ = allocator.allocate(bytes);
  }
  void* acquire_untouched(Allocator& allocator, size_t bytes) {
    allocator_ = &allocator;
    bytes_ = bytes;
    return block_ = allocator.allocate_untouched(bytes);
  }
  void* get() const { return block_; }

 private:
  Allocator* allocator_ = nullptr;
  void* block_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace suanzi
