// Writes each element of an output once: elementwise programs, padding and gathering.
#pragma once

#include "cuda/device/access.cuh"

namespace suanzi::cuda::device {

template <int kWidth, bool kCrossesRows, class Index, int kRank>
__forceinline__ Run<kWidth, Index, kRank> run_at(const Shape<Index, kRank>& shape, Index position) {
  const auto first = shape.point(position);
  const int in_row = kCrossesRows ? fitting<kWidth>(first.back(), shape.lengths[kRank - 1].value) : kWidth;
  return {first, shape.point(position + (kWidth - 1)), in_row, kWidth, position};
}

// Most blocks take kRuns whole runs a thread, and so check no bounds. The first `loose_blocks` take the
// `loose_elements` that are left, one a thread. With kAlign, runs start where the dense output is aligned.
template <int kWidth, int kRuns, bool kCrossesRows, bool kAlign, class Index, int kRank, class Out, class Fetch>
__forceinline__ void map(Index block, const Shape<Index, kRank>& shape, Index loose_blocks, Index loose_elements,
                         const Out& out, const Fetch& fetch) {
  const Index thread = threadIdx.x;
  const Index head = kAlign ? -(reinterpret_cast<uint64_t>(out.base) / sizeof(*out.base)) % kWidth : 0;
  if (block >= loose_blocks) {
    const Index start = head + ((block - loose_blocks) * (kRuns * kThreads) + thread) * kWidth;
    const auto locate = [&](int k) SUANZI_INLINED {
      return run_at<kWidth, kCrossesRows>(shape, start + k * (kThreads * kWidth));
    };
    transfer<kRuns>(locate, fetch, out);
  } else if (const Index loose = block * kThreads + thread; loose < loose_elements) {
    const Index position = loose < head ? loose : loose + (shape.size - loose_elements);
    transfer<1>([&](int) SUANZI_INLINED { return run_at<1, false>(shape, position); }, fetch, out);
  }
}

}  // namespace suanzi::cuda::device
