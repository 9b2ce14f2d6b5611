// Reads half of a spectrum as that of a real signal.
#pragma once

#include "cuda/device/map.cuh"

namespace suanzi::cuda::device {

// `lengths` has the signal's length on each transformed axis, and 0 on the others. Axis kHalved holds half of the
// frequencies. Those at its two ends have their mirror images in the array too, and each is averaged with its own.
template <int kHalved, int kWidth, class Index, int kRank, class In>
__forceinline__ auto load_hermitian(const Run<kWidth, Index, kRank>& run, const Point<Index, kRank>& lengths,
                                    const In& in) {
  return pack<kWidth>([&](int j) SUANZI_INLINED {
    Point<Index, kRank> point = j < run.in_row ? run.first : run.last;
    point.back() = run.column(j);
    const auto value = in.read(point.dot(in.strides));
    if (point.at[kHalved] != 0 && 2 * point.at[kHalved] != lengths.at[kHalved]) return value;
    bool is_own_image = true;
#pragma unroll
    for (int axis = 0; axis < kRank; ++axis) {
      if (lengths.at[axis] == 0 || point.at[axis] == 0) continue;
      is_own_image &= 2 * point.at[axis] == lengths.at[axis];
      point.at[axis] = lengths.at[axis] - point.at[axis];
    }
    using Value = decltype(in.read(0));
    if (is_own_image) return Value{value.re, 0};
    const Value image = in.read(point.dot(in.strides));
    return Value{value.re / 2 + image.re / 2, value.im / 2 - image.im / 2};
  });
}

}  // namespace suanzi::cuda::device
