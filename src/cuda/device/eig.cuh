// Puts cuSOLVER's eigenvalues in order, and scales their vectors as ir/routine.hpp asks. A block takes one pair.
#pragma once

#include "cuda/device/team.cuh"

namespace suanzi::cuda::device {

template <class T, class Index>
__forceinline__ Complex<T> vector_entry(const Complex<T>* column, Index /*n*/, Index row, T /*imaginary*/) {
  return column[row];
}

// Of a real matrix's conjugate values, the first has the real parts of its vector and the second the imaginary parts.
template <class T, class Index>
__forceinline__ Complex<T> vector_entry(const T* column, Index n, Index row, T imaginary) {
  if (imaginary > 0) return {column[row], column[row + n]};
  if (imaginary < 0) return {column[row - n], -column[row]};
  return {column[row], 0};
}

// `pairs` is [batch..., 1, n]. The vectors are the columns of column-major matrices.
template <bool kVectors, class Index, int kRank, class T, class Stored, class Out>
__forceinline__ void arrange_eigenpair(Index pair, const Shape<Index, kRank>& pairs, const Complex<T>* values,
                                       const Stored* vectors, T anchor_share, const Out& out) {
  const Index n = pairs.lengths[kRank - 1].value, thread = threadIdx.x;
  const auto over_rows = [&](auto start, const auto& combine, const auto& term) SUANZI_INLINED {
    for (Index row = thread; row < n; row += kThreads) start = combine(start, term(row));
#pragma unroll 1
    for (int distance = 1; distance < kThreads; distance *= 2) start = combine(start, exchange(start, distance));
    return start;
  };
  const auto add = [](auto a, auto b) SUANZI_INLINED { return a + b; };

  auto place = pairs.point(pair);
  const Index own = place.back();
  const Complex<T> value = values[pair];
  // A value that overflowed to NaN goes last, so that each pair still has a place of its own.
  const auto key = [](T x) SUANZI_INLINED { return formula::is_nan(x) ? formula::infinity<T>() : x; };
  place.back() = over_rows(Index(0), add, [&](Index i) SUANZI_INLINED -> Index {
    const Complex<T> other = values[pair - own + i];
    if (key(other.re) != key(value.re)) return key(other.re) < key(value.re);
    return key(other.im) != key(value.im) ? key(other.im) < key(value.im) : i < own;
  });
  Complex<T>* result = out.base + place.dot(out.strides);
  if (thread == 0) *result = value;

  if constexpr (kVectors) {
    const auto entry = [&](Index row) SUANZI_INLINED { return vector_entry(vectors + pair * n, n, row, value.im); };
    const auto square = [&](Index row) SUANZI_INLINED {
      const Complex<T> z = entry(row);
      return z.re * z.re + z.im * z.im;
    };
    const T norm = formula::square_root(over_rows(T(0), add, square));
    const T largest = over_rows(T(0), [](T a, T b) SUANZI_INLINED { return at_least(a, b); }, square);
    const Index anchor = over_rows(
        Index(n - 1), [](Index a, Index b) SUANZI_INLINED { return at_most(a, b); },
        [&](Index row) SUANZI_INLINED { return square(row) >= anchor_share * largest ? row : n; });
    const T size = formula::square_root(square(anchor)) * norm;
    const Complex<T> factor = {entry(anchor).re / size, -entry(anchor).im / size};
    for (Index row = thread; row < n; row += kThreads) {
      const Complex<T> z = formula::multiply(entry(row), factor);
      result[(1 + row) * out.strides.at[kRank - 2]] = {z.re, row == anchor ? T(0) : z.im};
    }
  }
}

}  // namespace suanzi::cuda::device
