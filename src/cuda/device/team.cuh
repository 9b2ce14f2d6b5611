// Threads that combine their values, in an order that is the same on every run.
#pragma once

#include "cuda/device/access.cuh"

namespace suanzi::cuda::device {

// The value of the thread whose index differs in the bit `distance`. The whole block calls it.
template <class T>
__forceinline__ T exchange(T value, int distance) {
  if (distance >= kWarpSize) {
    __shared__ T posted[kThreads];
    __syncthreads();
    posted[threadIdx.x] = value;
    __syncthreads();
    return posted[threadIdx.x ^ distance];
  }
  uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (uint32_t& word : words) word = __shfl_xor_sync(~0u, word, distance);
  memcpy(&value, words, sizeof(T));
  return value;
}

// A team works on one slice of one line. Whichever is adjacent in memory gets adjacent threads and blocks: a line's
// elements if kAlongLine, or else the lines.
template <bool kAlongLine, class Index>
struct Team {
  // `blocks` is [groups of lines, slices] if kAlongLine, or else the reverse.
  __forceinline__ Team(Index block, const Shape<Index, 2>& blocks, int log2_size) : size(1 << log2_size) {
    const int log2_teams = kLog2Threads - log2_size, thread = threadIdx.x;
    const Point<Index, 2> place = blocks.point(block);
    spacing = kAlongLine ? 1 : 1 << log2_teams;
    member = kAlongLine ? thread & (size - 1) : thread >> log2_teams;
    line = (place.at[kAlongLine ? 0 : 1] << log2_teams) + (kAlongLine ? thread >> log2_size : thread & (spacing - 1));
    slice = place.at[kAlongLine ? 1 : 0];
  }

  template <class T, class Combine>
  __forceinline__ T total(T value, const Combine& combine) const {
#pragma unroll 1
    for (int bit = 1; bit < size; bit *= 2) value = combine(value, exchange(value, bit * spacing));
    return value;
  }

  // `start` plus the values of all earlier members.
  template <class T>
  __forceinline__ T sum_before(T value, T start, T zero) const {
    T before = zero;
#pragma unroll 1
    for (int bit = 1; bit < size; bit *= 2) {
      const T other = exchange(value, bit * spacing);
      if (member & bit) before = formula::add(other, before);
      value = formula::add(value, other);
    }
    return formula::add(start, before);
  }

  int size, spacing, member;
  Index line, slice;
};

}  // namespace suanzi::cuda::device
