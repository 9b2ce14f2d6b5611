#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/simd/moves.hpp"
#include "suanzi/dtype.hpp"

namespace suanzi::cpu {

// What the sums of up to kColumns columns carry from one row to the next.
struct RunningTotals {
  static constexpr int64_t kColumns = 512;

  alignas(64) std::byte totals[16 * kColumns];
  alignas(64) std::byte errors[16 * kColumns];
};

// Writes running sums down the columns of a rectangle. They go on from `carried` if `continues`, and are left there.
// `out` may equal `in`. Integers wrap, float32 is summed in float64, and float64 is compensated.
using RunningSums = void (*)(std::byte* out, Pitch out_pitch, const std::byte* in, Pitch in_pitch, int64_t rows,
                             int64_t columns, RunningTotals& carried, bool continues);

// For a dtype other than bool and the half types.
RunningSums find_running_sums(DType dtype);

}  // namespace suanzi::cpu
