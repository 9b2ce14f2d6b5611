#include "cpu/matmul/tasks.hpp"

#include <algorithm>
#include <atomic>
#include <new>

#include "core/layout.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu::matmul {
namespace {

constexpr int64_t kStackBytes = 32 * 1024;
constexpr double kCyclesPerNanosecond = 3;
// Less than this does not pay for handing it to another thread.
constexpr double kLeastThreadCycles = 6000;

// The first cache line of a slot says whether it is taken.
std::atomic_flag& flag_of(std::byte* slot) { return *std::launder(reinterpret_cast<std::atomic_flag*>(slot)); }

}  // namespace

int threads_for(double cycles) {
  return static_cast<int>(std::clamp<double>(cycles / kLeastThreadCycles, 1, available_threads()));
}

Tasks::Tasks(int64_t items, double cycles, int64_t memory_bytes) : items_(items), cycles_(cycles) {
  if (memory_bytes <= kStackBytes) return;
  slots_ = std::min<int64_t>(items, available_threads());
  slot_bytes_ = kLineBytes + round_up(memory_bytes, kLineBytes);
}

void Tasks::run(std::byte* scratch, Body body) const {
  for (int64_t slot = 0; slot < slots_; ++slot) new (scratch + slot * slot_bytes_) std::atomic_flag();
  parallel_ranges(items_, cycles_ / kCyclesPerNanosecond, [this, scratch, body](int64_t first, int64_t end) {
    if (slots_ == 0) {
      alignas(kLineBytes) std::byte memory[kStackBytes];
      return body(first, end, memory);
    }
    // Threads start on equal shares of the items, so each tends to find the slot that is in its cache.
    int64_t slot = first * slots_ / items_;
    while (flag_of(scratch + slot * slot_bytes_).test_and_set(std::memory_order_acquire)) slot = (slot + 1) % slots_;
    body(first, end, scratch + slot * slot_bytes_ + kLineBytes);
    flag_of(scratch + slot * slot_bytes_).clear(std::memory_order_release);
  });
}

}  // namespace suanzi::cpu::matmul
