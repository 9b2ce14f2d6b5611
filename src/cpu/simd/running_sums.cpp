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

// kLanes columns of T.
template <class T, size_t kLanes>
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

  // Covers the columns from `first` on, in ever narrower vectors.
  static void sum(std::byte* out, int64_t out_pitch, const std::byte* in, int64_t in_pitch, int64_t rows, int64_t first,
                  int64_t columns, RunningTotals& carried, bool continues) {
    for (; first + int64_t{kLanes} <= columns; first += kLanes) {
      Total *totals = reinterpret_cast<Total*>(carried.totals) + first,
            *errors = reinterpret_cast<Total*>(carried.errors) + first;
      const auto nothing = hn::Set(Wide(), static_cast<Total>(-Total{0}));
      Columns sums{continues ? hn::LoadU(Wide(), totals) : nothing, continues ? hn::LoadU(Wide(), errors) : nothing};
#pragma GCC unroll 4
      for (int64_t row = 0; row < rows; ++row) {
        const T* terms = reinterpret_cast<const T*>(in + row * in_pitch) + first;
        hn::StoreU(sums.add(hn::LoadU(Narrow(), terms)), Narrow(), reinterpret_cast<T*>(out + row * out_pitch) + first);
      }
      hn::StoreU(sums.total, Wide(), totals);
      hn::StoreU(sums.error, Wide(), errors);
    }
    if constexpr (kLanes > 1) {
      if (first == columns) return;
      Columns<T, kLanes / 2>::sum(out, out_pitch, in, in_pitch, rows, first, columns, carried, continues);
    }
  }
};

template <class T>
void running_sums(std::byte* out, int64_t out_pitch, const std::byte* in, int64_t in_pitch, int64_t rows,
                  int64_t columns, RunningTotals& carried, bool continues) {
  Columns<T, HWY_MAX_BYTES / (hwy::IsFloat<T>() ? 8 : sizeof(T))>::sum(out, out_pitch, in, in_pitch, rows, 0, columns,
                                                                       carried, continues);
}

RunningSums target_running_sums(DType dtype) {
  if (dtype == DType::float32) return running_sums<float>;
  if (dtype == DType::float64) return running_sums<double>;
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
