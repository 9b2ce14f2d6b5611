#include "allocations.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "core/allocator.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace suanzi::test {
namespace {

std::atomic<int64_t> blocks, bytes_held, made;
std::atomic<int64_t> first_to_fail = INT64_MAX, last_to_fail;

bool must_fail() {
  const int64_t number = made++;
  return number >= first_to_fail && number <= last_to_fail;
}

void* take(size_t bytes, size_t alignment) noexcept {
  void* block = nullptr;
  if (must_fail() || posix_memalign(&block, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  ++blocks;
  bytes_held += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

void* take_or_throw(size_t bytes, size_t alignment) {
  void* block = take(bytes, alignment);
  return block != nullptr ? block : throw std::bad_alloc();
}

void give_back(void* block) noexcept {
  if (block == nullptr) return;
  --blocks;
  bytes_held -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

class Unfenced final : public Allocator {
  void* allocate(size_t bytes) override {
    void* block = take(bytes, 64);
    if (block == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes of host memory");
    return block;
  }
  void release(void* block, size_t /*bytes*/) noexcept override { give_back(block); }
};

template <WatchedTensors::Fence kFence>
class Fenced final : public Allocator {
  static constexpr unsigned char kUntouched = 0xA5;

  int64_t room_for(size_t bytes) const { return round_up(static_cast<int64_t>(bytes), page_); }
  int64_t lead_of(size_t bytes) const {
    return kFence == WatchedTensors::before ? 0 : room_for(bytes) - round_up(static_cast<int64_t>(bytes), 64);
  }

  void* allocate(size_t bytes) override {
    void* mapping = mmap(nullptr, room_for(bytes) + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char* room = static_cast<unsigned char*>(mapping) + page_;
    mprotect(room, room_for(bytes), PROT_READ | PROT_WRITE);
    std::fill_n(room, room_for(bytes), kUntouched);
    return room + lead_of(bytes);
  }

  void release(void* block, size_t bytes) noexcept override {
    unsigned char* room = static_cast<unsigned char*>(block) - lead_of(bytes);
    std::fill_n(room + lead_of(bytes), bytes, kUntouched);
    if (std::count(room, room + room_for(bytes), kUntouched) != room_for(bytes)) std::abort();
    munmap(room - page_, room_for(bytes) + 2 * page_);
  }

  const int64_t page_ = sysconf(_SC_PAGESIZE);
};

Unfenced unfenced;
Fenced<WatchedTensors::before> fenced_before;
Fenced<WatchedTensors::after> fenced_after;
std::atomic<Allocator*> watcher;

}  // namespace

// The linker's --wrap sends the library's calls of cpu::host_allocator() here.
Allocator& library_allocator() asm("__real__ZN6suanzi3cpu14host_allocatorEv");
Allocator& chosen_allocator() asm("__wrap__ZN6suanzi3cpu14host_allocatorEv");
Allocator& chosen_allocator() { return watcher != nullptr ? *watcher : library_allocator(); }

int64_t live_blocks() { return blocks; }
int64_t live_bytes() { return bytes_held; }
int64_t allocations_made() { return made; }

WatchedTensors::WatchedTensors(Fence fence) {
  Allocator* const by_fence[] = {&unfenced, &fenced_before, &fenced_after};
  watcher = by_fence[fence];
}
WatchedTensors::~WatchedTensors() { watcher = nullptr; }

FailingAllocation::FailingAllocation(int64_t number, bool lasts) {
  last_to_fail = lasts ? INT64_MAX : made + number;
  first_to_fail = made + number;
}
FailingAllocation::~FailingAllocation() { first_to_fail = INT64_MAX; }
bool FailingAllocation::has_happened() const { return made > first_to_fail; }

}  // namespace suanzi::test

using std::align_val_t, std::nothrow_t;
using suanzi::test::give_back, suanzi::test::take, suanzi::test::take_or_throw;

#define REPLACE(operator_new, operator_delete)                                                               \
  void* operator_new(size_t bytes) { return take_or_throw(bytes, 16); }                                      \
  void* operator_new(size_t bytes, align_val_t by) { return take_or_throw(bytes, static_cast<size_t>(by)); } \
  void* operator_new(size_t bytes, const nothrow_t&) noexcept { return take(bytes, 16); }                    \
  void operator_delete(void* block) noexcept { give_back(block); }                                           \
  void operator_delete(void* block, size_t) noexcept { give_back(block); }                                   \
  void operator_delete(void* block, align_val_t) noexcept { give_back(block); }                              \
  void operator_delete(void* block, size_t, align_val_t) noexcept { give_back(block); }
REPLACE(operator new, operator delete)
REPLACE(operator new[], operator delete[])
