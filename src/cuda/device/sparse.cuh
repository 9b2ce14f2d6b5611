// A CSR matrix times a dense one. A team shares the entries of one row, for one run of the result's columns.
#pragma once

#include "cuda/device/team.cuh"

namespace suanzi::cuda::device {

// `lines` is [batch..., rows, runs]. The views have those axes, with strides of 0 where they lack one.
template <int kWidth, class Team, class Index, int kRank, class Column, class Values, class Dense, class Out>
__forceinline__ void multiply_sparse(const Team& team, const Shape<Index, kRank>& lines, Index row_length,
                                     const int64_t* offsets, const Column* columns, const Values& values,
                                     Index value_stride, const Dense& dense, Index dense_stride, const Out& out) {
  constexpr int kChain = 64;  // Adding in two stages keeps the chains of roundings short.
  using T = decltype(out.read(0));
  using Sums = Pack<T, kWidth>;
  const bool has_line = team.line < lines.size;
  Point<Index, kRank> first = lines.point(has_line ? team.line : 0);
  first.back() *= kWidth;
  const auto run = run_in_row<kWidth>(first, fitting<kWidth>(first.back(), row_length));
  const auto add = [](const Sums& a, const Sums& b) SUANZI_INLINED {
    return Sums::of([&](int j) SUANZI_INLINED { return formula::add(a(j), b(j)); });
  };

  const Index row = first.at[kRank - 2], end = has_line ? offsets[row + 1] : 0, own_values = first.dot(values.strides);
  Sums totals = {};
  for (Index entry = offsets[row] + team.member; entry < end;) {
    Sums recent = {};
    const Index stop = at_most<Index>(end, entry + kChain * team.size);
#pragma unroll 4
    for (; entry < stop; entry += team.size) {
      const T value = values.read(own_values + entry * value_stride);
      const Sums factors = dense.shifted(Index(columns[entry]) * dense_stride).load(run);
      recent = Sums::of([&](int j) SUANZI_INLINED { return formula::multiply_add(value, factors(j), recent(j)); });
    }
    totals = add(totals, recent);
  }
  totals = team.total(totals, add);
  if (has_line && team.member == 0) out.store(run, totals);
}

}  // namespace suanzi::cuda::device
