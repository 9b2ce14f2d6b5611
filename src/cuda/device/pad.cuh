// Reads an array as if it were padded.
#pragma once

#include "cuda/device/map.cuh"

namespace suanzi::cuda::device {

enum class PadMode { constant, reflect, symmetric, edge, wrap };

// With kRepeats the padding may be wider than the axis, and `shift` is not negative.
template <PadMode kMode, bool kRepeats, class Index>
struct PaddedAxis {
  // The input's coordinate for one of the output's. Only the constant mode can give one out of range.
  __forceinline__ Index source(Index coordinate) const {
    Index i = coordinate + shift;
    if constexpr (kRepeats) i -= period.quotient(i) * period.value;
    if constexpr (kMode == PadMode::reflect) {
      i = i < 0 ? -i : i;
      return at_most(i, 2 * length - 2 - i);
    } else if constexpr (kMode == PadMode::symmetric) {
      i = at_least(i, ~i);
      return at_most(i, 2 * length - 1 - i);
    } else if constexpr (kMode == PadMode::edge) {
      return at_most(at_least<Index>(i, 0), length - 1);
    } else if constexpr (kMode == PadMode::wrap) {
      return i < 0 ? i + length : i < length ? i : i - length;
    } else {
      return i;
    }
  }
  __forceinline__ bool contains(Index i) const {
    return kMode != PadMode::constant || formula::bits_of(i) < formula::bits_of(length);
  }

  Index length, shift;
  Divisor<Index> period;
};

template <int kWidth, class Index, int kRank, class Axis, class In, class T>
__forceinline__ auto load_padded(const Run<kWidth, Index, kRank>& run, const Axis (&axes)[kRank], const In& in,
                                 T fill) {
  struct Row {
    Index offset;
    bool exists;
  };
  const auto row_of = [&](const Point<Index, kRank>& point) SUANZI_INLINED {
    Row row = {0, true};
#pragma unroll
    for (int axis = 0; axis < kRank - 1; ++axis) {
      const Index i = axes[axis].source(point.at[axis]);
      row.exists &= axes[axis].contains(i);
      row.offset += (row.exists ? i : 0) * in.strides.at[axis];
    }
    return row;
  };
  const Row first = row_of(run.first), second = row_of(run.last);
  return pack<kWidth>([&](int j) SUANZI_INLINED {
    const Index i = axes[kRank - 1].source(run.column(j));
    const bool exists = (j < run.in_row ? first.exists : second.exists) && axes[kRank - 1].contains(i);
    return exists ? in.read((j < run.in_row ? first.offset : second.offset) + i * in.strides.back()) : fill;
  });
}

}  // namespace suanzi::cuda::device
