// How kernels find and move elements. A thread works on runs of neighbouring elements, so that one instruction can
// move a whole run. Index is int32_t unless a count or an offset needs more.
#pragma once

#include "cuda/device/threads.cuh"
#include "cuda/device/vocabulary.cuh"

// Only inlining keeps a lambda's captures in registers.
#define SUANZI_INLINED __attribute__((always_inline))

namespace suanzi::cuda::device {

using formula::at_least;
using formula::at_most;
using formula::Complex;
using formula::reinterpret;

// A kernel's one argument: sizes, strides, addresses and parameters, in the order that the generator chose.
template <int kCount>
struct Words {
  int64_t at[kCount];
};

template <class T>
__forceinline__ T* pointer(int64_t word) {
  return reinterpret_cast<T*>(word);
}

template <class T>
__forceinline__ T parameter(int64_t low, int64_t high) {
  const int64_t cell[] = {low, high};
  T value;
  memcpy(&value, cell, sizeof(T));
  return value;
}

// Division by multiplication, for dividends that are not negative (Granlund and Montgomery, 1994).
template <class Index>
struct Divisor {
  __forceinline__ Index quotient(Index n) const {
    if constexpr (sizeof(Index) == 4) {
      return (__umulhi(n, multiplier) + n) >> shift;
    } else {
      return (__umul64hi(n, multiplier) + n) >> shift;
    }
  }

  Index value, multiplier, shift;
};

// Coordinates or strides.
template <class Index, int kRank>
struct Point {
  __forceinline__ Index dot(const Point& other) const {
    Index sum = 0;
#pragma unroll
    for (int axis = 0; axis < kRank; ++axis) sum += at[axis] * other.at[axis];
    return sum;
  }
  __forceinline__ Index& back() { return at[kRank - 1]; }
  __forceinline__ Index back() const { return at[kRank - 1]; }

  Index at[kRank];
};

template <class Index, int kFirst, int kSecond>
__forceinline__ auto join(const Point<Index, kFirst>& first, const Point<Index, kSecond>& second) {
  Point<Index, kFirst + kSecond> both;
#pragma unroll
  for (int axis = 0; axis < kFirst; ++axis) both.at[axis] = first.at[axis];
#pragma unroll
  for (int axis = 0; axis < kSecond; ++axis) both.at[kFirst + axis] = second.at[axis];
  return both;
}

template <class Index, int kRank>
struct Shape {
  // The coordinates of a row-major position.
  __forceinline__ Point<Index, kRank> point(Index position) const {
    Point<Index, kRank> result;
#pragma unroll
    for (int axis = kRank - 1; axis > 0; --axis) {
      const Index rest = lengths[axis].quotient(position);
      result.at[axis] = position - rest * lengths[axis].value;
      position = rest;
    }
    result.at[0] = position;
    return result;
  }

  Index size;
  Divisor<Index> lengths[kRank];
};

// kWidth elements in row-major order, which cross the end of a row at most once.
template <int kRunWidth, class Index, int kRank>
struct Run {
  static constexpr int kWidth = kRunWidth;

  __forceinline__ Index column(int j) const { return j < in_row ? first.back() + j : last.back() + (j + 1 - kWidth); }
  __forceinline__ Index offset(const Point<Index, kRank>& strides, int j) const {
    const Index step = strides.back();
    return (j < in_row ? first.dot(strides) : last.dot(strides) - (kWidth - 1) * step) + j * step;
  }

  Point<Index, kRank> first, last;
  int in_row;      // how many are in the first one's row
  int count;       // how many exist; the others are neither read nor written
  Index position;  // the first one's, for dense views
};

template <int kWidth, class Index, int kRank>
__forceinline__ Run<kWidth, Index, kRank> run_in_row(const Point<Index, kRank>& first, int count = kWidth) {
  return {first, first, kWidth, count, 0};
}

// How many of a run's elements lie before the end of the row.
template <int kWidth, class Index>
__forceinline__ int fitting(Index column, Index row_length) {
  return at_most<Index>(row_length - column, kWidth);
}

// Elements kept as whole words, so that nothing waits for a load until an element is used.
template <class T, int kWidth>
struct Pack {
  static constexpr int kBytes = sizeof(T) * kWidth;
  static constexpr int kAlignment = kBytes < kWidestAccess ? kBytes : kWidestAccess;
  using Word = formula::OfSize<(kBytes < 4 ? kBytes : 4), uint8_t, uint16_t, uint32_t, void>;
  struct alignas(kAlignment) Raw {
    Word words[kBytes / sizeof(Word)];
  };
  struct Elements {
    T at[kWidth];
  };

  template <class ElementAt>
  static __forceinline__ Pack of(const ElementAt& element_at) {
    Elements elements;
#pragma unroll
    for (int j = 0; j < kWidth; ++j) elements.at[j] = element_at(j);
    return {reinterpret<Raw>(elements)};
  }
  __forceinline__ T operator()(int j) const { return reinterpret<Elements>(raw).at[j]; }

  Raw raw;
};

template <int kWidth, class ElementAt>
__forceinline__ auto pack(const ElementAt& element_at) {
  return Pack<decltype(element_at(0)), kWidth>::of(element_at);
}

// What the generator knows of a view's strides.
enum class Spacing {
  dense,  // an element's offset is its row-major position
  unit,   // the last stride is 1
  zero,   // the last stride is 0
  any,
};

// Strided memory. Alignment is found here and not when generating, as it can change from run to run.
template <class T, Spacing kSpacing, class Index, int kRank>
struct View {
  __forceinline__ T read(Index offset) const { return base[offset]; }
  __forceinline__ View shifted(Index offset) const { return {base + offset, strides}; }

  template <class Run>
  __forceinline__ Index offset(const Run& run, int j) const {
    return kSpacing == Spacing::dense ? run.position + j : run.offset(strides, j);
  }

  template <class Run>
  __forceinline__ auto load(const Run& run) const {
    using Result = Pack<T, Run::kWidth>;
    const T* first = base + offset(run, 0);
    if (is_one_access<Result>(run, first)) return Result{*reinterpret_cast<const typename Result::Raw*>(first)};
    if (kSpacing == Spacing::zero && run.in_row == Run::kWidth) {
      const T value = run.count > 0 ? *first : T{};
      return Result::of([&](int) SUANZI_INLINED { return value; });
    }
    return Result::of([&](int j) SUANZI_INLINED { return j < run.count ? *address(run, first, j) : T{}; });
  }

  template <class Run, int kWidth>
  __forceinline__ void store(const Run& run, const Pack<T, kWidth>& values) const {
    using Values = Pack<T, kWidth>;
    T* first = base + offset(run, 0);
    if (is_one_access<Values>(run, first)) {
      *reinterpret_cast<typename Values::Raw*>(first) = values.raw;
      return;
    }
#pragma unroll
    for (int j = 0; j < kWidth; ++j) {
      if (j < run.count) *address(run, first, j) = values(j);
    }
  }

  template <class Run, class Pointer>
  __forceinline__ Pointer address(const Run& run, Pointer first, int j) const {
    return kSpacing == Spacing::dense ? first + j : base + offset(run, j);
  }

  template <class Values, class Run>
  static __forceinline__ bool is_one_access(const Run& run, const T* first) {
    if constexpr (Values::kAlignment == alignof(T)) return false;
    const bool adjacent =
        Run::kWidth == 1 || kSpacing == Spacing::dense || (kSpacing == Spacing::unit && run.in_row == Run::kWidth);
    return adjacent && run.count == Run::kWidth && reinterpret_cast<uint64_t>(first) % Values::kAlignment == 0;
  }

  T* base;
  Point<Index, kRank> strides;
};

// Reads as memory in which each element holds its own position.
template <class Index, int kRank>
struct Positions {
  template <class Run>
  __forceinline__ auto load(const Run& run) const {
    return pack<Run::kWidth>([&](int j) SUANZI_INLINED { return base + run.offset(strides, j); });
  }

  int64_t base;
  Point<Index, kRank> strides;
};

// Takes kRuns runs from `locate(k)`, and starts the loads of all before it uses any, which hides their latency.
// `fetch(run)` loads, and returns a function that computes element j. `use(k, run, element_at)` does the rest.
template <int kRuns, class Locate, class Fetch, class Use, class... Fetched>
__forceinline__ void for_runs(const Locate& locate, const Fetch& fetch, const Use& use, const Fetched&... fetched) {
  if constexpr (sizeof...(fetched) < kRuns) {
    for_runs<kRuns>(locate, fetch, use, fetched..., fetch(locate(static_cast<int>(sizeof...(fetched)))));
  } else {
    int k = 0;
    ((use(k, locate(k), fetched), ++k), ...);
  }
}

// Stores what `fetch` gives for each run.
template <int kRuns, class Locate, class Fetch, class Out>
__forceinline__ void transfer(const Locate& locate, const Fetch& fetch, const Out& out) {
  for_runs<kRuns>(locate, fetch, [&](int, const auto& run, const auto& element_at) SUANZI_INLINED {
    out.store(run, pack<decltype(locate(0))::kWidth>(element_at));
  });
}

}  // namespace suanzi::cuda::device
