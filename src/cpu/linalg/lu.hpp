#pragma once

#include <algorithm>
#include <type_traits>

#include "core/layout.hpp"
#include "cpu/simd/triangle_steps.hpp"
#include "cpu/thread_pool.hpp"
#include "lapack/lapack.hpp"

namespace suanzi::cpu::linalg {

// LU with partial pivoting, in LAPACK's form. Large matrices go in panels, so that the engine's threads share the work.
// The cuts depend on the order alone.
template <class T>
class Lu {
 public:
  using Columns = lapack::Columns<T>;

  Lu(int n, Columns a, int* pivots) : n_(n), a_(a), pivots_(pivots) {}

  // In place. Returns false for a pivot of 0.
  bool factor() const {
    if (n_ <= kMostWhole) return Lapack::getrf(n_, n_, a_, pivots_);
    const int width = std::clamp(n_ / 16 / 16 * 16, 32, 256);
    bool regular = factor_panel(0, width);
    for (int first = 0; first + width < n_ && regular; first += width) {
      allow_interrupt();
      // The first task goes on to factor the next panel, while the others update the columns beyond it.
      const int next = first + width, beyond = std::min(next + width, n_), tile = std::max(width, kLeastTile);
      parallel_for(1 + ceil_divide(n_ - beyond, tile), [&](int64_t task) {
        const int start = task == 0 ? next : beyond + static_cast<int>(task - 1) * tile;
        const int count = task == 0 ? beyond - next : std::min(tile, n_ - start);
        update(first, width, a_.from(0, start), count);
        if (task == 0) regular = factor_panel(next, count);
      });
    }
    if (!regular) return false;
    parallel_for((n_ - 1) / width, [&](int64_t panel) {
      Lapack::laswp(width, a_.from(0, panel * width), pivots_, static_cast<int>(panel + 1) * width, n_);
    });
    return true;
  }

  // Overwrites b with the solution.
  void solve(Columns b, int columns) const {
    if (columns == 1) return Lapack::getrs(n_, 1, a_, pivots_, b);
    Lapack::laswp(columns, b, pivots_, 0, n_);
    divide(true, n_, a_, b, columns);
    divide(false, n_, a_, b, columns);
  }

  // Whether `solve_transposed` is there, and quicker. It packs nothing, so the factors have to stay in the caches.
  static bool prefers_transposed(int n, int64_t columns) {
    return std::is_floating_point_v<T> && columns > 1 && sizeof(T) * n * n <= kMostUnpackedBytes;
  }

  // The same for the transpose of b, whose lead is whole cache lines.
  void solve_transposed(Columns b, int columns) const {
    if constexpr (std::is_floating_point_v<T>) substitute_step<T>()(n_, columns, a_, pivots_, b);
  }

 private:
  using Lapack = lapack::Routines<T>;

  static constexpr int kMostWhole = 160, kLeastTile = 64, kMostTriangle = 24;
  static constexpr size_t kMostUnpackedBytes = 3 << 20;

  // By a triangle of a, in halves: OpenBLAS multiplies several times as fast as it divides.
  static void divide(bool lower, int n, Columns a, Columns b, int columns) {
    if (n <= kMostTriangle) return Lapack::trsm(lower, n, columns, a, b);
    const int top = static_cast<int>(round_up(n / 2, 8)), bottom = n - top;
    if (lower) {
      divide(lower, top, a, b, columns);
      Lapack::subtract_product(bottom, columns, top, a.from(top, 0), b, b.from(top, 0));
      divide(lower, bottom, a.from(top, top), b.from(top, 0), columns);
    } else {
      divide(lower, bottom, a.from(top, top), b.from(top, 0), columns);
      Lapack::subtract_product(top, columns, bottom, a.from(0, top), b.from(top, 0), b);
      divide(lower, top, a, b, columns);
    }
  }

  bool factor_panel(int first, int width) const {
    const bool regular = Lapack::getrf(n_ - first, width, a_.from(first, first), pivots_ + first);
    for (int k = first; k < first + width; ++k) pivots_[k] += first;
    return regular;
  }

  // Applies a factored panel to some columns on its right.
  void update(int first, int width, Columns columns, int count) const {
    const int next = first + width;
    Lapack::laswp(count, columns, pivots_, first, next);
    divide(true, width, a_.from(first, first), columns.from(first, 0), count);
    Lapack::subtract_product(n_ - next, count, width, a_.from(next, first), columns.from(first, 0),
                             columns.from(next, 0));
  }

  int n_;
  Columns a_;
  int* pivots_;
};

}  // namespace suanzi::cpu::linalg
