// The adjoint of padding. Each thread gathers all the copies of a run of elements, so no two write to one place.
#pragma once

#include "cuda/device/pad.cuh"

namespace suanzi::cuda::device {

// The coordinates on a padded axis that hold one element, in order. The gaps between them take turns.
template <class Index>
struct Copies {
  __forceinline__ bool exists() const { return at < end; }
  __forceinline__ void advance() {
    at += gap;
    const Index used = gap;
    gap = next_gap;
    next_gap = used;
  }

  Index at, end, gap, next_gap;
};

// The constant mode stands for an axis without padding.
template <PadMode kMode, class Index>
struct FoldedAxis {
  static constexpr bool kIsPadded = kMode != PadMode::constant;

  __forceinline__ Copies<Index> copies(Index i) const {
    if constexpr (!kIsPadded) return {i, i + 1, 1, 1};
    if constexpr (kMode == PadMode::edge)
      return {i == 0 ? 0 : i + before, i == length - 1 ? padded : i + before + 1, 1, 1};
    const Index upright = i + before < period ? i + before : i + before - period;
    if constexpr (kMode == PadMode::wrap) return {upright, padded, period, period};
    Index mirrored = before - i - (kMode == PadMode::symmetric);
    mirrored += mirrored < 0 ? period : 0;
    const Index first = at_most(upright, mirrored), gap = upright + mirrored - 2 * first;
    return {first, padded, gap == 0 ? period : gap, period - gap};
  }

  Index length, padded, period;
  Index before;  // less whole periods
};

// Calls `use` with the offset of each row that is a copy of `point`'s.
template <int kAxis, class Point, class Index, class Use, class Axis, class... Rest>
__forceinline__ void for_copied_rows(const Point& point, const Point& strides, Index offset, const Use& use,
                                     const Axis& axis, const Rest&... rest) {
  if constexpr (sizeof...(rest) == 0) {
    use(offset);
  } else if constexpr (!Axis::kIsPadded) {
    for_copied_rows<kAxis + 1>(point, strides, offset + point.at[kAxis] * strides.at[kAxis], use, rest...);
  } else {
    Copies<Index> copies = axis.copies(point.at[kAxis]);
#pragma unroll 1
    do {
      for_copied_rows<kAxis + 1>(point, strides, offset + copies.at * strides.at[kAxis], use, rest...);
      copies.advance();
    } while (copies.exists());
  }
}

// `runs` is the output's shape, with the last axis counted in runs. `widen` gives an element as a Sum, and `narrow`
// does the reverse.
template <int kWidth, class Sum, class Index, int kRank, class In, class Out, class Widen, class Narrow, class... Axes>
__forceinline__ void unpad(Index block, const Shape<Index, kRank>& runs, const In& in, const Out& out, Sum zero,
                           const Widen& widen, const Narrow& narrow, const Axes&... axes) {
  const Index position = block * kThreads + threadIdx.x;
  if (position >= runs.size) return;
  const auto& last = (axes, ...);
  Point<Index, kRank> first = runs.point(position);
  first.back() *= kWidth;
  const int count = fitting<kWidth>(first.back(), last.length);

  Copies<Index> columns[kWidth];
  Sum sums[kWidth];
#pragma unroll
  for (int j = 0; j < kWidth; ++j) {
    columns[j] = last.copies(first.back() + j);
    if (j >= count) columns[j].at = columns[j].end;
    sums[j] = zero;
  }
  const auto add_row = [&](Index offset) SUANZI_INLINED {
    Copies<Index> left[kWidth];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) left[j] = columns[j];
#pragma unroll 1
    for (bool more = true; more;) {
      const auto terms = pack<kWidth>([&](int j) SUANZI_INLINED {
        return left[j].exists() ? in.read(offset + left[j].at * in.strides.back()) : narrow(zero);
      });
      more = false;
#pragma unroll
      for (int j = 0; j < kWidth; ++j) {
        sums[j] = formula::add(sums[j], widen(terms(j)));
        if (left[j].exists()) left[j].advance();
        more |= left[j].exists();
      }
    }
  };
  for_copied_rows<0>(first, in.strides, Index(0), add_row, axes...);
  out.store(run_in_row<kWidth>(first, count), pack<kWidth>([&](int j) SUANZI_INLINED { return narrow(sums[j]); }));
}

}  // namespace suanzi::cuda::device
