#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

// The SIMD kernels that matrix products are built from. Each runs on one thread, on blocks that fit a cache.
namespace suanzi::cpu {

// The strides are in bytes.
struct Matrix {
  std::byte* data;
  int64_t row;
  int64_t column;

  Matrix from(int64_t i, int64_t j) const { return {data + i * row + j * column, row, column}; }
  Matrix transposed() const { return {data, column, row}; }
};

// c[m, n] = a[m, k] times b[k, n], or c plus that.
struct Product {
  Matrix a, b, c;
  int64_t m, n, k;
  bool accumulate = false;

  Product transposed() const { return {b.transposed(), a.transposed(), c.transposed(), n, m, k, accumulate}; }
  // Parts along m, n and k, each at most `most` long.
  Product rows(int64_t i, int64_t most) const { return {a.from(i, 0), b, c.from(i, 0), std::min(m - i, most), n, k}; }
  Product columns(int64_t j, int64_t most) const {
    return {a, b.from(0, j), c.from(0, j), m, std::min(n - j, most), k};
  }
  Product stretch(int64_t p, int64_t most) const {
    return {a.from(0, p), b.from(p, 0), c, m, n, std::min(k - p, most)};
  }
};

// The columns of b, cut into runs of a few vectors that start `stride` bytes apart.
struct Panels {
  int vectors;
  int64_t stride;
};

struct MatmulSteps {
  // Dot products are grouped by up to this many rows and columns, and the grouping decides the order of their sums.
  static constexpr int kDotGroup = 4;

  int element_bytes;
  int lanes;  // elements in a vector
  int most_panel_vectors;

  // With the columns in the lanes. The rows of b and c are dense, and those of b can be read to a whole vector.
  // Each element is summed in the order of k.
  void (*by_columns)(const Product& product, Panels panels);
  // With k in the lanes. The rows of a and the columns of b are dense.
  void (*by_dots)(const Product& product);
  // With separate products in the lanes: every element of the three matrices is a whole vector.
  void (*by_batch)(const Product& product);
  // Between any two layouts. With `pad`, the rows of `to` are dense, and are filled with zeros to a whole vector.
  void (*copy)(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, bool pad);
};

// For dtypes of 32 bits or more, on the best target that this processor runs.
const MatmulSteps& matmul_steps(DType dtype);

// Into the second-level cache. GCC drops calls to a function that only prefetches, unless it is inlined.
[[gnu::always_inline]] inline void prefetch_run(const std::byte* from, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += 64) __builtin_prefetch(from + at, 0, 2);
}

}  // namespace suanzi::cpu
