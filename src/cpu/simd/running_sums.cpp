#include "cpu/simd/running_sums.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/running_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// More columns that lie apart would be more streams than the L1 cache has ways for.
constexpr int64_t kMostApart = 4;

// Elements of kParts numbers each, `pitch` bytes apart.
template <size_t kParts, class D>
HWY_INLINE hn::Vec<D> load_apart(D d, const std::byte* from, int64_t pitch) {
  constexpr int64_t kHalf = hn::MaxLanes(D()) / kParts / 2;
  if constexpr (kHalf == 0) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_apart<kParts>(half, from + kHalf * pitch, pitch), load_apart<kParts>(half, from, pitch));
  }
}

template <size_t kParts, class D>
HWY_INLINE void store_apart(hn::Vec<D> numbers, D d, std::byte* to, int64_t pitch) {
  constexpr int64_t kHalf = hn::MaxLanes(D()) / kParts / 2;
  if constexpr (kHalf == 0) {
    hn::StoreU(numbers, d, reinterpret_cast<hn::TFromD<D>*>(to));
  } else {
    const hn::Half<D> half;
    store_apart<kParts>(hn::LowerHalf(half, numbers), half, to, pitch);
    store_apart<kParts>(hn::UpperHalf(half, numbers), half, to + kHalf * pitch, pitch);
  }
}

// As many columns as fill kLanes lanes of T. A complex number's parts are summed apart.
template <class T, size_t kParts, size_t kLanes>
struct Columns {
  using Total = hwy::If<hwy::IsFloat<T>(), double, T>;
  using Wide = hn::FixedTag<Total, kLanes>;
  using Narrow = hn::FixedTag<T, kLanes>;

  hn::Vec<Wide> total, error;

  HWY_INLINE hn::Vec<Narrow> add(hn::Vec<Narrow> term) {
    if constexpr (hwy::IsSame<T, float>()) {
      total = hn::Add(total, hn::PromoteTo(Wide(), term));
      return hn::DemoteTo(Narrow(), total);
    } else if constexpr (hwy::IsSame<T, double>()) {
      const auto before = total;
      total = hn::Add(total, term);
      const auto taken = hn::Sub(total, before);
      error = hn::Sub(error, hn::Add(hn::Sub(hn::Sub(total, taken), before), hn::Sub(taken, term)));
      // The error is NaN from the first total that is not finite.
      return hn::IfThenElse(hn::IsNaN(error), total, hn::Add(total, error));
    } else {
      return total = hn::Add(total, term);
    }
  }

  template <bool kDense>
  HWY_INLINE void walk(std::byte* out, Pitch out_pitch, const std::byte* in, Pitch in_pitch, int64_t rows) {
    constexpr size_t kRun = kDense ? kLanes : kParts;
#pragma GCC unroll 2
    for (; rows != 0; --rows, in += in_pitch.row, out += out_pitch.row) {
      store_apart<kRun>(add(load_apart<kRun>(Narrow(), in, in_pitch.column)), Narrow(), out, out_pitch.column);
    }
  }

  // Covers the columns from `first` on, in ever narrower vectors.
  static void sum(std::byte* out, Pitch out_pitch, const std::byte* in, Pitch in_pitch, int64_t rows, int64_t first,
                  int64_t columns, RunningTotals& carried, bool continues) {
    constexpr int64_t kColumns = kLanes / kParts, kSize = kParts * sizeof(T);
    const bool is_dense = kColumns == 1 || (in_pitch.column == kSize && out_pitch.column == kSize);
    for (; first + kColumns <= columns && (is_dense || kColumns <= kMostApart); first += kColumns) {
      Total *totals = reinterpret_cast<Total*>(carried.totals) + first * kParts,
            *errors = reinterpret_cast<Total*>(carried.errors) + first * kParts;
      const auto nothing = hn::Set(Wide(), static_cast<Total>(-Total{0}));
      Columns sums{continues ? hn::LoadU(Wide(), totals) : nothing, continues ? hn::LoadU(Wide(), errors) : nothing};
      std::byte* to = out + first * out_pitch.column;
      const std::byte* from = in + first * in_pitch.column;
      if (is_dense) {
        sums.template walk<true>(to, out_pitch, from, in_pitch, rows);
      } else if constexpr (kColumns <= kMostApart) {
        sums.template walk<false>(to, out_pitch, from, in_pitch, rows);
      }
      hn::StoreU(sums.total, Wide(), totals);
      hn::StoreU(sums.error, Wide(), errors);
    }
    if constexpr (kColumns > 1) {
      if (first == columns) return;
      Columns<T, kParts, kLanes / 2>::sum(out, out_pitch, in, in_pitch, rows, first, columns, carried, continues);
    }
  }
};

template <class T, size_t kParts = 1>
void running_sums(std::byte* out, Pitch out_pitch, const std::byte* in, Pitch in_pitch, int64_t rows, int64_t columns,
                  RunningTotals& carried, bool continues) {
  constexpr size_t kLanes = HWY_MAX_BYTES / (hwy::IsFloat<T>() ? 8 : sizeof(T));
  Columns<T, kParts, kLanes>::sum(out, out_pitch, in, in_pitch, rows, 0, columns, carried, continues);
}

RunningSums target_running_sums(DType dtype) {
  if (dtype == DType::float32) return running_sums<float>;
  if (dtype == DType::float64) return running_sums<double>;
  if (dtype == DType::complex64) return running_sums<float, 2>;
  if (dtype == DType::complex128) return running_sums<double, 2>;
  if (size_of(dtype) <= 2) return size_of(dtype) == 1 ? running_sums<uint8_t> : running_sums<uint16_t>;
  return size_of(dtype) == 4 ? running_sums<uint32_t> : running_sums<uint64_t>;
}

}  // namespace
}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(target_running_sums);
RunningSums find_running_sums(DType dtype) { return HWY_DYNAMIC_DISPATCH(target_running_sums)(dtype); }

}  // namespace suanzi::cpu
#endif
