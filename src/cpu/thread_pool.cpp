#include "cpu/thread_pool.hpp"

#include <hwy/cache_control.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "cpu/simd/prefetch.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi {
namespace cpu {
namespace {

using Clock = std::chrono::steady_clock;
using Task = FunctionRef<void(int64_t)>;
using namespace std::chrono_literals;

// Long enough to bridge the gap between the calls of a script, and short enough not to starve other pools.
constexpr auto kSpinTime = 100us;
constexpr auto kInterruptPeriod = 100ms;
// Shorter loops end soon anyway, and do not pay for reading the clock.
constexpr int64_t kInterruptibleTasks = 16;

std::atomic<void (*)()> interrupt_check{nullptr};
thread_local bool inside_task = false;
thread_local int worker_id = 0;

class InterruptPoll {
 public:
  explicit InterruptPoll(bool enabled) : check_(enabled ? interrupt_check.load(std::memory_order_relaxed) : nullptr) {
    if (check_ != nullptr) due_ = Clock::now() + kInterruptPeriod;
  }

  void operator()() {
    if (check_ == nullptr || Clock::now() < due_) return;
    check_();
    due_ = Clock::now() + kInterruptPeriod;
  }

 private:
  void (*check_)();
  Clock::time_point due_;
};

// Set on a worker: whether the loop that it works on has failed.
thread_local const std::atomic<bool>* worker_loop_failed = nullptr;

// Spins for a while, and says whether `ready` came true.
template <class Ready>
bool spin_until(const Ready& ready) {
  for (auto deadline = Clock::time_point::max();;) {
    for (int i = 0; i < 64; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
    const auto now = Clock::now();
    if (now > deadline) return false;
    deadline = std::min(deadline, now + kSpinTime);
  }
}

// The caller never waits for a worker to wake: workers join a loop while it is open, and the caller takes whatever
// tasks are left.
class Pool {
 public:
  explicit Pool(int threads) : threads_(threads), shares_(std::make_unique<Share[]>(threads)) {
    try {
      for (int id = 1; id < threads; ++id) std::thread([this, id] { serve(id); }).detach();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the threads that did start do all the work.
    }
  }

  void run(int64_t count, Task task) {
    task_.store(&task, std::memory_order_relaxed);
    count_ = count;
    for (int id = 0; id < threads_; ++id) shares_[id].next.store(share_start(id), std::memory_order_relaxed);
    state_.fetch_add(kLoop + kOpen);
    if (sleepers_.load() > 0) {
      wakes_.fetch_add(1);
      wakes_.notify_all();
    }
    work(0);
    state_.fetch_sub(kOpen);
    while (!spin_until([&] { return (state_.load(std::memory_order_acquire) & kJoined) == 0; })) {
      std::this_thread::yield();
    }
    if (failed_.load(std::memory_order_relaxed)) {
      failed_.store(false, std::memory_order_relaxed);
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  // The fields of state_: how many workers have joined, whether more may, and the number of the loop.
  static constexpr uint64_t kJoined = 0xFFFF, kOpen = kJoined + 1, kLoop = 2 * kOpen;

  struct alignas(64) Share {
    std::atomic<int64_t> next{0};
  };

  int64_t share_start(int id) const { return count_ / threads_ * id + std::min<int64_t>(id, count_ % threads_); }

  void serve(int id) {
    inside_task = true;
    worker_id = id;
    for (uint64_t served = 0;;) {
      uint64_t state = 0;
      const auto has_news = [&] { return (state = state_.load()) / kLoop != served; };
      if (!spin_until(has_news)) {
        const uint32_t wakes = wakes_.load();
        sleepers_.fetch_add(1);
        if (!has_news()) wakes_.wait(wakes);
        sleepers_.fetch_sub(1);
        continue;
      }
      prefetch_task(id);
      while ((state & kOpen) != 0 && !state_.compare_exchange_weak(state, state + 1)) {
      }
      served = state / kLoop;
      if ((state & kOpen) == 0) continue;
      work(id);
      state_.fetch_sub(1, std::memory_order_release);
    }
  }

  // A task reaches its state through a chain of pointers into the caller's stack, where each link would be a cache miss
  // of its own. Those frames lie just above the task.
  void prefetch_task(int id) const {
    __builtin_prefetch(&shares_[id], 1);
    const Task* task = task_.load(std::memory_order_relaxed);
    for (int64_t distance = 0; distance < 1024; distance += 64) prefetch(task, distance);
  }

  // Its own share first, then the others'.
  void work(int id) {
    if (id != 0) worker_loop_failed = &failed_;
    const Task& task = *task_.load(std::memory_order_relaxed);
    try {
      InterruptPoll poll(id == 0 && count_ > kInterruptibleTasks);
      for (int turn = 0; turn < threads_; ++turn) {
        const int owner = (id + turn) % threads_;
        const int64_t end = share_start(owner + 1);
        std::atomic<int64_t>& next = shares_[owner].next;
        while (next.load(std::memory_order_relaxed) < end && !failed_.load(std::memory_order_relaxed)) {
          if (const int64_t index = next.fetch_add(1, std::memory_order_relaxed); index < end) task(index);
          poll();
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  alignas(64) std::atomic<uint64_t> state_{0};
  std::atomic<const Task*> task_{nullptr};
  int64_t count_ = 0;
  alignas(64) const int threads_;
  const std::unique_ptr<Share[]> shares_;
  std::atomic<int> sleepers_{0};
  std::atomic<uint32_t> wakes_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

// Whoever sets `pool_taken` has the pool. It is never destroyed, and a forked child, which has no workers, starts anew.
std::atomic<bool> pool_taken{false};
Pool* pool = nullptr;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  pool = nullptr;
  pool_taken = false;
});

}  // namespace

int available_threads() { return inside_task ? 1 : thread_count(); }
bool is_single_threaded() { return inside_task; }
int worker_index() { return worker_id; }

SingleThreaded::SingleThreaded() : was_inside_(std::exchange(inside_task, true)) {}
SingleThreaded::~SingleThreaded() { inside_task = was_inside_; }

void parallel_for(int64_t count, Task task) {
  if (count == 1) return task(0);
  struct Scope {
    bool nested = std::exchange(inside_task, true);
    bool has_pool = !nested && thread_count() > 1 && !pool_taken.exchange(true, std::memory_order_acquire);
    ~Scope() {
      inside_task = nested;
      if (has_pool) pool_taken.store(false, std::memory_order_release);
    }
  } const scope;

  if (scope.has_pool) {
    if (pool == nullptr) pool = new Pool(thread_count());
    return pool->run(count, task);
  }
  InterruptPoll poll(!scope.nested && count > kInterruptibleTasks);
  for (int64_t index = 0; index < count; ++index) {
    task(index);
    poll();
  }
}

void allow_interrupt() {
  if (worker_loop_failed != nullptr) {
    // The loop keeps its first exception, so this one only ends the task.
    if (worker_loop_failed->load(std::memory_order_relaxed)) throw std::exception();
    return;
  }
  thread_local Clock::time_point due;
  const auto check = interrupt_check.load(std::memory_order_relaxed);
  if (check == nullptr || Clock::now() < due) return;
  due = Clock::now() + kInterruptPeriod;
  check();
}

// A task must be worth handing over.
constexpr double kShortestTask = 1500;

bool is_worth_threads(double nanoseconds) { return nanoseconds >= 2 * kShortestTask && !inside_task; }

void parallel_ranges(int64_t count, double nanoseconds, FunctionRef<void(int64_t, int64_t)> run) {
  // A few tasks for each thread even out the load, and none should delay an interrupt.
  constexpr double kEvenTask = 8000, kLongestTask = 1e6;
  if (!is_worth_threads(nanoseconds)) return run(0, count);
  const double threads = thread_count();
  const double each = std::clamp(std::floor(nanoseconds / threads / kEvenTask), 1.0,
                                 std::max(8.0, std::floor(nanoseconds / threads / kLongestTask)));
  const int64_t tasks = std::min(count, static_cast<int64_t>(std::min(each * threads, nanoseconds / kShortestTask)));
  const auto start = [&](int64_t task) { return count / tasks * task + count % tasks * task / tasks; };
  parallel_for(tasks, [&](int64_t task) { run(start(task), start(task + 1)); });
}

}  // namespace cpu

void set_interrupt_check(void (*check)()) { cpu::interrupt_check = check; }

}  // namespace suanzi
