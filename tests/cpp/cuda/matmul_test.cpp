#include "cases.hpp"

namespace suanzi::cuda::test {
namespace {

using enum DType;

TEST_F(Kernels, MultipliesMatricesWithAnyStrides) {
  const Dims by_rows = {0, 1, 2, 3}, by_columns = {0, 1, 3, 2}, batch_last = {2, 3, 0, 1}, shared = {2, 3};
  const auto add_product = [&](DType dtype, const Dims& sizes, const Dims& a, const Dims& b, const Dims& out,
                               int64_t gap) {
    Case& one = add_case(dtype, sizes, " in orders ", a, b, out, " with gap ", gap);
    const auto matrix = [&](int64_t rows, int64_t columns, const Dims& order, int64_t largest) {
      const Dims shape = {2, 3, rows, columns};
      return one.array(dtype, shape, strides_in_order(shape, order, gap), integers(-largest, largest));
    };
    const int64_t m = sizes[0], n = sizes[1], k = sizes[2];
    // TF32 would drop the low bits of a's elements, while float32 keeps every sum exact.
    one.kernel = MatmulKernel{{2, 3}, m, n, k, matrix(m, k, a, 8191), matrix(k, n, b, 9), matrix(m, n, out, 9)};
    one.zeros_are_equal = true;
  };
  for (const Dims& sizes : {Dims{5, 7, 3}, {1, 6, 4}, {6, 1, 4}, {4, 6, 1}, {1, 1, 1}}) {
    for (const Dims& a : {by_rows, by_columns}) {
      for (const Dims& b : {by_rows, by_columns, shared}) {
        for (const Dims& out : {by_rows, by_columns}) add_product(float32, sizes, a, b, out, sizes[0] % 2);
      }
    }
  }
  add_product(float32, {5, 7, 3}, batch_last, {1, 2, 3}, batch_last, 0);
  for (DType dtype : {float32, float64, complex64, complex128})
    add_product(dtype, {64, 64, 32}, by_rows, by_rows, by_rows, 0);
  expect_the_cpus_results();
}

}  // namespace
}  // namespace suanzi::cuda::test
