#pragma once

#include <cstdint>

#include "core/function_ref.hpp"

namespace suanzi::cpu {

// Runs task(0) to task(count - 1) on the pool and the calling thread, and returns when all are done. A thread starts
// on the same share of the range each time, so its data stays in its cache. A nested call, or one made while the pool
// is busy, runs on the caller alone. A fork and join costs about a microsecond. Interrupts are noticed between tasks,
// so a longer one than milliseconds calls allow_interrupt. The first exception stops the rest and is thrown here.
void parallel_for(int64_t count, FunctionRef<void(int64_t)> task);

// Throws if the operator has been interrupted, or another of its tasks has failed. It reads the clock.
void allow_interrupt();

// Covers 0 to count with calls of run(begin, end), on as many threads as work of about `nanoseconds` is worth. Where
// the ranges are cut depends on the thread count, so results must not.
void parallel_ranges(int64_t count, double nanoseconds, FunctionRef<void(int64_t, int64_t)> run);

// Whether parallel_ranges would share out such work.
bool is_worth_threads(double nanoseconds);

// The threads that a parallel_for on this thread would have: 1 inside a task.
int available_threads();

// Whether this thread is inside a task, or plans as if it were.
bool is_single_threaded();

// Below thread_count(), and different for each thread that works on one parallel_for.
int worker_index();

// While it lives, this thread plans and runs as if inside a task.
class SingleThreaded {
 public:
  SingleThreaded();
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;
  ~SingleThreaded();

 private:
  bool was_inside_;
};

}  // namespace suanzi::cpu
