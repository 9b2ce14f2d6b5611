#include <cmath>
#include <limits>

#include "client.hpp"

namespace client {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct EluParameters {
  double alpha, scale, input_scale;
};

Planned plan_elu(const Dense& gradient, EluParameters p, bool is_result, const Dense& x, const Dense& out) {
  return PLAN(aclnnEluBackward, gradient, number(p.alpha, ACL_DOUBLE), number(p.scale, ACL_DOUBLE),
              number(p.input_scale, ACL_DOUBLE), is_result, x, out);
}

TEST(EluBackward, FromTheInputAndFromTheResult) {
  const Values x = {-3, -0.5, 0, 0.25, 2, -kInfinity}, gradient = {1, 2, 3, 4, -5, 6};
  for (const EluParameters p : {EluParameters{1, 1, 1}, {1.5, 2, 0.5}, {0.5, -3, 2}, {0, 1, 1}, {2, 0, 1}}) {
    Values y, expected;
    for (size_t i = 0; i < x.size(); ++i) {
      y.push_back(p.scale * (x[i] > 0 ? x[i] : p.alpha * std::expm1(x[i] * p.input_scale)));
      expected.push_back(gradient[i] * p.scale *
                         (x[i] > 0 ? 1 : p.alpha * p.input_scale * std::exp(x[i] * p.input_scale)));
    }
    for (const bool is_result : {false, true}) {
      const Dense given(ACL_DOUBLE, {2, 3}, gradient), saved(ACL_DOUBLE, {2, 3}, is_result ? y : x),
          out(ACL_DOUBLE, {2, 3});
      ASSERT_OK(run(plan_elu(given, p, is_result, saved, out), aclnnEluBackward));
      EXPECT_TRUE(near(out.values(), expected, 1e-12)) << p.alpha << " " << is_result;
    }
  }
}

TEST(EluBackward, TakesItsBranchFromTheInputWhereTheResultCannotTell) {
  const Dense gradient(ACL_FLOAT, {2}, {1, 1}), x(ACL_FLOAT, {2}, {-1, 1}), out(ACL_FLOAT, {2});
  EXPECT_TRUE(invalid(plan_elu(gradient, {-2, 1, 1}, true, x, out).status, "sign"));
  EXPECT_TRUE(invalid(plan_elu(gradient, {1, 1, -1}, true, x, out).status, "sign"));
  ASSERT_OK(run(plan_elu(gradient, {-2, 1, 1}, false, x, out), aclnnEluBackward));
  EXPECT_TRUE(near(out.values(), {-2 * std::exp(-1), 1}));
}

TEST(EluBackward, ParametersThatFloat32CannotHold) {
  const Dense gradient(ACL_FLOAT, {2}, {1, 1}), x(ACL_FLOAT, {2}, {-1, 1}), out(ACL_FLOAT, {2});
  for (const bool is_result : {false, true}) {
    ASSERT_OK(run(plan_elu(gradient, {1, 3, kInfinity}, is_result, x, out), aclnnEluBackward));
    EXPECT_EQ(out.values(), (Values{0, 3}));
    ASSERT_OK(
        run(plan_elu(gradient, {1e-50, 1, 1e50}, is_result, Dense(ACL_FLOAT, {2}, {0, 1}), out), aclnnEluBackward));
    EXPECT_TRUE(near(out.values(), {1, 1}));
  }
}

TEST(Backward, TanhAndSigmoidFromTheirResults) {
  const Dense gradient(ACL_FLOAT, {3}, {1, 2, -4}), y(ACL_FLOAT, {2, 3}, {0, 0.5, 0.25, 1, -0.5, 0.75});
  const Dense out(ACL_FLOAT16, {2, 3});
  ASSERT_OK(RUN(aclnnTanhBackward, gradient, y, out));
  EXPECT_EQ(out.values(), (Values{1, 1.5, -3.75, 0, 1.5, -1.75}));
  ASSERT_OK(RUN(aclnnSigmoidBackward, gradient, y, out));
  EXPECT_EQ(out.values(), (Values{0, 0.5, -0.75, 0, -1.5, -0.75}));

  const Dense one(ACL_COMPLEX64, {1}, {1, 0}), z(ACL_COMPLEX64, {1}, {1, 2}), complex_out(ACL_COMPLEX64, {1});
  ASSERT_OK(RUN(aclnnTanhBackward, one, z, complex_out));
  EXPECT_EQ(complex_out.values(), (Values{4, 4}));
  EXPECT_TRUE(invalid(RUN(aclnnTanhBackward, gradient, Dense(ACL_INT32, {3}), out), "output has dtype ACL_INT32"));
  EXPECT_TRUE(refused(RUN(aclnnSigmoidBackward, gradient, y, nullptr), 161001, "gradInput is null"));
}

TEST(Backward, NeedsNoWorkspaceAtAnyShape) {
  for (const Ints& shape : {Ints{}, {0, 3}, {7}, {100'003}, {5000, 3}, {3, 5000}, {2, 300, 4, 50}}) {
    for (const aclDataType type : {ACL_FLOAT, ACL_BF16, ACL_DOUBLE}) {
      const Dense a(type, shape), b(type, shape);
      for (const Planned& planned : {plan_elu(a, {1, 1, 1}, false, b, a), plan_elu(a, {2, 3, 4}, false, b, a),
                                     plan_elu(a, {2, 3, 4}, true, b, a), PLAN(aclnnTanhBackward, a, b, a),
                                     PLAN(aclnnSigmoidBackward, a, b, a)}) {
        ASSERT_OK(planned.status);
        EXPECT_EQ(planned.workspace_size, 0) << testing::PrintToString(shape);
      }
    }
  }
}

struct Reflection {
  decltype(&aclnnReflectionPad1dGetWorkspaceSize) forward;
  decltype(&aclnnReflectionPad1dBackwardGetWorkspaceSize) backward;
  decltype(&aclnnReflectionPad1dBackward) run_backward;
  Ints shape, padding, padded;
};
#define CALLS(name) name##GetWorkspaceSize, name##BackwardGetWorkspaceSize, name##Backward

// Padding a ramp tells which element each one of the result is a copy of.
TEST(PaddingBackward, SumsEachElementsCopies) {
  for (const auto& [forward, backward, run_backward, shape, padding, padded] :
       {Reflection{CALLS(aclnnReflectionPad1d), {2, 5}, {4, 2}, {2, 11}},
        {CALLS(aclnnReflectionPad1d), {3000, 2, 3}, {1, 2}, {3000, 2, 6}},
        {CALLS(aclnnReflectionPad2d), {2, 1, 3, 4}, {3, 0, 2, 2}, {2, 1, 7, 7}},
        {CALLS(aclnnReflectionPad3d), {2, 2, 3, 4}, {1, 3, 2, 0, 1, 1}, {2, 4, 5, 8}},
        {CALLS(aclnnReflectionPad3d), {0, 1, 2, 2, 2}, {1, 1, 1, 1, 1, 1}, {0, 1, 4, 4, 4}}}) {
    const Dense positions(ACL_DOUBLE, shape, ramp(count_of(shape))), sources(ACL_DOUBLE, padded);
    ASSERT_OK(run(plan(forward, positions, ints(padding), sources), aclnnReflectionPad1d));
    Values gradient, expected(count_of(shape));
    for (double source : sources.values()) {
      gradient.push_back(static_cast<double>(gradient.size() * 5 % 13) - 6);
      expected[static_cast<size_t>(source)] += gradient.back();
    }
    for (const aclDataType type : {ACL_FLOAT, ACL_DOUBLE, ACL_FLOAT16, ACL_BF16}) {
      const Dense given(type, padded, gradient), self(type, shape), out(type, shape);
      const Planned planned = plan(backward, given, self, ints(padding), out);
      EXPECT_TRUE(aclDataTypeSize(type) == 2 || planned.workspace_size == 0);
      ASSERT_OK(run(planned, run_backward));
      EXPECT_EQ(out.values(), expected);
    }
  }
}

TEST(PaddingBackward, RefusesWhatPaddingWouldNotHaveGiven) {
  const Dense gradient(ACL_FLOAT, {1, 5}, ramp(5)), self(ACL_FLOAT, {1, 3}), out(ACL_FLOAT, {1, 3});
  EXPECT_TRUE(invalid(RUN(aclnnReflectionPad1dBackward, gradient, self, ints({1, 0}), out), "the gradient has shape"));
  EXPECT_TRUE(invalid(RUN(aclnnReflectionPad1dBackward, gradient, self, ints({3, -1}), out), "padding"));
  EXPECT_TRUE(
      invalid(RUN(aclnnReflectionPad1dBackward, gradient, Dense(ACL_DOUBLE, {1, 3}), ints({1, 1}), out), "self"));
  EXPECT_TRUE(invalid(RUN(aclnnReflectionPad1dBackward, gradient, self, ints({1, 1}), Dense(ACL_DOUBLE, {1, 3})),
                      "gradInput has dtype ACL_DOUBLE, but must have gradOutput's"));
  EXPECT_TRUE(invalid(RUN(aclnnReflectionPad1dBackward, gradient, self, ints({1, 1}), gradient), "has shape"));
  EXPECT_TRUE(out.is_unwritten());
}

}  // namespace
}  // namespace client
