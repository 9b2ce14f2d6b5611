// Kernels on random layouts beside unreadable pages, against loops over single elements.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "cpu/host_memory.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "support.hpp"

namespace suanzi::test {
namespace {

constexpr DType kOfEachSize[] = {DType::uint8, DType::int16, DType::float32, DType::int64, DType::complex128};

// Small integers, so that sums are exact in any order.
Tensor random_input(Random& random, DType dtype, const Dims& shape, const Dims& strides, int64_t highest = 100) {
  Tensor x = fenced(random, dtype, shape, strides);
  for_each_index(shape, [&](const Dims& index) {
    const int64_t value = draw(random, 0, highest);
    (dtype == DType::boolean ? Scalar(value > highest / 2) : Scalar(value)).store(dtype, element_at(x, index));
  });
  return x;
}

Tensor random_input(Random& random, DType dtype, const Dims& shape) {
  return random_input(random, dtype, shape, random_strides(random, shape, true));
}

Tensor random_output(Random& random, DType dtype, const Dims& shape) {
  return fenced(random, dtype, shape, random_strides(random, shape, false));
}

double value_at(const Tensor& x, const Dims& index) {
  return Scalar::load(x.dtype(), element_at(x, index)).as<std::complex<double>>().real();
}

std::string layout_of(const Tensor& x) { return text_of(x.dtype(), " ", x.shape(), " by ", x.strides(), "; "); }

void expect_values(const Tensor& out, FunctionRef<double(const Dims&)> expected) {
  int64_t wrong = 0;
  for_each_index(out.shape(), [&](const Dims& index) { wrong += value_at(out, index) != expected(index) ? 1 : 0; });
  EXPECT_EQ(wrong, 0) << "out is " << layout_of(out);
  EXPECT_TRUE(gaps_are_intact(out)) << "out is " << layout_of(out);
}

// Runs `check` on random inputs of each element size. One in sixteen is large enough for several threads.
void for_random_inputs(FunctionRef<void(Random&, const Tensor&)> check) {
  uint64_t seed = 0;
  on_every_target([&] {
    Random random(++seed);
    for (int trial = 0; trial < 1000 && !testing::Test::HasFailure(); ++trial) {
      const Tensor x = random_input(random, kOfEachSize[trial % 5], random_shape(random, trial % 16 ? 6000 : 150000));
      SCOPED_TRACE(layout_of(x));
      check(random, x);
    }
  });
}

TEST(Kernels, Copy) {
  for_random_inputs([](Random& random, const Tensor& x) {
    expect_values(copy(x, random_output(random, x.dtype(), x.shape())),
                  [&](const Dims& index) { return value_at(x, index); });
  });
}

TEST(Kernels, MapWithCasts) {
  for_random_inputs([](Random& random, const Tensor& x) {
    const Tensor y = random_input(random, random() % 2 == 0 ? x.dtype() : DType::uint8, x.shape());
    SCOPED_TRACE(layout_of(y));
    const DType dtype = random() % 4 == 0 ? DType::complex64 : x.dtype();
    expect_values(add(x, y, random_output(random, dtype, x.shape())),
                  [&](const Dims& index) { return value_at(x, index) + value_at(y, index); });
  });
}

// Where position i of a padded axis comes from, or -1 for the constant.
int64_t source_of(int64_t i, int64_t length, PadMode mode) {
  while (i < 0 || i >= length) {
    if (mode == PadMode::constant) return -1;
    if (mode == PadMode::edge || length == 1) return i < 0 ? 0 : length - 1;
    const int64_t repeat = mode == PadMode::symmetric ? 1 : 0;
    if (mode == PadMode::wrap) {
      i += i < 0 ? length : -length;
    } else {
      i = i < 0 ? -i - repeat : 2 * (length - 1) + repeat - i;
    }
  }
  return i;
}

void check_pad(const Tensor& x, const Dims& before, const Dims& after, PadMode mode, const Tensor& out) {
  SCOPED_TRACE(text_of(before, " before, ", after, " after, mode ", static_cast<int>(mode)));
  expect_values(pad(x, before, after, mode, 111, out), [&](Dims index) {
    for (int axis = 0; axis < index.size(); ++axis) {
      index[axis] = source_of(index[axis] - before[axis], x.shape()[axis], mode);
      if (index[axis] < 0) return 111.0;
    }
    return value_at(x, index);
  });
}

TEST(Kernels, Pad) {
  for_random_inputs([](Random& random, const Tensor& x) {
    Dims before, after, shape = x.shape();
    for (int64_t& length : shape) {
      const int64_t widest = random() % 3 == 0 ? 0 : x.ndim() < 3 && random() % 8 == 0 ? 20 : 2;
      before.push_back(draw(random, 0, widest));
      after.push_back(draw(random, 0, widest));
      length += before.back() + after.back();
    }
    check_pad(x, before, after, static_cast<PadMode>(random() % 5), random_output(random, x.dtype(), shape));
  });
}

Tensor pad_adjoint(const Tensor& padded, const Dims& shape, const Dims& before, PadMode mode, const Tensor& out = {}) {
  return Call("unpad").attr(shape).attr(before).attr(mode).into(out).run(
      [&](const Tensor& x) { return ir::unpad(x, shape, before, mode); }, padded);
}

TEST(Kernels, Unpad) {
  constexpr DType kInexact[] = {DType::float32, DType::float64, DType::complex64, DType::complex128};
  uint64_t seed = 0;
  on_every_target([&] {
    Random random(++seed);
    for (int trial = 0; trial < 600 && !testing::Test::HasFailure(); ++trial) {
      const Dims shape = random_shape(random, trial % 16 ? 2000 : 60000);
      Dims before, padded_shape = shape;
      for (int64_t& length : padded_shape) {
        const int64_t widest = random() % 3 == 0 ? 0 : shape.size() < 3 && random() % 4 == 0 ? 20 : 2;
        before.push_back(draw(random, 0, widest));
        length += before.back() + draw(random, 0, widest);
      }
      const auto mode = static_cast<PadMode>(draw(random, 1, 4));
      const DType dtype = kInexact[random() % 4];
      const bool is_dense = random() % 2 == 0;
      const Tensor x = is_dense ? random_input(random, dtype, padded_shape, row_major_strides(padded_shape))
                                : random_input(random, dtype, padded_shape);
      const Dims strides = row_major_strides(shape);
      const Tensor out = is_dense ? fenced(random, dtype, shape, strides) : random_output(random, dtype, shape);
      SCOPED_TRACE(text_of(layout_of(x), before, " before, mode ", static_cast<int>(mode)));
      std::vector<double> totals(element_count(shape));
      for_each_index(padded_shape, [&](const Dims& index) {
        Dims source = index;
        for (int axis = 0; axis < shape.size(); ++axis)
          source[axis] = source_of(index[axis] - before[axis], shape[axis], mode);
        totals[offset_of(source, strides)] += value_at(x, index);
      });
      expect_values(pad_adjoint(x, shape, before, mode, out),
                    [&](const Dims& index) { return totals[offset_of(index, strides)]; });
    }
  });
}

TEST(Kernels, UnpadSumsWideMarginsAccurately) {
  constexpr int64_t kCopies = 1'000'000;
  const std::complex<float> value(0.1F, -0.3F);
  for (const PadMode mode : {PadMode::reflect, PadMode::symmetric, PadMode::wrap}) {
    const Tensor sums = pad_adjoint(full({2 * kCopies}, value, DType::complex64), {2}, {kCopies}, mode);
    EXPECT_EQ(Scalar::load(DType::complex64, element_at(sums, {1})).as<std::complex<float>>(),
              value * static_cast<float>(kCopies));
  }
  EXPECT_EQ(value_at(pad_adjoint(full({kCopies}, INFINITY, DType::float32), {2}, {0}, PadMode::edge), {1}), INFINITY);
}

TEST(Kernels, Reduce) {
  for_random_inputs([](Random& random, const Tensor& numbers) {
    const Tensor x = random() % 8 == 0 ? random_input(random, DType::boolean, numbers.shape()) : numbers;
    Dims axes, shape = x.shape();
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (random() % 2 == 0) continue;
      axes.push_back(axis);
      shape[axis] = 1;
    }
    const bool is_max = x.dtype() != DType::complex128 && random() % 2 == 0;
    SCOPED_TRACE(text_of(is_max ? "max" : "sum", " of ", layout_of(x), "along ", axes));
    Dims strides = row_major_strides(shape);
    std::vector<double> totals(strides[0] * shape[0]);
    for (const int64_t axis : axes) strides[static_cast<int>(axis)] = 0;
    for_each_index(x.shape(), [&](const Dims& index) {
      double& total = totals[offset_of(index, strides)];
      total = is_max ? std::max(total, value_at(x, index)) : total + value_at(x, index);
    });
    const bool widens = !is_max && kind_of(x.dtype()) <= Kind::integer;
    const Tensor out = random_output(random, widens ? DType::int64 : x.dtype(), shape);
    expect_values(is_max ? max(x, axes, true, out) : sum(x, axes, true, {}, out),
                  [&](const Dims& index) { return totals[offset_of(index, strides)]; });
  });
}

TEST(Kernels, CombinedStepsGiveTheBitsOfSeparateOnes) {
  const auto expect_same = [](const Tensor& a, const Tensor& b) {
    ASSERT_EQ(a.dtype(), b.dtype());
    EXPECT_EQ(std::memcmp(a.data(), b.data(), a.size() * size_of(a.dtype())), 0) << name_of(a.dtype());
  };
  on_every_target([&] {
    for (const DType dtype : {DType::float16, DType::bfloat16}) {
      const Tensor x = random::uniform({1001}, -6, 6, dtype, 1), y = random::uniform({1001}, 1, 6, dtype, 2);
      const Tensor wide_x = astype(x, DType::float32), wide_y = astype(y, DType::float32);
      expect_same(elu(x), astype(elu(wide_x), dtype));
      expect_same(celu(x, 0.3), astype(celu(wide_x, 0.3), dtype));
      for (const auto operation : {add, subtract, multiply, divide})
        expect_same(operation(x, y, {}), astype(operation(wide_x, wide_y, {}), dtype));
    }
    for (const DType dtype : {DType::float32, DType::float64}) {
      const Tensor x = random::uniform({1001}, -6, 6, dtype, 3), base = scale(x, 1.7, -0.3);
      expect_same(power(x, 2, 1.7, -0.3), base * base);
      expect_same(power(x, 3, 1.7, -0.3), base * base * base);
    }
  });
}

TEST(Kernels, DividesEveryByteByEveryScalar) {
  on_every_target([] {
    const Tensor x = astype(arange(0, 300, 1), DType::uint8);
    for (int divisor = 0; divisor < 256; ++divisor) {
      const Tensor quotients = floor_divide(x, divisor);
      for (int i = 0; i < 300; ++i) ASSERT_EQ(value_at(quotients, {i}), divisor == 0 ? 0 : i % 256 / divisor);
    }
  });
}

TEST(Kernels, ThreadsKeepTheOrderOfWritesToRows) {
  Random random(1);
  constexpr int64_t kRows = 200, kColumns = 1031, kWrites = 600;
  const Tensor table = zeros({kRows, kColumns}, DType::float32);
  const Tensor rows = random_input(random, DType::int64, {kWrites}, {1}, kRows - 1);
  const Tensor values = random_input(random, DType::float32, {kWrites, kColumns}, {kColumns, 1});
  const Tensor assigned = at_set(table, {rows}, values), added = at_add(table, {rows}, values);
  std::vector<double> last(kRows * kColumns), totals(last.size());
  for_each_index(values.shape(), [&](const Dims& index) {
    const auto at = static_cast<int64_t>(value_at(rows, {index[0]})) * kColumns + index[1];
    totals[at] += last[at] = value_at(values, index);
  });
  for_each_index(table.shape(), [&](const Dims& index) {
    ASSERT_EQ(value_at(assigned, index), last[index[0] * kColumns + index[1]]);
    ASSERT_EQ(value_at(added, index), totals[index[0] * kColumns + index[1]]);
  });
}

TEST(Kernels, CumulativeSum) {
  for_random_inputs([](Random& random, const Tensor& x) {
    const int axis = static_cast<int>(draw(random, 0, x.ndim() - 1));
    const Tensor out = random_output(random, kind_of(x.dtype()) == Kind::integer ? DType::int64 : x.dtype(), x.shape());
    expect_values(cumulative_sum(x, axis, {}, false, out), [&](const Dims& index) {
      Dims previous = index;
      return value_at(x, index) + (previous[axis]-- == 0 ? 0 : value_at(out, previous));
    });
  });
}

TEST(Kernels, Take) {
  for_random_inputs([](Random& random, const Tensor& x) {
    const int axis = static_cast<int>(draw(random, 0, x.ndim() - 1));
    Dims shape = x.shape();
    const Dims count{draw(random, 1, 2 * shape[axis])};
    const Tensor picks =
        random_input(random, DType::int64, count, random_strides(random, count, true), shape[axis] - 1);
    shape[axis] = count[0];
    expect_values(take(x, picks, axis, random_output(random, x.dtype(), shape)), [&](Dims index) {
      index[axis] = static_cast<int64_t>(value_at(picks, {index[axis]}));
      return value_at(x, index);
    });
  });
}

// Outputs past the last-level cache take other paths. These have odd sizes, so one of their ends is unaligned.
TEST(Kernels, Streaming) {
  const Dims shape{37, 401, 365};
  const int64_t count = shape[0] * shape[1] * shape[2];
  ASSERT_TRUE(cpu::outgrows_cache(8.0 * static_cast<double>(count)));
  Random random(1);
  const Tensor x = fenced(random, DType::int32, shape, row_major_strides(shape));
  auto* values = static_cast<int32_t*>(x.data());
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<int32_t>(i);
  const Tensor out = fenced(random, DType::int32, {count + 3}, {1});
  const auto* results = static_cast<const int32_t*>(out.data());
  const Dims padded_shape{shape[0], shape[1] + 2, shape[2] + 2};
  const Tensor padded = fenced(random, DType::int32, padded_shape, row_major_strides(padded_shape));

  on_every_target([&] {
    const auto offset = static_cast<int32_t>(draw(random, 1, 1000));
    add(x, offset, reshape(index(out, {Slice{3}}), shape));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; ++i) wrong += results[i + 3] != i + offset ? 1 : 0;
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(results[2], static_cast<int32_t>(0xa5a5a5a5));

    reflection_pad2d(x, {1, 1, 1, 1}, padded);
    auto* next = static_cast<int32_t*>(padded.data());
    for_each_index(padded_shape.range(0, 2), [&](const Dims& at) {
      const int64_t first = (at[0] * shape[1] + source_of(at[1] - 1, shape[1], PadMode::reflect)) * shape[2];
      for (int64_t i = -1; i <= shape[2]; ++i) {
        wrong += std::exchange(*next++, -1) != first + source_of(i, shape[2], PadMode::reflect) ? 1 : 0;
      }
    });
    EXPECT_EQ(wrong, 0);
  });
}

}  // namespace
}  // namespace suanzi::test
