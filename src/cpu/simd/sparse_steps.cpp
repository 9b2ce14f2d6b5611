#include "cpu/simd/sparse_steps.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/simd/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sparse_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// An element is kParts numbers of type T: a complex one has its real part and then its imaginary part.
template <class T, int kParts, class Column>
class Kernels {
 public:
  static void to_left(const SparseOperands& operands, int64_t begin, int64_t end) {
    const Kernels kernels(operands);
    if (kParts == 1 && operands.width == 1) return kernels.times_vector(begin, end);
    switch ((kernels.length_ + kLanes - 1) / kLanes) {
      case 1:
        return operands.is_right_cached ? kernels.times_matrix<1, false>(begin, end)
                                        : kernels.times_matrix<1>(begin, end);
      case 2:
        return kernels.times_matrix<2>(begin, end);
      default:
        return kernels.times_matrix<4>(begin, end);
    }
  }

  static void to_right(const SparseOperands& operands, int64_t begin, int64_t end) {
    Kernels(operands).spread(operands.rows, begin, end);
  }

  static void to_values(const SparseOperands& operands, int64_t begin, int64_t end) {
    Kernels(operands).sample(begin, end);
  }

 private:
  using V = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag = {};
  static constexpr int64_t kLanes = sizeof(V) / sizeof(T);
  static constexpr int64_t kLongestChain = 256;
  static constexpr int64_t kCacheLine = 64 / sizeof(T);

  explicit Kernels(const SparseOperands& operands)
      : offsets_(operands.offsets),
        columns_(reinterpret_cast<const Column*>(operands.columns)),
        values_(reinterpret_cast<T*>(operands.values)),
        left_(reinterpret_cast<T*>(operands.left)),
        right_(reinterpret_cast<T*>(operands.right)),
        length_(operands.width * kParts) {}

  static HWY_INLINE V load(const T* from, int64_t count) { return hn::LoadN(kTag, from, count); }

  // sum + value * x
  static HWY_INLINE V add_product(V sum, const T* value, V x) {
    if constexpr (kParts == 2) {
      const V times_i = hn::Xor(hn::Reverse2(kTag, x), hn::OddEven(hn::Zero(kTag), hn::SignBit(kTag)));
      sum = hn::MulAdd(hn::Set(kTag, value[1]), times_i, sum);
    }
    return hn::MulAdd(hn::Set(kTag, value[0]), x, sum);
  }

  // The products come first, in a loop with no branch to mispredict, so that many loads are under way at once.
  HWY_INLINE void multiply(int64_t first, int64_t count, T* HWY_RESTRICT products) const {
    const Column* columns = columns_ + first;
    const T *values = values_ + first, *right = right_;
    int64_t i = 0;
    for (; i + kCacheLine <= count; i += kCacheLine) {
      prefetch(columns + i, 1024);
      prefetch(values + i, 1024);
      // The compiler packs these loads into vectors, which is quicker than most processors' gathers.
#pragma GCC unroll 16
      for (int64_t k = i; k < i + kCacheLine; ++k) products[k] = values[k] * right[columns[k]];
    }
    for (; i < count; ++i) products[i] = values[i] * right[columns[i]];
  }

  static HWY_INLINE V sum_of(const T* products, int64_t count) {
    V sum = load(products, count);
    if (count <= kLanes) return sum;
    int64_t i = kLanes;
    for (; i + kLanes < count; i += kLanes) sum = hn::Add(sum, hn::LoadU(kTag, products + i));
    return hn::Add(sum, load(products + i, count - i));
  }

  // Each row's sum spread over kLanes / kRows neighbouring lanes. Folding rows in pairs shares the shuffles.
  template <int64_t kRows>
  static HWY_INLINE V row_sums(const T* products, int64_t first, const int64_t* offsets) {
    if constexpr (kRows == 1) {
      return sum_of(products + (offsets[0] - first), offsets[1] - offsets[0]);
    } else {
      const V low = row_sums<kRows / 2>(products, first, offsets);
      const V high = row_sums<kRows / 2>(products, first, offsets + kRows / 2);
      return hn::Add(hn::ConcatEven(kTag, high, low), hn::ConcatOdd(kTag, high, low));
    }
  }

  void times_vector(int64_t row, int64_t end) const {
    constexpr int64_t kBlock = 4096;
    HWY_ALIGN T products[kBlock];
    while (row < end) {
      const int64_t first = offsets_[row];
      if (offsets_[row + 1] - first > kBlock) {
        V sum = hn::Zero(kTag);
        for (int64_t start = first; start < offsets_[row + 1]; start += kBlock) {
          const int64_t count = std::min(kBlock, offsets_[row + 1] - start);
          multiply(start, count, products);
          sum = hn::Add(sum, sum_of(products, count));
        }
        left_[row++] = hn::ReduceSum(kTag, sum);
        continue;
      }
      multiply(first, std::min(kBlock, offsets_[end] - first), products);
      const int64_t* after = offsets_ + row + 1;
      const int64_t last = std::upper_bound(after, after + std::min(end - row, kBlock), first + kBlock) - offsets_ - 1;
      for (; row + kLanes <= last; row += kLanes) {
        hn::StoreU(row_sums<kLanes>(products, first, offsets_ + row), kTag, left_ + row);
      }
      // The rows left over start the next block, unless they are all that it would hold.
      if (row > after - offsets_ - 1) continue;
      int64_t padded[kLanes + 1];
      for (int64_t i = 0; i <= kLanes; ++i) padded[i] = offsets_[std::min(row + i, last)];
      hn::StoreN(row_sums<kLanes>(products, first, padded), kTag, left_ + row, last - row);
      row = last;
    }
  }

  // What some entries give to one row of the result, kVectors wide or less from `start`.
  template <int kVectors, bool kIsWhole, bool kPrefetches>
  HWY_INLINE void sum_entries(int64_t entry, int64_t end, int64_t start, int64_t last_entry, T* to) const {
    constexpr int64_t kAhead = 64 / kVectors;
    const int64_t count = length_ - start;
    const auto count_of = [&](int k) { return std::max<int64_t>(count - k * kLanes, 0); };
    // A narrow row sums alternate entries apart, as each addition waits for the one before.
    constexpr int kChains = kVectors == 1 ? 2 : 1;
    V sums[kChains * kVectors];
#pragma GCC unroll 4
    for (V& sum : sums) sum = hn::Zero(kTag);
    const auto add_entry = [&](int64_t entry, V* own) HWY_ATTR {
      const T* from = right_ + columns_[entry] * length_ + start;
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k) {
        if (kPrefetches && k * kLanes % kCacheLine == 0) {
          __builtin_prefetch(right_ + columns_[std::min(entry + kAhead, last_entry)] * length_ + start + k * kLanes);
        }
        const V x = kIsWhole ? hn::LoadU(kTag, from + k * kLanes) : load(from + k * kLanes, count_of(k));
        own[k] = add_product(own[k], values_ + entry * kParts, x);
      }
    };
    for (; entry + kChains <= end; entry += kChains) {
      add_entry(entry, sums);
      if constexpr (kChains == 2) add_entry(entry + 1, sums + 1);
    }
    if constexpr (kChains == 2) {
      if (entry < end) add_entry(entry, sums);
      sums[0] = hn::Add(sums[0], sums[1]);
    }
#pragma GCC unroll 4
    for (int k = 0; k < kVectors; ++k) hn::StoreN(sums[k], kTag, to + k * kLanes, kIsWhole ? kLanes : count_of(k));
  }

  // A long row is summed by halves, which keeps its rounding small.
  template <int kVectors>
  HWY_NOINLINE void sum_halves(int64_t entry, int64_t end, int64_t start, T* to) const {
    if (end - entry <= kLongestChain) return sum_entries<kVectors, false, true>(entry, end, start, end - 1, to);
    T second[kVectors * kLanes];
    sum_halves<kVectors>(entry, std::midpoint(entry, end), start, to);
    sum_halves<kVectors>(std::midpoint(entry, end), end, start, second);
    for (int64_t i = 0; i < std::min(length_ - start, kVectors * kLanes); ++i) to[i] += second[i];
  }

  template <int kVectors, bool kIsWhole, bool kPrefetches>
  HWY_INLINE void sum_rows(int64_t row, int64_t start, int64_t last_entry, const Kernels& original) const {
    const int64_t entry = offsets_[row], end = offsets_[row + 1];
    T* to = left_ + row * length_ + start;
    if (end - entry > kLongestChain) return original.sum_halves<kVectors>(entry, end, start, to);
    sum_entries<kVectors, kIsWhole, kPrefetches>(entry, end, start, last_entry, to);
  }

  template <int kVectors, bool kPrefetches = true>
  void times_matrix(int64_t begin, int64_t end) const {
    const Kernels local = *this;  // Stores cannot alias a copy, so its members stay in registers.
    const int64_t last_entry = offsets_[end] - 1;
    for (int64_t row = begin; row < end; ++row) {
      int64_t start = 0;
      for (; start + kVectors * kLanes <= local.length_; start += kVectors * kLanes) {
        local.sum_rows<kVectors, true, kPrefetches>(row, start, last_entry, *this);
      }
      if (start < local.length_) local.sum_rows<kVectors, false, kPrefetches>(row, start, last_entry, *this);
    }
  }

  void spread(int64_t rows, int64_t begin, int64_t end) const {
    std::fill(right_ + begin * length_, right_ + end * length_, T{0});
    for (int64_t row = 0; row < rows; ++row) {
      const T* from = left_ + row * length_;
      for (int64_t entry = offsets_[row]; entry < offsets_[row + 1]; ++entry) {
        if (columns_[entry] < begin || columns_[entry] >= end) continue;
        T* to = right_ + columns_[entry] * length_;
        if (length_ == 1) {
          *to += values_[entry] * *from;
          continue;
        }
        for (int64_t i = 0; i < length_; i += kLanes) {
          const V sum = add_product(load(to + i, length_ - i), values_ + entry * kParts, load(from + i, length_ - i));
          hn::StoreN(sum, kTag, to + i, length_ - i);
        }
      }
    }
  }

  void sample(int64_t begin, int64_t end) const {
    for (int64_t row = begin; row < end; ++row) {
      const T* left = left_ + row * length_;
      for (int64_t entry = offsets_[row]; entry < offsets_[row + 1]; ++entry) {
        const T* right = right_ + columns_[entry] * length_;
        if (length_ == 1) {
          values_[entry] = *left * *right;
          continue;
        }
        V straight = hn::Zero(kTag), crossed = straight;
        for (int64_t i = 0; i < length_; i += kLanes) {
          const V x = load(left + i, length_ - i), y = load(right + i, length_ - i);
          straight = hn::MulAdd(x, y, straight);
          if constexpr (kParts == 2) crossed = hn::MulAdd(x, hn::Reverse2(kTag, y), crossed);
        }
        if constexpr (kParts == 2) {
          straight = hn::OddEven(hn::Neg(straight), straight);
          values_[2 * entry + 1] = hn::ReduceSum(kTag, crossed);
        }
        values_[entry * kParts] = hn::ReduceSum(kTag, straight);
      }
    }
  }

  const int64_t* offsets_;
  const Column* columns_;
  T *values_, *left_, *right_;
  int64_t length_;  // the numbers in a dense row
};

template <class T, int kParts, class Column>
constexpr SparseSteps kSteps = {&Kernels<T, kParts, Column>::to_left, &Kernels<T, kParts, Column>::to_right,
                                &Kernels<T, kParts, Column>::to_values};

template <class Column>
const SparseSteps* steps_with(DType dtype) {
  if (dtype == DType::int64) return &kSteps<uint64_t, 1, Column>;  // Unsigned, so that it wraps.
  if (dtype == DType::complex64) return &kSteps<float, 2, Column>;
  if (dtype == DType::complex128) return &kSteps<double, 2, Column>;
  return dtype == DType::float32 ? &kSteps<float, 1, Column> : &kSteps<double, 1, Column>;
}

}  // namespace

const SparseSteps* find_sparse_steps(DType dtype, DType columns) {
  return columns == DType::int32 ? steps_with<int32_t>(dtype) : steps_with<int64_t>(dtype);
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_sparse_steps);
const SparseSteps& sparse_steps(DType dtype, DType columns) {
  return *HWY_DYNAMIC_DISPATCH(find_sparse_steps)(dtype, columns);
}

}  // namespace suanzi::cpu
#endif
