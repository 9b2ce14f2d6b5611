// Running sums. A long line is cut into slices: one pass totals them, the totals are scanned, and a last pass starts
// each slice from the total before it.
#pragma once

#include "cuda/device/team.cuh"

namespace suanzi::cuda::device {

enum class ScanPass { totals, only, last };

// Coordinates are [lines..., position]; in `totals` the last is the slice. `finish(run, values, sums)` writes.
template <ScanPass kPass, int kWidth, class Team, class Lines, class Index, class Totals, class T, class Fetch,
          class Finish>
__forceinline__ void scan(const Team& team, const Lines& lines, Index length, const Totals& totals, T zero,
                          const Fetch& fetch, const Finish& finish) {
  const bool has_line = team.line < lines.size;
  const auto line = lines.point(has_line ? team.line : 0);
  const auto at = [&](Index position) SUANZI_INLINED { return join(line, Point<Index, 1>{position}); };
  const Index position = (team.slice * team.size + team.member) * kWidth;
  const auto run = run_in_row<kWidth>(at(position), has_line ? fitting<kWidth>(position, length) : 0);
  const auto values = pack<kWidth>(fetch(run));

  T sums[kWidth];
#pragma unroll
  for (int j = 0; j < kWidth; ++j) {
    const T value = j < run.count ? values(j) : zero;
    sums[j] = j == 0 ? value : formula::add(sums[at_least(j - 1, 0)], value);
  }

  if constexpr (kPass == ScanPass::totals) {
    const T total = team.total(sums[kWidth - 1], [](T a, T b) SUANZI_INLINED { return formula::add(a, b); });
    if (has_line && team.member == 0) totals.base[at(team.slice).dot(totals.strides)] = total;
  } else {
    T start = zero;
    if constexpr (kPass == ScanPass::last) {
      if (team.slice > 0) start = totals.read(at(team.slice - 1).dot(totals.strides));
    }
    start = team.sum_before(sums[kWidth - 1], start, zero);
    finish(run, values, pack<kWidth>([&](int j) SUANZI_INLINED { return formula::add(start, sums[j]); }));
  }
}

// Finishes a scan of a flat mask's 0s and 1s, whose sums give each true element its place in the list.
template <class Run, class Values, class Out>
__forceinline__ void list_positions(const Run& run, const Values& mask, const Values& sums, int64_t capacity,
                                    const Out& out) {
#pragma unroll
  for (int j = 0; j < Run::kWidth; ++j) {
    if (j < run.count && mask(j) != 0 && sums(j) <= capacity) {
      out.base[(sums(j) - 1) * out.strides.back()] = run.column(j);
    }
  }
}

}  // namespace suanzi::cuda::device
