#include "cases.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda::test {
namespace {

using enum DType;

void fill_with_copy(Case& one, DType dtype, const Dims& shape, const Dims& from, const Dims& to) {
  one.name += text_of(" ", dtype, shape, " from ", from, " to ", to);
  one.program.shape = shape;
  one.load(one.array(dtype, shape, from, integers(0, 120)));
  one.kernel = MapKernel{one.program, one.array(dtype, shape, to)};
}

// Stores a * b + 3, where b and the result have the dtype `other`.
void fill_with_product(Case& one, DType dtype, DType other, const Dims& shape, const Dims& a, const Dims& b) {
  one.name += text_of(" ", dtype, shape, a, " times ", other, b);
  const DType computed = compute_type(other);
  one.program.shape = shape;
  const int first = one.cast(one.load(one.array(dtype, shape, a)), computed);
  const int second = one.cast(one.load(one.array(other, shape, b)), computed);
  one.cast(one.apply(Opcode::multiply_add, {first, second, one.scalar(computed, 3)}), other);
  one.kernel = MapKernel{one.program, one.array(other, shape)};
}

TEST_F(Kernels, MapsAnyLayout) {
  for (DType dtype : {uint8, float16, float32, int64, complex64, complex128}) {
    for (int64_t count : {1, 17, 8192, 8207, 20'011}) fill_with_copy(add_case("copy"), dtype, {count}, {1}, {1});
  }
  fill_with_copy(add_case("reversed"), float32, {9001}, {-1}, {1});
  fill_with_copy(add_case("spread"), float32, {9001}, {0}, {-2});
  for (int64_t row : {3, 7, 64, 131}) {
    fill_with_copy(add_case("from gaps"), float16, {9000 / row, row}, {row + 3, 1}, {row, 1});
    fill_with_copy(add_case("into gaps"), float32, {9000 / row, row}, {row, 1}, {row + 4, 1});
    fill_with_product(add_case("by a row"), float32, float32, {9000 / row, row}, {row, 1}, {0, 1});
    fill_with_product(add_case("by a column"), int8, bfloat16, {9000 / row, row}, {row, 1}, {1, 0});
  }
  fill_with_product(add_case("widening"), boolean, complex64, {5003}, {1}, {1});
  fill_with_product(add_case("narrowing"), float64, float16, {3, 5, 701}, {-8000, 1500, 2}, {0, 701, -1});
  fill_with_product(add_case("wide indices"), float32, float32, {7, 5, 301}, {-4000, 700, 2}, {0, 301, 1});
  cases_.back().limits = kTinyLimits;

  Dims reversed;
  for (int axis = kMaxRank - 1; axis >= 0; --axis) reversed.push_back(axis);
  const Dims cube = Dims::filled(kMaxRank, 2);
  fill_with_copy(add_case("the highest rank"), uint8, cube, strides_in_order(cube, reversed), row_major_strides(cube));

  Case& in_place = add_case("in place, with positions");
  in_place.program.shape = {7001};
  const Access both = in_place.array(int64, {7001});
  in_place.apply(Opcode::subtract, {in_place.load(both), in_place.load({kPositions, int64, int64_t{1} << 40, {-3}})});
  in_place.kernel = MapKernel{in_place.program, both};
  expect_the_cpus_results();
}

TEST_F(Kernels, Transposes) {
  const auto add_transpose = [&](DType dtype, const Dims& shape, const Dims& order) {
    fill_with_copy(add_case("transpose"), dtype, shape, strides_in_order(shape, order), row_major_strides(shape));
  };
  for (DType dtype : {uint8, float16, float32, complex64, complex128}) add_transpose(dtype, {144, 80}, {1, 0});
  for (const Dims& shape : {Dims{2, 67, 131}, {3, 3, 1100}, {3, 1100, 3}, {2, 20, 300}, {500, 3, 3}}) {
    add_transpose(float32, shape, {0, 2, 1});
  }
  add_transpose(float64, {40, 3, 5, 36}, {3, 1, 2, 0});
  cases_.back().limits = kTinyLimits;
  fill_with_product(add_case("one of two"), float16, float32, {100, 72}, {1, 100}, {72, 1});
  fill_with_product(add_case("both"), float64, float64, {70, 33}, {-1, 70}, {2, -150});
  expect_the_cpus_results();
}

TEST_F(Kernels, PadsInEveryMode) {
  const auto add_pad = [&](PadMode mode, DType dtype, const Dims& shape, const Dims& before, const Dims& after) {
    Case& one = add_case("mode ", static_cast<int>(mode), " ", dtype, shape, " by ", before, after);
    Dims padded = shape;
    for (int axis = 0; axis < shape.size(); ++axis) padded[axis] += before[axis] + after[axis];
    one.kernel = PadKernel{shape,
                           padded,
                           before,
                           mode,
                           one.array(dtype, shape, integers(0, 120)),
                           one.array(dtype, padded),
                           one.parameter(dtype, 121)};
    return std::pair<Case&, PadKernel&>(one, std::get<PadKernel>(one.kernel));
  };
  for (PadMode mode : {PadMode::constant, PadMode::reflect, PadMode::symmetric, PadMode::edge, PadMode::wrap}) {
    add_pad(mode, float32, {9, 13, 30}, {0, 1, 2}, {0, 3, 1});
    add_pad(mode, float32, {4, 8, 4}, {3, 7, 3}, {3, 7, 3});
    add_pad(mode, float32, {4, 8, 4}, {4, 8, 4}, {4, 8, 5});
    add_pad(mode, float32, {1, 2, 3}, {5, 9, 20}, {4, 11, 14});
  }
  for (DType dtype : {uint8, float16, complex128})
    add_pad(PadMode::reflect, dtype, {50, 4, 4, 4}, {0, 1, 1, 1}, {0, 1, 1, 1});
  add_pad(PadMode::wrap, uint8, {9001}, {20'000}, {3}).first.limits = kTinyLimits;

  auto [one, strided] = add_pad(PadMode::constant, complex64, {30, 41}, {2, 0}, {1, 9});
  strided.in = one.array(complex64, {30, 41}, {-2, 70});
  strided.out = one.array(complex64, {33, 50}, {1, 35});
  strided.fill = one.array(complex64, {});
  expect_the_cpus_results();
}

TEST_F(Kernels, UnpadsInEveryMode) {
  const auto add_unpad = [&](PadMode mode, DType dtype, const Dims& shape, const Dims& before, const Dims& after) {
    Case& one = add_case("mode ", static_cast<int>(mode), " ", dtype, shape, " by ", before, after);
    Dims padded = shape;
    for (int axis = 0; axis < shape.size(); ++axis) padded[axis] += before[axis] + after[axis];
    one.kernel = UnpadKernel{padded, shape, before, mode, one.array(dtype, padded), one.array(dtype, shape)};
    one.zeros_are_equal = true;
    return std::pair<Case&, UnpadKernel&>(one, std::get<UnpadKernel>(one.kernel));
  };
  for (PadMode mode : {PadMode::reflect, PadMode::symmetric, PadMode::edge, PadMode::wrap}) {
    add_unpad(mode, float32, {9, 13, 30}, {0, 1, 2}, {0, 3, 1});
    add_unpad(mode, float32, {4, 8, 4}, {0, 7, 3}, {0, 0, 3});
    for (int64_t length : {1, 2, 3}) add_unpad(mode, float32, {length, 5}, {5, 20}, {4, 14});
  }
  add_unpad(PadMode::wrap, float64, {901}, {2000}, {3}).first.limits = kTinyLimits;
  auto [one, strided] = add_unpad(PadMode::reflect, complex64, {30, 41}, {2, 0}, {1, 0});
  strided.in = one.array(complex64, {33, 41}, {-2, 70});
  strided.out = one.array(complex64, {30, 41}, {43, 1});
  expect_the_cpus_results();
}

}  // namespace
}  // namespace suanzi::cuda::test
