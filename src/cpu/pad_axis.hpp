#pragma once

#include <algorithm>
#include <cstdint>

#include "suanzi/padding.hpp"

namespace suanzi::cpu {

// Neighbouring output positions whose sources are evenly spaced, or that are all filled.
struct PadRun {
  int64_t length;
  int64_t source = 0;
  int slope = 0;
  bool is_fill = false;
};

// One axis of a padding. "In" is the unpadded side, and "out" the padded one.
struct PadAxis {
  int64_t in_length = 1, out_length = 1, before = 0;
  int64_t in_pitch = 0, out_pitch = 0;  // in bytes

  bool is_plain() const { return in_length == out_length && before == 0; }

  // The run that starts at an output position.
  PadRun run_at(int64_t position, PadMode mode) const {
    const int64_t i = position - before, n = in_length;
    if (i >= 0 && i < n) return {n - i, i, 1};
    const int64_t margin = i < 0 ? -i : out_length - position;
    if (mode == PadMode::constant) return {margin, 0, 0, true};
    if (mode == PadMode::edge || n == 1) return {margin, i < 0 ? 0 : n - 1, 0};
    // A period goes up from 0, and then down from the last element or the one before it.
    const int64_t rise = mode == PadMode::reflect ? n - 1 : n, period = mode == PadMode::wrap ? n : 2 * rise;
    const int64_t phase = (i % period + period) % period;
    return phase < rise ? PadRun{rise - phase, phase, 1} : PadRun{period - phase, n - 1 - (phase - rise), -1};
  }

  // Calls visit(offset from `begin`, run) for the runs that cover `count` positions.
  template <class Visit>
  void for_each_run(int64_t begin, int64_t count, PadMode mode, const Visit& visit) const {
    for (int64_t done = 0; done < count;) {
      PadRun run = run_at(begin + done, mode);
      run.length = std::min(run.length, count - done);
      visit(done, run);
      done += run.length;
    }
  }
};

}  // namespace suanzi::cpu
