#include "cpu/matmul/tasks.hpp"

#include <algorithm>
#include <atomic>
#include <new>

#include "core/layout.hpp"
#include "cpu/thread_pool.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::cpu::matmul {
namespace {

constexpr int64_t kStackBytes = 32 * 1024;
// Less than this does not pay for handing it to another thread.
constexpr double kLeastThreadCycles = 4000;
// Several tasks a thread even out the load, and let an interrupt in.
constexpr double kTaskCycles = 200'000;

// The first cache line of a slot says whether it is taken.
std::atomic_flag& flag_of(std::byte* slot) { return *std::launder(reinterpret_cast<std::atomic_flag*>(slot)); }

}  // namespace

int threads_for(double cycles) {
  return static_cast<int>(std::clamp<double>(cycles / kLeastThreadCycles, 1, thread_count()));
}

Tasks::Tasks(int64_t items, double cycles, int64_t memory_bytes) : items_(items) {
  const int threads = threads_for(cycles);
  const auto rounds = static_cast<int64_t>(std::clamp(cycles / threads / kTaskCycles, 1.0, 1e6));
  count_ = std::min(items, threads * rounds);
  if (memory_bytes <= kStackBytes) return;
  slots_ = std::min<int64_t>(count_, thread_count());
  slot_bytes_ = kLineBytes + round_up(memory_bytes, kLineBytes);
}

void Tasks::run_task(int64_t task, std::byte* scratch, Body body) const {
  const auto start_of = [&](int64_t i) { return i * (items_ / count_) + i * (items_ % count_) / count_; };
  const int64_t first = start_of(task), end = start_of(task + 1);
  if (slots_ == 0) {
    alignas(kLineBytes) std::byte memory[kStackBytes];
    return body(first, end, memory);
  }
  // Threads start on equal shares of the tasks, so each tends to find the slot that is in its cache.
  int64_t slot = task * slots_ / count_;
  while (flag_of(scratch + slot * slot_bytes_).test_and_set(std::memory_order_acquire)) slot = (slot + 1) % slots_;
  body(first, end, scratch + slot * slot_bytes_ + kLineBytes);
  flag_of(scratch + slot * slot_bytes_).clear(std::memory_order_release);
}

void Tasks::run(std::byte* scratch, Body body) const {
  for (int64_t slot = 0; slot < slots_; ++slot) new (scratch + slot * slot_bytes_) std::atomic_flag();
  if (count_ == 1) return run_task(0, scratch, body);
  parallel_for(count_, [&](int64_t task) { run_task(task, scratch, body); });
}

}  // namespace suanzi::cpu::matmul
