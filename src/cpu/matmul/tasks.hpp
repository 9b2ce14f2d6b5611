#pragma once

#include <cstddef>
#include <cstdint>

#include "core/function_ref.hpp"

namespace suanzi::cpu::matmul {

inline constexpr int64_t kLineBytes = 64;

// The threads that work of so many cycles is worth.
int threads_for(double cycles);

// Numbered items of work, each of which needs memory of its own while it runs.
class Tasks {
 public:
  // Does the items from `first` up to, but without, `end`. The memory is aligned to a cache line.
  using Body = FunctionRef<void(int64_t first, int64_t end, std::byte* memory)>;

  Tasks() = default;
  // `cycles` is for all the items together.
  Tasks(int64_t items, double cycles, int64_t memory_bytes);

  size_t scratch_bytes() const { return slots_ * slot_bytes_; }
  void run(std::byte* scratch, Body body) const;

 private:
  int64_t items_ = 0;
  double cycles_ = 0;
  // Memory that is too much for a stack comes from these shares of the scratch, one for each running task.
  int64_t slots_ = 0;
  int64_t slot_bytes_ = 0;
};

}  // namespace suanzi::cpu::matmul
