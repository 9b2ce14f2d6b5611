// Maps whose inputs are adjacent along another axis than the output. A block takes a tile of the last two axes, and
// such inputs pass through shared memory, so that both reads and writes are coalesced.
#pragma once

#include "cuda/device/access.cuh"

namespace suanzi::cuda::device {

template <int kRows, int kColumns, class Index, int kRank>
struct Tile {
  __forceinline__ auto transposed() const {
    Tile<kColumns, kRows, Index, kRank> result = {place, columns, rows};
    result.place.at[kRank - 2] = place.back();
    result.place.back() = place.at[kRank - 2];
    return result;
  }

  // Stores what `fetch` gives for the whole tile, in runs whose width divides the rows' length.
  template <int kWidth, class Out, class Fetch>
  __forceinline__ void map(const Out& out, const Fetch& fetch) const {
    const auto locate = [&](int k) SUANZI_INLINED {
      const unsigned element = (threadIdx.x + k * kThreads) * kWidth;
      Point<Index, kRank> first = place;
      first.at[kRank - 2] = place.at[kRank - 2] * kRows + element / kColumns;
      first.back() = place.back() * kColumns + element % kColumns;
      return run_in_row<kWidth>(first, first.at[kRank - 2] < rows && first.back() < columns ? kWidth : 0);
    };
    transfer<kRows * kColumns / (kThreads * kWidth)>(locate, fetch, out);
  }

  Point<Index, kRank> place;  // counts tiles on the last two axes
  Index rows, columns;        // of the whole array
};

// One input's part of a tile.
template <class T, int kRows, int kColumns>
struct Staged {
  // `in` has its last two axes swapped.
  template <int kWidth, class Tile, class In>
  __forceinline__ void fill(const Tile& tile, const In& in) {
    tile.transposed().template map<kWidth>(Writer{*this}, [&](const auto& run) SUANZI_INLINED { return in.load(run); });
  }

  template <int kWidth, class Index, int kRank>
  __forceinline__ auto load(const Run<kWidth, Index, kRank>& run) const {
    const int row = run.first.at[kRank - 2] & (kRows - 1), column = run.first.back() & (kColumns - 1);
    return pack<kWidth>([&](int j) SUANZI_INLINED { return at[column + j][row]; });
  }

  struct Writer {
    template <int kWidth, class Index, int kRank>
    __forceinline__ void store(const Run<kWidth, Index, kRank>& run, const Pack<T, kWidth>& values) const {
      const int column = run.first.at[kRank - 2] & (kColumns - 1), row = run.first.back() & (kRows - 1);
#pragma unroll
      for (int j = 0; j < kWidth; ++j) staged.at[column][row + j] = values(j);
    }

    Staged& staged;
  };

  // The spare word spreads a row over the memory's banks.
  T at[kColumns][kRows + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
};

}  // namespace suanzi::cuda::device
