#include "cpu/simd/triangle_steps.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "cpu/simd/unrolled.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/triangle_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using lapack::Columns;

// A block of the solution fits 16 registers, with its operands.
constexpr int kBlockRows = 4, kBlockVectors = 3;

// Solves for the rows from i, given those before. `a` and `x` point at the first row to be solved: the top one for the
// lower triangle, whose diagonal is ones, and with kStep = -1 the bottom one for the upper triangle.
template <int kStep, int kRows, int kVectors, class T>
HWY_INLINE void solve_block(Columns<T> a, Columns<T> x, int64_t i) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());
  hn::Vec<decltype(d)> rest[kRows][kVectors];
  SUANZI_UNROLLED(int r = 0; r < kRows; ++r) {
    SUANZI_UNROLLED(int v = 0; v < kVectors; ++v) rest[r][v] = hn::LoadU(d, &x(v * kLanes, kStep * (i + r)));
  }
  for (int64_t k = 0; k < i; ++k) {
    hn::Vec<decltype(d)> known[kVectors];
    SUANZI_UNROLLED(int v = 0; v < kVectors; ++v) known[v] = hn::LoadU(d, &x(v * kLanes, kStep * k));
    SUANZI_UNROLLED(int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(d, a(kStep * (i + r), kStep * k));
      SUANZI_UNROLLED(int v = 0; v < kVectors; ++v) rest[r][v] = hn::NegMulAdd(factor, known[v], rest[r][v]);
    }
  }
  const Columns<T> corner = a.from(kStep * i, kStep * i);
  SUANZI_UNROLLED(int64_t r = 0; r < kRows; ++r) {
    SUANZI_UNROLLED(int v = 0; v < kVectors; ++v) {
      SUANZI_UNROLLED(int64_t k = 0; k < r; ++k) {
        rest[r][v] = hn::NegMulAdd(hn::Set(d, corner(kStep * r, kStep * k)), rest[k][v], rest[r][v]);
      }
      if constexpr (kStep < 0) rest[r][v] = rest[r][v] / hn::Set(d, corner(-r, -r));
      hn::StoreU(rest[r][v], d, &x(v * kLanes, kStep * (i + r)));
    }
  }
}

template <int kStep, int kVectors, class T>
HWY_NOINLINE void solve_triangle(int n, Columns<T> a, Columns<T> x) {
  int i = 0;
  for (; i < n % kBlockRows; ++i) solve_block<kStep, 1, kVectors>(a, x, i);
  for (; i < n; i += kBlockRows) solve_block<kStep, kBlockRows, kVectors>(a, x, i);
}

template <int kVectors, class T>
void solve_panels(int n, int vectors, Columns<T> lu, const int* pivots, Columns<T> x) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());
  for (; vectors >= kVectors; vectors -= kVectors, x = x.from(kVectors * kLanes, 0)) {
    for (int i = 0; i < n; ++i) {
      SUANZI_UNROLLED(int v = 0; v < kVectors; ++v) {
        T *const own = &x(v * kLanes, i), *const other = &x(v * kLanes, pivots[i] - 1);
        const auto held = hn::LoadU(d, own);
        hn::StoreU(hn::LoadU(d, other), d, own);
        hn::StoreU(held, d, other);
      }
    }
    solve_triangle<1, kVectors>(n, lu, x);
    solve_triangle<-1, kVectors>(n, lu.from(n - 1, n - 1), x.from(0, n - 1));
  }
  if constexpr (kVectors > 1) solve_panels<kVectors - 1>(n, vectors, lu, pivots, x);
}

template <class T>
void substitute(int n, int columns, Columns<T> lu, const int* pivots, Columns<T> x) {
  constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<T>());
  const int vectors = (columns + kLanes - 1) / kLanes;
  // Whatever was in the spare lanes might be subnormal, and so slow.
  for (int i = 0; i < n; ++i) std::fill_n(&x(columns, i), vectors * kLanes - columns, T(0));
  solve_panels<kBlockVectors>(n, vectors, lu, pivots, x);
}

}  // namespace

std::tuple<Substitute<float>, Substitute<double>> find_substitute() {
  return {&substitute<float>, &substitute<double>};
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_substitute);
template <class T>
Substitute<T> substitute_step() {
  return std::get<Substitute<T>>(HWY_DYNAMIC_DISPATCH(find_substitute)());
}
template Substitute<float> substitute_step();
template Substitute<double> substitute_step();

}  // namespace suanzi::cpu
#endif
