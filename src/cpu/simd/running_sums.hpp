#pragma once

#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

namespace suanzi::cpu {

// What the sums of up to kColumns columns carry from one row to the next.
struct RunningTotals {
  static constexpr int64_t kColumns = 512;

  alignas(64) std::byte totals[8 * kColumns];
  alignas(64) std::byte errors[8 * kColumns];
};

// Writes running sums down the columns of a rectangle with dense rows. They go on from `carried` if `continues`, and
// are left there. `out` may equal `in`. Integers wrap, float32 is summed in float64, and float64 is compensated.
using RunningSums = void (*)(std::byte* out, int64_t out_pitch, const std::byte* in, int64_t in_pitch, int64_t rows,
                             int64_t columns, RunningTotals& carried, bool continues);

// For a real dtype other than bool and the half types.
RunningSums find_running_sums(DType dtype);

}  // namespace suanzi::cpu
