// Gathering and scattering, with selectors that are known to be in range. To scatter, the updates are sorted stably
// by destination, and one thread applies all of a destination's in their order.
#pragma once

#include "cuda/device/map.cuh"

namespace suanzi::cuda::device {

// A function that gives the offset in the table which element j's selector adds.
template <class Run, class Selectors, class Index>
__forceinline__ auto selected(const Run& run, const Selectors& selectors, Index length, Index stride) {
  return [=, loaded = selectors.load(run)](int j) SUANZI_INLINED {
    const Index i = loaded(j);
    return (i < 0 ? i + length : i) * stride;
  };
}

// With kSameSelectors, all elements of the run have the first one's.
template <bool kSameSelectors, class Run, class Table, class... Selected>
__forceinline__ auto load_selected(const Run& run, const Table& table, const Selected&... selected) {
  if constexpr (kSameSelectors) {
    return table.shifted((selected(0) + ... + 0)).load(run);
  } else {
    return pack<Run::kWidth>(
        [&](int j) SUANZI_INLINED { return table.read((selected(j) + ... + run.offset(table.strides, j))); });
  }
}

struct alignas(16) Update {
  int64_t destination;
  int64_t position;
};

// How many of the sorted updates go before `destination`.
template <class Index>
__forceinline__ Index count_before(const Update* updates, Index count, int64_t destination) {
  Index low = 0;
  while (low < count) {
    const Index middle = low + (count - low) / 2;
    if (updates[middle].destination < destination) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// Lists the updates, sorted within each block.
template <class Index, int kRank, class DestinationOf>
__forceinline__ void list_updates(Index block, const Shape<Index, kRank>& shape, Update* out,
                                  const DestinationOf& destination_of) {
  __shared__ Index destinations[kThreads];
  const int thread = threadIdx.x, count = fitting<kThreads>(block * kThreads, shape.size);
  const Index position = block * kThreads + thread;
  if (thread < count) destinations[thread] = destination_of(run_at<1, false>(shape, position));
  __syncthreads();
  if (thread >= count) return;
  const Index own = destinations[thread];
  int rank = 0;
  for (int other = 0; other < count; ++other) rank += destinations[other] < own + (other < thread);
  out[block * kThreads + rank] = {own, position};
}

// Merges neighbouring sorted lists of `length` updates, a power of two.
template <class Index>
__forceinline__ void merge_updates(Index block, Index count, Index length, const Update* in, Update* out) {
  const Index i = block * kThreads + threadIdx.x;
  if (i >= count) return;
  const Update own = in[i];
  const bool is_second = (i & length) != 0;
  const Index other = at_most((i & -length) ^ length, count);
  const Index before = count_before(in + other, at_most(count - other, length), own.destination + is_second);
  out[i - (is_second ? length : 0) + before] = own;
}

// `work` is [sorted updates, the axes of the slice that each moves...], and the views have those axes.
template <bool kAdd, class Index, int kWorkRank, int kRank, class Table, class Values>
__forceinline__ void apply_updates(Index block, const Shape<Index, kWorkRank>& work, const Update* updates,
                                   const Shape<Index, kRank>& shape, const Point<Index, kRank>& value_strides,
                                   const Table& table, const Values& values) {
  const Index item = block * kThreads + threadIdx.x;
  if (item >= work.size) return;
  const auto point = work.point(item);
  const Index first = point.at[0], left = shape.size - first;
  const int64_t destination = updates[first].destination;
  if (first > 0 && updates[first - 1].destination == destination) return;
  const bool alone = left == 1 || updates[first + 1].destination != destination;
  const Index end = first + (alone ? 1 : count_before(updates + first, left, destination + 1));

  const auto value_of = [&](Index i) SUANZI_INLINED {
    return values.read(shape.point(updates[i].position).dot(value_strides) + point.dot(values.strides));
  };
  auto& element = table.base[destination + point.dot(table.strides)];
  if constexpr (kAdd) {
    auto sum = element;
#pragma unroll 8
    for (Index i = first; i < end; ++i) sum = formula::add(sum, value_of(i));
    element = sum;
  } else {
    element = value_of(end - 1);
  }
}

}  // namespace suanzi::cuda::device
