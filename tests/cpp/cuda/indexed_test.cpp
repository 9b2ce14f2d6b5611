#include <cstring>
#include <utility>

#include "cases.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda::test {
namespace {

using enum DType;
using Action = IndexedKernel::Action;

// Sums of these are inexact, so they show the order of adding.
Values fractions() {
  return [whole = integers(1, 1000)](int64_t i) { return 1000 / whole(i); };
}

// Selects `count` times among the middle axis of a table [outer, length, inner]. Axes of length 1 are left out.
void fill_with_selection(Case& one, Action action, DType dtype, const Dims& table_shape, int64_t count) {
  one.name += text_of("action ", static_cast<int>(action), " ", dtype, table_shape, " with ", count);
  const int64_t length = table_shape[1];
  Dims shape = {table_shape[0], count, table_shape[2]};
  Access table = one.array(dtype, table_shape, fractions()), values = one.array(dtype, shape, fractions());
  Access indices = one.array(int64, shape, {0, 1, 0}, integers(-length, length - 1));
  const int64_t stride = std::exchange(table.strides[1], 0);
  for (int axis : {2, 0}) {
    if (shape[axis] > 1) continue;
    for (Dims* dims : {&shape, &table.strides, &values.strides, &indices.strides}) dims->erase(axis);
  }
  one.kernel = IndexedKernel{action, shape, table, values, {{indices, length, stride}}};
}

TEST_F(Kernels, GathersAndScattersInOrder) {
  for (Action action : {Action::gather, Action::assign, Action::add}) {
    for (int64_t count : {1, 256, 257, 2900}) fill_with_selection(add_case(), action, float32, {1, 50, 1}, count);
    fill_with_selection(add_case(), action, float32, {1, 5000, 1}, 1500);
    for (int64_t inner : {7, 24}) fill_with_selection(add_case(), action, float32, {2, 40, inner}, 300);

    Case& one = add_case("two selectors, action ", static_cast<int>(action));
    const Dims shape = {30, 20, 3};
    Access table = one.array(complex64, {9, 11, 3}, {-1, 30, 10}, fractions());
    table.strides = {0, 0, 10};
    one.kernel = IndexedKernel{action,
                               shape,
                               table,
                               one.array(complex64, shape, {1, 30, -600}, fractions()),
                               {{one.array(int64, shape, {-1, 0, 0}, integers(-9, 8)), 9, -1},
                                {one.array(int64, shape, {0, 2, 0}, integers(-11, 10)), 11, 30}}};
    one.limits = kTinyLimits;
  }
  fill_with_selection(add_case(), Action::gather, uint8, {1, 40, 48}, 300);
  fill_with_selection(add_case(), Action::add, int8, {1, 50, 1}, 900);
  expect_the_cpus_results();
}

TEST_F(Kernels, RefusesAnIndexOutOfRangeBeforeWriting) {
  for (Action action : {Action::gather, Action::assign, Action::add}) {
    Case& one = add_case();
    fill_with_selection(one, action, float32, {1, 50, 1}, 2900);
    const auto executable = compile(one);
    for (int64_t index : {int64_t{50}, int64_t{-51}, int64_t{1} << 32, INT64_MIN}) {
      std::memcpy(&one.buffers.back()[2000 * sizeof(index)], &index, sizeof(index));
      std::string refusal;
      EXPECT_TRUE(run(*executable, one, Placement::at_start, &refusal) == one.buffers);
      EXPECT_NE(refusal.find(text_of(index)), std::string::npos) << refusal;
    }
  }
}

}  // namespace
}  // namespace suanzi::cuda::test
