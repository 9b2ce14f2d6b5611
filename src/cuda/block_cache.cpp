#include "cuda/block_cache.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include "suanzi/error.hpp"

namespace suanzi::cuda {
namespace {

// Sixteen sizes for each doubling, so that nearby sizes share blocks.
size_t block_size(size_t bytes) {
  constexpr size_t kSmallest = 512;
  const size_t step = std::max(kSmallest, std::bit_floor(bytes) / 16);
  // A size so large that rounding wraps is left for the source to refuse.
  return std::max({kSmallest, bytes, (bytes + step - 1) / step * step});
}

}  // namespace

void* BlockCache::allocate(size_t bytes) {
  const size_t size = block_size(bytes);
  {
    const std::lock_guard lock(mutex_);
    // The newest block of a size is the likeliest to be in the device's cache.
    const auto after = by_size_.upper_bound(size);
    if (after != by_size_.begin() && std::prev(after)->first == size) return take(std::prev(after));
  }
  try {
    return source_.allocate(size);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
  }
  trim(0);
  return source_.allocate(size);
}

void BlockCache::release(void* block, size_t bytes) noexcept {
  const size_t size = block_size(bytes);
  if (size > max_bytes_) return source_.release(block, size);
  {
    const std::lock_guard lock(mutex_);
    const auto newest = oldest_first_.insert(oldest_first_.end(), {block, {}});
    newest->by_size = by_size_.emplace(size, newest);
    bytes_ += size;
  }
  trim(max_bytes_);
}

size_t BlockCache::cached_bytes() {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

void* BlockCache::take(SizeIndex::iterator entry) {
  void* address = entry->second->address;
  bytes_ -= entry->first;
  oldest_first_.erase(entry->second);
  by_size_.erase(entry);
  return address;
}

void BlockCache::trim(size_t max_bytes) noexcept {
  const std::lock_guard lock(mutex_);
  while (bytes_ > max_bytes || by_size_.size() > kMaxBlocks) {
    const auto oldest = oldest_first_.front().by_size;
    const size_t size = oldest->first;
    source_.release(take(oldest), size);
  }
}

}  // namespace suanzi::cuda
