#include <cmath>

#include "client.hpp"

namespace client {
namespace {

constexpr double kInfinity = INFINITY, kNan = NAN;

const struct {
  aclDataType type;
  double tolerance;
} kFloats[] = {{ACL_FLOAT16, 1e-3}, {ACL_BF16, 8e-3}, {ACL_FLOAT, 5e-7}, {ACL_DOUBLE, 1e-15}};

Values elu(Values values, double alpha, double scale, double input_scale) {
  for (double& x : values) x = scale * (x > 0 ? x : alpha * std::expm1(x * input_scale));
  return values;
}

TEST(Elu, TakesEachFloatTypeAndAnyRealScalars) {
  Values inputs = ramp(67, -4, 0.125);
  inputs.insert(inputs.end(), {kInfinity, -kInfinity, kNan});
  for (const auto& [type, tolerance] : kFloats) {
    const Dense x(type, {7, 10}, inputs), out(type, {7, 10});
    ASSERT_OK(RUN(aclnnElu, x, number(2, ACL_INT64), number(1.5, ACL_DOUBLE), number(0.5, ACL_FLOAT16), out));
    EXPECT_TRUE(near(out.values(), elu(inputs, 2, 1.5, 0.5), tolerance));
    ASSERT_OK(RUN(aclnnInplaceElu, x, number(1, ACL_BOOL), number(1, ACL_UINT8), number(1, ACL_BF16)));
    EXPECT_TRUE(near(x.values(), elu(inputs, 1, 1, 1), tolerance));
  }
}

TEST(Elu, AlphaOrInputScaleThatIsNotFiniteGivesMinusAlpha) {
  const Dense x(ACL_FLOAT, {3}, {-1, 0, 2}), out(ACL_FLOAT, {3});
  ASSERT_OK(RUN(aclnnElu, x, number(kInfinity), number(3), number(1), out));
  EXPECT_EQ(out.values(), (Values{-kInfinity, -kInfinity, 6}));
  ASSERT_OK(RUN(aclnnElu, x, number(2), number(3), number(kNan), out));
  EXPECT_EQ(out.values(), (Values{-6, -6, 6}));
}

TEST(Elu, CastsBetweenStridedViewsWithoutWorkspace) {
  const Memory input(ACL_FLOAT16, ramp(12, -3, 0.5)), output(ACL_FLOAT, Values(12, 9));
  const View x(input.data(), ACL_FLOAT16, {3, 2}, {1, 6}, 1, {12});
  const View out(output.data(), ACL_FLOAT, {3, 2}, {4, 2}, 0, {12});
  const Planned planned = PLAN(aclnnElu, x, number(1), number(1), number(1), out);
  EXPECT_EQ(planned.workspace_size, 0);
  ASSERT_OK(run(planned, aclnnElu));
  EXPECT_TRUE(near(output.values(ACL_FLOAT), elu({-2.5, 9, 0.5, 9, -2, 9, 1, 9, -1.5, 9, 1.5, 9}, 1, 1, 1), 1e-3));
}

TEST(Elu, TakesComplexOutputsEmptyTensorsAndRankEight) {
  aclScalar* one = number(1);
  const Ints deep = {1, 1, 1, 1, 1, 1, 1, 2};
  const Dense out(ACL_COMPLEX128, deep);
  ASSERT_OK(RUN(aclnnElu, Dense(ACL_FLOAT, deep, {-1, 3}), one, one, one, out));
  EXPECT_TRUE(near(out.values(), {std::expm1(-1), 0, 3, 0}));
  const Planned empty = PLAN(aclnnInplaceElu, View(nullptr, ACL_FLOAT, {2, 0}, {0, 1}, 0, {2, 0}), one, one, one);
  EXPECT_EQ(empty.workspace_size, 0);
  ASSERT_OK(run(empty, aclnnInplaceElu));
}

TEST(Elu, RefusesNullPointersBeforeAnythingElse) {
  const Dense x(ACL_INT32, {2}), out(ACL_FLOAT, {3});
  aclScalar* one = number(1);
  uint64_t size = 77;
  aclOpExecutor* executor = nullptr;
  EXPECT_TRUE(refused(RUN(aclnnElu, nullptr, one, one, one, out), 161001, "aclnnElu: self is null"));
  EXPECT_TRUE(refused(RUN(aclnnElu, x, nullptr, one, one, out), 161001, "alpha is null"));
  EXPECT_TRUE(refused(RUN(aclnnElu, x, one, nullptr, one, out), 161001, "scale is null"));
  EXPECT_TRUE(refused(RUN(aclnnElu, x, one, one, nullptr, out), 161001, "inputScale is null"));
  EXPECT_TRUE(refused(RUN(aclnnElu, x, one, one, one, nullptr), 161001, "out is null"));
  EXPECT_TRUE(refused(RUN(aclnnInplaceElu, nullptr, one, one, one), 161001, "selfRef is null"));
  EXPECT_TRUE(refused(aclnnEluGetWorkspaceSize(x, one, one, one, out, nullptr, &executor), 161001, "workspaceSize"));
  EXPECT_TRUE(refused(aclnnEluGetWorkspaceSize(x, one, one, one, out, &size, nullptr), 161001, "executor is null"));
  EXPECT_TRUE(invalid(aclnnEluGetWorkspaceSize(x, one, one, one, out, &size, &executor), "self has dtype ACL_INT32"));
  EXPECT_TRUE(size == 77 && executor == nullptr);
}

TEST(Elu, RefusesWrongTypesFormatsAndShapes) {
  const Dense x(ACL_FLOAT, {2}, {1, 2}), out(ACL_FLOAT, {2});
  aclScalar* one = number(1);
  const auto attempt = [&](aclTensor* self, aclTensor* to) { return RUN(aclnnElu, self, one, one, one, to); };
  EXPECT_TRUE(
      invalid(attempt(Dense(ACL_COMPLEX64, {2}), out), "allowed: ACL_FLOAT16, ACL_BF16, ACL_FLOAT, ACL_DOUBLE"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_HIFLOAT8, {2}), out), "self has dtype ACL_HIFLOAT8"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_DT_UNDEFINED, {2}), out), "self has dtype ACL_DT_UNDEFINED"));
  EXPECT_TRUE(invalid(attempt(Dense(static_cast<aclDataType>(60), {2}), out), "the unknown value 60"));
  EXPECT_TRUE(invalid(attempt(x, Dense(ACL_INT32, {2})), "out has dtype ACL_INT32"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT, {2}, {}, ACL_FORMAT_FRACTAL_NZ), out), "format ACL_FORMAT_FRACTAL_NZ"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT, {1}), out), "out has shape"));
  EXPECT_TRUE(invalid(attempt(Dense(ACL_FLOAT, {0}), out), "out has shape"));
  EXPECT_TRUE(invalid(RUN(aclnnElu, x, one, number(1, ACL_COMPLEX64), one, out), "scale has dtype ACL_COMPLEX64"));
  EXPECT_TRUE(invalid(RUN(aclnnElu, x, number(1, ACL_STRING), one, one, out), "alpha has dtype ACL_STRING"));
  EXPECT_TRUE(out.is_unwritten());
}

TEST(Celu, FollowsItsFormula) {
  const Values inputs = {-0.5, -1.5, 0, 1.5, kInfinity, -kInfinity, kNan};
  for (const auto& [type, tolerance] : kFloats) {
    const Dense x(type, {7}, inputs), out(type, {7});
    ASSERT_OK(RUN(aclnnCelu, x, number(2), out));
    EXPECT_TRUE(near(out.values(), elu(inputs, 2, 1, 0.5), tolerance));
    ASSERT_OK(RUN(aclnnInplaceCelu, x, number(0.5)));
    EXPECT_TRUE(near(x.values(), elu(inputs, 0.5, 1, 2), tolerance));
  }
}

TEST(Celu, NeedsAPositiveFiniteAlpha) {
  const Dense x(ACL_FLOAT, {3}, {-1, 0, 1});
  for (double alpha : {0.0, -1.0, kInfinity, kNan})
    EXPECT_TRUE(invalid(RUN(aclnnInplaceCelu, x, number(alpha)), "alpha"));
  ASSERT_OK(RUN(aclnnInplaceCelu, x, number(0x1p-140)));
  EXPECT_EQ(x.values(), (Values{-0x1p-140, 0, 1}));
}

TEST(Threshold, TakesFloatScalarsForAnyTensor) {
  for (aclDataType type : {ACL_FLOAT16, ACL_DOUBLE, ACL_INT32}) {
    const Dense x(type, {4}, {-1, 0, 1, 2}), out(type, {4});
    ASSERT_OK(RUN(aclnnThreshold, x, number(1, ACL_DOUBLE), number(7, ACL_DOUBLE), out));
    EXPECT_EQ(out.values(), (Values{7, 7, 7, 2}));
    ASSERT_OK(RUN(aclnnThreshold, x, number(-0.5, ACL_DOUBLE), number(5, ACL_INT64), out));
    EXPECT_EQ(out.values(), (Values{5, 0, 1, 2}));
  }
}

}  // namespace
}  // namespace client
