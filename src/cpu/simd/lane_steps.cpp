#include "cpu/simd/lane_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "ir/routine.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/lane_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Loops of up to three turns must vanish, or their arrays would live in memory.
#define SUANZI_FEW _Pragma("GCC unroll 3") for

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// clang-format off
#include "cpu/simd/lane_numbers.inc"
#include "cpu/simd/lane_schur.inc"
#include "cpu/simd/lane_eig.inc"
// clang-format on

// Brings up the row with the largest entry in column k.
template <class N>
HWY_INLINE void exchange_rows(Block<N> system, int k) {
  using V = Real<N>;
  V best = magnitude(system(k, k)), row = splat<V>(k);
  for (int i = k + 1; i < system.rows; ++i) {
    const V size = magnitude(system(i, k));
    row = choose(size > best, splat<V>(i), row);
    best = hn::Max(best, size);
  }
  for (int i = k + 1; i < system.rows; ++i) {
    const Mask<V> chosen = row == splat<V>(i);
    if (!any<V>(chosen)) continue;
    for (int j = k; j < system.columns; ++j) {
      const N upper = system(k, j), lower = system(i, j);
      system.set(k, j, choose(chosen, lower, upper));
      system.set(i, j, choose(chosen, upper, lower));
    }
  }
}

template <class N>
uint64_t solve(int n, int width, void* memory) {
  using V = Real<N>;
  const Block<N> system(memory, n, width);
  Mask<V> failed = hn::Not(is_finite(system, n));
  for (int k = 0; k < n; ++k) {
    exchange_rows(system, k);
    failed = hn::Or(failed, magnitude(system(k, k)) == zero<V>());
    for (int i = k + 1; i < n; ++i) {
      const N ratio = divide(system(i, k), system(k, k));
      // With the product rounded, a row that is a multiple of another usually cancels to an exact 0.
      for (int j = k + 1; j < width; ++j) system.set(i, j, system(i, j) - ratio * system(k, j));
    }
  }
  for (int i = n - 1; i >= 0; --i) {
    for (int j = n; j < width; ++j) {
      N rest = system(i, j);
      for (int p = n - 1; p > i; --p) rest = subtract_product(rest, system(i, p), system(p, j));
      system.set(i, j, divide(rest, system(i, i)));
    }
  }
  return hn::BitsFromMask(hn::DFromV<V>(), failed);
}

template <class T>
bool all_finite(const void* numbers, int64_t count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const T* next = static_cast<const T*>(numbers);
  auto finite = hn::SetMask(d, true);
  for (; count > lanes; count -= lanes, next += lanes) finite = hn::And(finite, hn::IsFinite(hn::LoadU(d, next)));
  return hn::AllTrue(d, hn::And(finite, hn::IsFinite(hn::LoadN(d, next, count))));
}

template <class N, class T = hn::TFromV<Real<N>>>
constexpr LaneSteps kSteps = {sizeof(Real<N>) / sizeof(T), &Eig<N>::run, &solve<N>, &all_finite<T>};

}  // namespace

const LaneSteps* find_lane_steps(DType dtype) {
  using Single = hn::Vec<hn::ScalableTag<float>>;
  using Double = hn::Vec<hn::ScalableTag<double>>;
  if (kind_of(dtype) != Kind::complex) return dtype == DType::float32 ? &kSteps<Single> : &kSteps<Double>;
  return dtype == DType::complex64 ? &kSteps<Complex<Single>> : &kSteps<Complex<Double>>;
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_lane_steps);
const LaneSteps& lane_steps(DType dtype) { return *HWY_DYNAMIC_DISPATCH(find_lane_steps)(dtype); }

}  // namespace suanzi::cpu
#endif
