#include <algorithm>

#include "client.hpp"

namespace client {
namespace {

struct Padder {
  decltype(&aclnnReflectionPad1dGetWorkspaceSize) phase_one;
  decltype(&aclnnReflectionPad1d) phase_two;
  size_t axes;
  bool reflects;
};
#define PADDER(name, axes, reflects) \
  Padder { name##GetWorkspaceSize, name, axes, reflects }
const Padder kPadders[] = {PADDER(aclnnReflectionPad1d, 1, true),   PADDER(aclnnReflectionPad2d, 2, true),
                           PADDER(aclnnReflectionPad3d, 3, true),   PADDER(aclnnReplicationPad1d, 1, false),
                           PADDER(aclnnReplicationPad2d, 2, false), PADDER(aclnnReplicationPad3d, 3, false)};

// The row-major position in the input of the output's element at `position`.
int64_t source_of(int64_t position, const Ints& shape, const Ints& padded, const Ints& padding, bool reflects) {
  int64_t source = 0, stride = 1;
  for (size_t back = 0; back < shape.size(); ++back) {
    const size_t axis = shape.size() - 1 - back;
    const int64_t last = shape[axis] - 1;
    const int64_t i = position % padded[axis] - (2 * back < padding.size() ? padding[2 * back] : 0);
    source += stride * (reflects ? last - std::abs(last - std::abs(i)) : std::clamp<int64_t>(i, 0, last));
    stride *= shape[axis];
    position /= padded[axis];
  }
  return source;
}

void check_bytes_move(const Padder& padder, aclDataType type, bool batched) {
  const Ints all_lengths = {2, 2, 3, 4, 5}, all_widths = {4, 2, 0, 3, 1, 2};
  const Ints shape(all_lengths.end() - padder.axes - (batched ? 2 : 1), all_lengths.end());
  const Ints padding(all_widths.begin(), all_widths.begin() + 2 * padder.axes);
  Ints padded = shape;
  for (size_t i = 0; i < padding.size(); ++i) padded[shape.size() - 1 - i / 2] += padding[i];

  const size_t size = aclDataTypeSize(type);
  Bytes input(count_of(shape) * size), expected;
  for (size_t i = 0; i < input.size(); ++i) input[i] = type == ACL_BOOL ? i % 3 % 2 : i * 37 % 251;
  for (int64_t i = 0; i < count_of(padded); ++i) {
    const auto element = input.begin() + source_of(i, shape, padded, padding, padder.reflects) * size;
    expected.insert(expected.end(), element, element + size);
  }
  const Dense x(type, shape), out(type, padded);
  x.write(input);
  const Planned planned = plan(padder.phase_one, x, ints(padding), out);
  EXPECT_EQ(planned.workspace_size, 0);
  ASSERT_OK(run(planned, padder.phase_two));
  EXPECT_EQ(out.bytes(), expected) << "dtype " << type << ", axes " << padder.axes;
}

TEST(Padding, EachOperatorTakesBothRanks) {
  for (const Padder& padder : kPadders) {
    check_bytes_move(padder, ACL_FLOAT, false);
    check_bytes_move(padder, ACL_INT16, true);
  }
}

TEST(Padding, MovesEveryTypeBitForBit) {
  for (aclDataType type : {ACL_BOOL, ACL_INT8, ACL_UINT8, ACL_INT16, ACL_UINT16, ACL_INT32, ACL_UINT32, ACL_INT64,
                           ACL_UINT64, ACL_FLOAT16, ACL_BF16, ACL_FLOAT, ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128,
                           ACL_HIFLOAT8, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN, ACL_FLOAT8_E8M0}) {
    check_bytes_move(kPadders[2], type, true);
  }
}

TEST(Padding, ReadsAndWritesStridedViews) {
  const Memory input(ACL_FLOAT, ramp(6)), output(ACL_FLOAT, Values(11, 9));
  ASSERT_OK(RUN(aclnnReflectionPad1d, View(input.data(), ACL_FLOAT, {2, 3}, {1, 2}, 0, {6}), ints({1, 1}),
                View(output.data(), ACL_FLOAT, {2, 5}, {1, 2}, 1, {11})));
  EXPECT_EQ(output.values(ACL_FLOAT), (Values{9, 2, 3, 0, 1, 2, 3, 4, 5, 2, 3}));
}

TEST(Padding, ChecksPointersThenTypesThenFormatsThenShapes) {
  const Ints shape = {1, 2, 2, 2}, padded = {1, 4, 4, 4};
  const Dense x(ACL_FLOAT8_E5M2, shape, {}, ACL_FORMAT_NCHW), out(ACL_FLOAT8_E5M2, padded, {}, ACL_FORMAT_NCHW);
  const auto attempt = [&](aclTensor* self, const Ints& padding, aclTensor* to) {
    return RUN(aclnnReflectionPad3d, self, ints(padding), to);
  };
  const Ints wide = {1, 1, 2, 0, 1, 1};
  EXPECT_TRUE(refused(RUN(aclnnReflectionPad3d, Dense(ACL_INT4, {1}), nullptr, out), 161001, "padding is null"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_INT4, {1}), wide, out), "self has dtype ACL_INT4"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT8_E8M0, {1}), wide, out), "out has dtype ACL_FLOAT8_E5M2, but"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT8_E5M2, {1}), wide, out), "out has format ACL_FORMAT_NCHW, but"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT8_E5M2, {2, 2, 2}, {}, ACL_FORMAT_NCHW), wide, out), "rank"));
  EXPECT_TRUE(invalid(attempt(x, {1, 1, 1, 1}, out), "padding"));
  EXPECT_TRUE(invalid(attempt(x, Ints(40, 1), out), "padding has 40 values"));
  EXPECT_TRUE(invalid(attempt(x, wide, out), "padding"));
  EXPECT_TRUE(invalid(attempt(x, {1, 1, -1, 1, 1, 1}, out), "padding"));
  EXPECT_TRUE(invalid(attempt(x, {1, 1, 1, 1, 1, 0}, out), "out has shape"));
  EXPECT_TRUE(out.is_unwritten());
  ASSERT_OK(attempt(x, Ints(6, 1), out));
}

TEST(Padding, OnlyTheBatchAxisMayBeEmpty) {
  const auto pad = [](const Ints& shape) {
    return PLAN(aclnnReflectionPad3d, Dense(ACL_FLOAT, shape), ints(Ints(6, 0)), Dense(ACL_FLOAT, shape));
  };
  const Planned no_batches = pad({0, 1, 2, 2, 2});
  EXPECT_EQ(no_batches.workspace_size, 0);
  ASSERT_OK(run(no_batches, aclnnReflectionPad3d));
  for (const Ints& shape : {Ints{1, 0, 2, 2, 2}, Ints{0, 1, 2, 0, 2}, Ints{0, 2, 2, 2}, Ints{1, 2, 2, 0}}) {
    EXPECT_TRUE(invalid(pad(shape).status, "aclnnReflectionPad3d: "));
  }
}

TEST(ConstantPad, PadsAndCropsTheLastAxes) {
  const Dense x(ACL_INT8, {2, 3}, ramp(6)), wider(ACL_INT8, {2, 4}), cropped(ACL_INT8, {2, 3});
  ASSERT_OK(RUN(aclnnConstantPadNd, x, ints({1, 0}), number(-7, ACL_DOUBLE), wider));
  EXPECT_EQ(wider.values(), (Values{-7, 0, 1, 2, -7, 3, 4, 5}));
  EXPECT_TRUE(invalid(RUN(aclnnConstantPadNd, x, ints({1}), number(0), cropped), "a pair"));
  EXPECT_TRUE(invalid(RUN(aclnnConstantPadNd, x, ints(Ints(6, 0)), number(0), cropped), "at most 2 axes"));
  EXPECT_TRUE(invalid(RUN(aclnnConstantPadNd, x, ints({-2, -2}), number(0), cropped), "crops more"));
  EXPECT_TRUE(invalid(RUN(aclnnConstantPadNd, x, ints({INT64_MIN, 0}), number(0), cropped), "crops more"));
  EXPECT_TRUE(invalid(RUN(aclnnConstantPadNd, x, ints({INT64_MAX, INT64_MAX}), number(0), cropped), "overflow"));
  EXPECT_TRUE(invalid(PLAN(aclnnConstantPadNd, x, ints({1, 0}), number(300, ACL_INT64), wider).status, "300"));
  EXPECT_TRUE(cropped.is_unwritten());
  ASSERT_OK(RUN(aclnnConstantPadNd, x, ints({-1, 1, 1, -1}), number(9, ACL_INT64), cropped));
  EXPECT_EQ(cropped.values(), (Values{9, 9, 9, 1, 2, 9}));
}

}  // namespace
}  // namespace client
