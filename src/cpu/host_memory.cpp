#include "cpu/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <utility>

#include "core/fail.hpp"
#include "core/fork_safe_mutex.hpp"

namespace suanzi::cpu {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSlack = size_t{64} << 20;

// Sizes are rounded up to 4, 5, 6 or 7 times a power of two, from 256 bytes on.
constexpr int kClassCount = 4 * 56;

int class_of(size_t bytes) {
  const size_t below = std::max<size_t>(bytes, 256) - 1;
  const int shift = std::bit_width(below) - 3;
  return 4 * (shift - 5) + static_cast<int>(below >> shift) - 7;
}

size_t bytes_of(int size_class) { return static_cast<size_t>(4 + size_class % 4) << (6 + size_class / 4); }

void* fresh_block(size_t bytes) {
  if (bytes < kHugePage) return std::aligned_alloc(64, bytes);
  // Huge pages need an aligned start, so the mapping is trimmed to one.
  void* mapping = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  std::byte* block = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(block + bytes, kHugePage - lead);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void free_block(void* block, size_t bytes) {
  if (bytes < kHugePage) {
    std::free(block);
  } else {
    munmap(block, bytes);
  }
}

class HostAllocator final : public Allocator {
 public:
  void* allocate(size_t bytes) override { return take(bytes, true); }
  // Clearing a block that waits is four times as quick as faulting new pages in.
  void* allocate_untouched(size_t bytes) override { return bytes < kHugePage ? nullptr : take(bytes, false); }

  void release(void* block, size_t bytes) noexcept override {
    const int size_class = class_of(bytes);
    if (bytes_of(size_class) > limit_) return give_back(block, size_class);
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      Shelf& shelf = shelves_[size_class];
      shelf.top = new (block) Link{shelf.top};
      shelf.last_used = ++clock_;
      held_ += bytes_of(size_class);
      if (held_ <= limit_) return;
    }
    trim_to(limit_);
  }

 private:
  // A waiting block holds the link to the next of its size.
  struct Link {
    Link* next;
  };
  struct Shelf {
    Link* top = nullptr;
    uint64_t last_used = 0;
    int64_t given_back = 0;
  };

  // Null where a block waits but may not be reused.
  void* take(size_t bytes, bool reuses) {
    void* block = nullptr;
    if (bytes <= bytes_of(kClassCount - 1)) {
      const int size_class = class_of(bytes);
      size_t room = 0;
      {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (shelves_[size_class].top != nullptr) return reuses ? pop(size_class) : nullptr;
        room = room_beside_fresh(size_class);
      }
      trim_to(room);
      block = fresh_block(bytes_of(size_class));
      if (block == nullptr) {
        trim_to(0);
        block = fresh_block(bytes_of(size_class));
      }
      if (block != nullptr) owned_ += bytes_of(size_class);
    }
    if (block == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes of host memory");
    return block;
  }

  void* pop(int size_class) {
    Link*& top = shelves_[size_class].top;
    held_ -= bytes_of(size_class);
    return std::exchange(top, top->next);
  }

  void give_back(void* block, int size_class) {
    free_block(block, bytes_of(size_class));
    owned_ -= bytes_of(size_class);
  }

  // How much may go on waiting. Blocks that wait do not raise the peak of memory, until a loop asks again for a size
  // that was given back.
  size_t room_beside_fresh(int size_class) {
    const size_t in_use = owned_ - held_ + bytes_of(size_class);
    if (int64_t& given_back = shelves_[size_class].given_back; given_back > 0) {
      --given_back;
      budget_ += bytes_of(size_class);
    }
    budget_ = std::max(budget_, in_use + kSlack);
    return budget_ - in_use;
  }

  // Frees the sizes that have waited longest.
  void trim_to(size_t limit) {
    const auto age = [](const Shelf& shelf) { return shelf.top == nullptr ? UINT64_MAX : shelf.last_used; };
    const std::lock_guard<std::mutex> lock(mutex_);
    while (held_ > limit) {
      const auto oldest = std::min_element(shelves_.begin(), shelves_.end(),
                                           [&](const Shelf& a, const Shelf& b) { return age(a) < age(b); });
      const int size_class = static_cast<int>(oldest - shelves_.begin());
      for (; held_ > limit && oldest->top != nullptr; ++oldest->given_back) give_back(pop(size_class), size_class);
    }
  }

  const size_t limit_ = std::min(host_memory_info().total / 8, size_t{2} << 30);
  ForkSafeMutex mutex_;
  std::atomic<size_t> owned_ = 0;  // in use, or waiting
  size_t held_ = 0, budget_ = 0;
  uint64_t clock_ = 0;
  std::array<Shelf, kClassCount> shelves_;
};

}  // namespace

// Never destroyed, as tensors may outlive any static object.
Allocator& host_allocator() {
  static Allocator& allocator = *new HostAllocator;
  return allocator;
}

MemoryInfo host_memory_info() {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return {page * sysconf(_SC_AVPHYS_PAGES), page * sysconf(_SC_PHYS_PAGES)};
}

bool outgrows_cache(double bytes) {
  // Some systems report no size, and some the sum of caches that no one core shares.
  static const long cache = std::clamp(sysconf(_SC_LEVEL3_CACHE_SIZE), 8L << 20, 32L << 20);
  return bytes > 1.25 * static_cast<double>(cache);
}

}  // namespace suanzi::cpu
