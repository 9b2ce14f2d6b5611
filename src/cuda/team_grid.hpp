#pragma once

#include <algorithm>
#include <bit>
#include <string>

#include "core/layout.hpp"
#include "cuda/kernel_writer.hpp"

namespace suanzi::cuda {

// The smallest team that has `threads`, or else a whole block.
inline int team_size_for(int64_t threads) {
  return static_cast<int>(std::bit_ceil<uint64_t>(std::clamp<int64_t>(threads, 1, kThreads)));
}

// How reductions and scans share lines among teams of threads. See device/team.cuh.
struct TeamGrid {
  int64_t line_groups() const { return ceil_divide(lines, kThreads / team_size); }
  int64_t blocks() const { return line_groups() * slices; }

  std::string team(KernelWriter& writer) const {
    const std::string places =
        writer.shape(along_line ? Numbers{line_groups(), slices} : Numbers{slices, line_groups()});
    const std::string log2_size = writer.index(std::countr_zero<unsigned>(team_size));
    return text_of("Team<", flag(along_line), ", Index>(", comma_list("block", places, log2_size), ")");
  }

  bool along_line;
  int64_t lines;
  int team_size;
  int64_t slices;
};

}  // namespace suanzi::cuda
