#include <cmath>
#include <cstring>

#include "cases.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda::test {
namespace {

using enum DType;

// Reduces the last value of the case's program.
void finish_reduction(Case& one, Opcode combine, const Dims& shape, uint32_t axes) {
  Dims kept = shape;
  for (int axis = 0; axis < shape.size(); ++axis) kept[axis] = has_axis(axes, axis) ? 1 : shape[axis];
  Access out = one.array(one.result_dtype(), kept);
  for (int axis = 0; axis < shape.size(); ++axis) out.strides[axis] *= has_axis(axes, axis) ? 0 : 1;
  one.name += text_of(" ", traits_of(combine).name, " ", one.program.loads[0].dtype, shape, " along ", axes);
  one.program.shape = shape;
  one.kernel = ReduceKernel{one.program, out, axes, combine};
}

void fill_with_reduction(Case& one, Opcode combine, DType dtype, const Dims& shape, uint32_t axes,
                         const Values& values = integers(-9, 9)) {
  one.cast(one.load(one.array(dtype, shape, values)), compute_type(dtype));
  finish_reduction(one, combine, shape, axes);
}

TEST_F(Kernels, SumsAlongAnyAxes) {
  for (int64_t count : {1, 3, 255, 4096, 70'001}) fill_with_reduction(add_case(), Opcode::add, float32, {count}, 1);
  for (const Dims& shape : {Dims{700, 3}, {3, 700}, {2, 2}, {67, 130}, {2, 30'000}, {9000, 5}, {600, 132}}) {
    for (uint32_t axes : {1, 2}) fill_with_reduction(add_case(), Opcode::add, float32, shape, axes);
  }
  for (uint32_t axes : {2, 5}) fill_with_reduction(add_case(), Opcode::add, float16, {5, 300, 37}, axes);
  fill_with_reduction(add_case("nothing"), Opcode::add, float64, {300}, 0);
  for (uint32_t axes : {5, 10}) {
    Case& one = add_case("strided dot products");
    const Dims shape = {20, 3, 40, 45};
    one.apply(Opcode::multiply, {one.load(one.array(float64, shape, {-13'000, 4000, 100, 2})),
                                 one.load(one.array(float64, shape, {0, 1, 3, 0}))});
    finish_reduction(one, Opcode::add, shape, axes);
    one.limits = kTinyLimits;
  }
  expect_the_cpus_results();
}

TEST_F(Kernels, CombinesEveryKindOfNumber) {
  const Values signs = [bits = integers(0, 1)](int64_t i) { return 2 * bits(i) - 1; };
  const Values rare_nans = [rest = integers(-99, -9)](int64_t i) { return i % 997 == 0 ? std::nan("") : rest(i); };
  for (uint32_t axes : {1, 2}) {
    const Dims shape = {70, 301};
    fill_with_reduction(add_case(), Opcode::add, complex128, shape, axes);
    fill_with_reduction(add_case(), Opcode::maximum, float32, shape, axes, rare_nans);
    fill_with_reduction(add_case(), Opcode::maximum, boolean, shape, axes, [](int64_t i) { return i % 997 == 0; });
  }
  const Dims shape = {50, 19};
  fill_with_reduction(add_case(), Opcode::multiply, int64, shape, 2, integers(1, 99));
  fill_with_reduction(add_case(), Opcode::multiply, complex64, shape, 2, signs);
  cases_.back().zeros_are_equal = true;
  fill_with_reduction(add_case(), Opcode::maximum, int8, shape, 2, integers(-128, -100));
  fill_with_reduction(add_case(), Opcode::minimum, int32, shape, 2, integers(2e9, 2.1e9));
  fill_with_reduction(add_case(), Opcode::minimum, uint16, shape, 2, integers(60'000, 65'535));
  fill_with_reduction(add_case(), Opcode::minimum, float64, shape, 2, integers(5, 99));
  fill_with_reduction(add_case(), Opcode::minimum, boolean, shape, 2, integers(0, 30));
  expect_the_cpus_results();
}

void fill_with_scan(Case& one, DType dtype, const Dims& shape, int axis, const Dims& strides) {
  one.name += text_of("scan ", dtype, shape, strides, " along ", axis);
  one.kernel = ScanKernel{shape, axis, one.array(dtype, shape, strides), one.array(dtype, shape)};
}

TEST_F(Kernels, Scans) {
  for (int64_t count : {1, 5, 1024, 1025, 9001}) fill_with_scan(add_case(), float32, {count}, 0, {1});
  for (const Dims& shape : {Dims{300, 3}, {3, 2100}, {70, 70}, {4200, 17}}) {
    for (int axis : {0, 1}) fill_with_scan(add_case(), int64, shape, axis, row_major_strides(shape));
  }
  fill_with_scan(add_case(), complex64, {3, 150, 20}, 1, {1, -3, 500});
  cases_.back().limits = kTinyLimits;
  expect_the_cpus_results();
}

// Adding 0.1 in a plain loop would be off by a thousand times as much.
TEST_F(Kernels, SumsAreAsAccurateAsPairwiseAndTheSameAtEveryAddress) {
  constexpr int64_t kCount = 150'000;
  const Values tenth = [](int64_t) { return 0.1; };
  fill_with_reduction(add_case(), Opcode::add, float32, {kCount}, 1, tenth);
  fill_with_reduction(add_case(), Opcode::add, float32, {kCount, 3}, 1, tenth);
  Case& scan = add_case("scan");
  scan.kernel = ScanKernel{{kCount}, 0, scan.array(float32, {kCount}, tenth), scan.array(float32, {kCount})};
  for (const Case& one : cases_) {
    const auto executable = compile(one);
    const Bytes out = run(*executable, one, Placement::at_start).back();
    float last = 0;
    std::memcpy(&last, &out[out.size() - sizeof(last)], sizeof(last));
    EXPECT_NEAR(last / (kCount * double{0.1F}), 1, 4e-7) << one.name;
    EXPECT_TRUE(out == run(*executable, one, Placement::misaligned).back()) << one.name;
  }
}

TEST_F(Kernels, ListsTrueElements) {
  const auto add_mask = [&](const Dims& shape, const Dims& strides, int64_t missing) {
    Case& one = add_case("nonzero ", shape, strides, " less ", missing);
    const Access mask = one.array(boolean, shape, strides, [](int64_t i) { return i % 3 == 0 || i % 7 == 1; });
    Bytes& bytes = one.buffers.back();
    bytes[0] = std::byte{200};
    const int64_t count = std::ssize(bytes) - std::count(bytes.begin(), bytes.end(), std::byte{0}) - missing;
    one.kernel = NonzeroKernel{shape, mask, count, one.array(int64, {count})};
  };
  for (int64_t count : {1, 100, 9001}) add_mask({count}, {1}, 0);
  add_mask({5000}, {1}, 40);
  add_mask({70, 90}, {1, -70}, 0);
  expect_the_cpus_results();
}

}  // namespace
}  // namespace suanzi::cuda::test
