#pragma once

#include "cuda/device/team.cuh"

namespace suanzi::cuda::device {

// Combines each slice of each line. Coordinates are [kept..., reduced...] if kAlongLine, or else the reverse, and
// runs lie along the last, which has `row_length` elements. The shape that holds that axis counts it in runs.
template <int kWidth, int kRuns, bool kAlongLine, class Index, class Kept, class Reduced, class Out, class T,
          class Combine, class Fetch>
__forceinline__ void reduce(const Team<kAlongLine, Index>& team, const Kept& kept, const Reduced& reduced,
                            Index row_length, Index slice_length, const Out& out, Index slice_stride, T identity,
                            const Combine& combine, const Fetch& fetch) {
  const bool has_line = team.line < kept.size;
  const auto line = kept.point(has_line ? team.line : 0);
  const auto run_at = [&](Index item, bool exists) SUANZI_INLINED {
    const auto along = reduced.point(exists ? item : 0);
    auto first = kAlongLine ? join(line, along) : join(along, line);
    first.back() *= kWidth;
    return run_in_row<kWidth>(first, exists ? fitting<kWidth>(first.back(), row_length) : 0);
  };

  T totals[kWidth];
#pragma unroll
  for (T& total : totals) total = identity;
  const Index start = team.slice * slice_length, end = has_line ? at_most(start + slice_length, reduced.size) : 0;
#pragma unroll 1
  for (Index item = start + team.member; item < end; item += kRuns * team.size) {
    // Combining these first keeps each chain of roundings short.
    T recent[kWidth];
    for_runs<kRuns>([&](int k) SUANZI_INLINED { return run_at(item + k * team.size, item + k * team.size < end); },
                    fetch,
                    [&](int k, const auto& run, const auto& element_at) SUANZI_INLINED {
#pragma unroll
                      for (int j = 0; j < kWidth; ++j) {
                        const T value = formula::select<T>(j < run.count, element_at(j), identity);
                        recent[j] = k == 0 ? value : combine(recent[j], value);
                      }
                    });
#pragma unroll
    for (int j = 0; j < kWidth; ++j) totals[j] = combine(totals[j], recent[j]);
  }

  constexpr int kResults = kAlongLine ? 1 : kWidth;
#pragma unroll
  for (int width = kWidth / 2; width >= kResults; width /= 2) {
#pragma unroll
    for (int j = 0; j < width; ++j) totals[j] = combine(totals[j], totals[j + width]);
  }
  using Results = Pack<T, kResults>;
  const auto combine_packs = [&](const Results& a, const Results& b) SUANZI_INLINED {
    return Results::of([&](int j) SUANZI_INLINED { return combine(a(j), b(j)); });
  };
  const Results results = team.total(Results::of([&](int j) SUANZI_INLINED { return totals[j]; }), combine_packs);
  if (has_line && team.member == 0) {
    const auto run = run_at(0, true);
    out.shifted(team.slice * slice_stride)
        .store(run_in_row<kResults>(run.first, at_most(run.count, kResults)), results);
  }
}

}  // namespace suanzi::cuda::device
