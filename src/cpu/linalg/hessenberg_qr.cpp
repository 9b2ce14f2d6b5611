#include "cpu/linalg/hessenberg_qr.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cpu/linalg/sweeps.hpp"

namespace suanzi::cpu::linalg {
namespace {

using std::abs;

template <class T>
class Iteration {
 public:
  explicit Iteration(const lapack::Hessenberg<T>& problem)
      : h_(problem.h),
        first_(problem.first),
        last_(problem.end - 1),
        tiny_(std::numeric_limits<T>::min() * (static_cast<T>(problem.end - problem.first) / kEpsilon)),
        most_sweeps_(30 * std::max(10, problem.end - problem.first)),
        sweeps_(problem) {}

  int run() {
    // LAPACK may have left something where the bulge will pass.
    for (int j = first_; j + 2 <= last_; ++j) std::fill_n(&h_(j + 2, j), std::min(2, last_ - j - 1), T(0));
    sweeps_.run([this] { return step(); });
    return last_ + 1;
  }

 private:
  static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  // Sweeps without a new eigenvalue, before the shifts are disturbed.
  static constexpr int kPatience = 10;

  bool step() {
    if (last_ < first_ || fruitless_ > most_sweeps_) return false;
    int low = last_;
    while (low > first_ && !is_negligible(low)) --low;
    if (low > first_) h_(low, low - 1) = 0;
    if (last_ - low < 2) {
      last_ = low - 1;
      fruitless_ = 0;
    } else {
      ++fruitless_;
      sweeps_.sweep(low, last_, bulge_for(low, shift_for(low)).data());
    }
    return true;
  }

  // Whether clearing the entry to the left of (k, k) moves no eigenvalue, by the test of Ahues and Tisseur.
  bool is_negligible(int k) const {
    const T below = abs(h_(k, k - 1));
    if (below <= tiny_) return true;
    T around = abs(h_(k - 1, k - 1)) + abs(h_(k, k));
    if (around == 0) around = (k - 2 >= first_ ? abs(h_(k - 1, k - 2)) : 0) + (k < last_ ? abs(h_(k + 1, k)) : 0);
    if (!(below <= kEpsilon * around)) return false;
    const auto [small_off, large_off] = std::minmax({below, abs(h_(k - 1, k))});
    const auto [small_on, large_on] = std::minmax({abs(h_(k, k)), abs(h_(k - 1, k - 1) - h_(k, k))});
    const T scale = large_on + large_off;
    return small_off * (large_off / scale) <= std::max(tiny_, kEpsilon * (small_on * (large_on / scale)));
  }

  // It and its conjugate are the two shifts.
  std::complex<T> shift_for(int low) const {
    if (fruitless_ % kPatience == 0) {
      // Shifts that have no relation to the matrix break a symmetry that the usual ones keep.
      const bool at_top = fruitless_ / kPatience % 2 == 1;
      const int k = at_top ? low : last_ - 2, corner = at_top ? low : last_;
      const T size = abs(h_(k + 1, k)) + abs(h_(k + 2, k + 1));
      return {h_(corner, corner) + T(0.75) * size, std::sqrt(T(0.4375)) * size};
    }
    // The eigenvalue of the last corner [[a, b], [c, d]] that is nearer to d.
    const lapack::Columns<T> corner = h_.from(last_ - 1, last_ - 1);
    const T scale = abs(corner(0, 0)) + abs(corner(0, 1)) + abs(corner(1, 0)) + abs(corner(1, 1)), d = corner(1, 1);
    const T half = (corner(0, 0) - d) / scale / 2, bc = corner(0, 1) / scale * (corner(1, 0) / scale);
    const T square = half * half + bc, root = std::sqrt(abs(square));
    if (square <= 0) return {d + half * scale, root * scale};
    return d - bc / (half + std::copysign(root, half)) * scale;
  }

  // A multiple of the first column of (h - shift) (h - conj(shift)), in which nothing overflows.
  std::array<T, 3> bulge_for(int low, std::complex<T> shift) const {
    const lapack::Columns<T> h = h_.from(low, low);
    const T gap = h(0, 0) - shift.real(), scale = abs(gap) + shift.imag() + abs(h(1, 0)), below = h(1, 0) / scale;
    return {below * h(0, 1) + gap * (gap / scale) + shift.imag() * (shift.imag() / scale),
            below * (gap + (h(1, 1) - shift.real())), below * h(2, 1)};
  }

  const lapack::Columns<T> h_;
  const int first_;
  int last_;
  const T tiny_;
  const int most_sweeps_;
  int fruitless_ = 0;
  Sweeps<T> sweeps_;
};

}  // namespace

template <class T>
int iterate_qr(const lapack::Hessenberg<T>& problem) {
  return Iteration<T>(problem).run();
}

template int iterate_qr(const lapack::Hessenberg<float>&);
template int iterate_qr(const lapack::Hessenberg<double>&);

}  // namespace suanzi::cpu::linalg
