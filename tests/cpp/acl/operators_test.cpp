#include <algorithm>
#include <cmath>
#include <numbers>

#include "client.hpp"

// Runs an operator, and checks what it wrote to `out`. `expected` is the argument list of a Values.
#define EXPECT_GIVES(expected, out, name, ...)                              \
  do {                                                                      \
    EXPECT_EQ(RUN(name, __VA_ARGS__), ACL_SUCCESS) << aclGetRecentErrMsg(); \
    EXPECT_TRUE(near(out.values(), Values expected)) << #name;              \
  } while (false)

namespace client {
namespace {

TEST(Operators, FunctionsOfOneTensor) {
#define UNARY(name, formula)                                                 \
  {                                                                          \
    name##GetWorkspaceSize, name, [](double x) -> double { return formula; } \
  }
  const struct {
    decltype(&aclnnSinGetWorkspaceSize) phase_one;
    decltype(&aclnnSin) phase_two;
    double (*reference)(double);
  } cases[] = {UNARY(aclnnTanh, std::tanh(x)),       UNARY(aclnnSin, std::sin(x)),
               UNARY(aclnnCos, std::cos(x)),         UNARY(aclnnSigmoid, 1 / (1 + std::exp(-x))),
               UNARY(aclnnExp, std::exp(x)),         UNARY(aclnnLog, std::log(x)),
               UNARY(aclnnSqrt, std::sqrt(x)),       UNARY(aclnnNeg, -x),
               UNARY(aclnnAbs, std::abs(x)),         UNARY(aclnnSign, x == 0 ? 0 : std::copysign(1, x)),
               UNARY(aclnnRelu, std::max(x, 0.0)),   UNARY(aclnnReal, x),
               UNARY(aclnnAngleV2, std::atan2(0, x))};
  for (aclDataType type : {ACL_FLOAT, ACL_INT32}) {
    for (const auto& [phase_one, phase_two, reference] : cases) {
      Values values = {-2, 0, 1, 3};
      const Dense x(type, {2, 2}, values), out(ACL_FLOAT, {2, 2});
      ASSERT_OK(run(plan(phase_one, x, out), phase_two));
      std::transform(values.begin(), values.end(), values.begin(), reference);
      EXPECT_TRUE(near(out.values(), values));
    }
  }
  EXPECT_TRUE(invalid(RUN(aclnnSin, Dense(ACL_INT32, {1}), Dense(ACL_INT32, {1})), "cannot hold"));
}

TEST(Operators, ArithmeticBroadcastsAndPromotes) {
  const Dense a(ACL_FLOAT, {2, 2}, {2, 4, 6, 8}), b(ACL_INT32, {2}, {1, 2}), out(ACL_FLOAT, {2, 2});
  aclScalar *one = number(1), *two = number(2, ACL_INT64), *half = number(0.5, ACL_DOUBLE);
  EXPECT_GIVES(({3, 6, 7, 10}), out, aclnnAdd, a, b, one, out);
  EXPECT_GIVES(({2.5, 5, 6.5, 9}), out, aclnnAdd, a, b, half, out);
  EXPECT_GIVES(({1, 2, 5, 6}), out, aclnnSub, a, b, one, out);
  EXPECT_GIVES(({0, 0, 4, 4}), out, aclnnSub, a, b, two, out);
  EXPECT_GIVES(({3, 5, 7, 9}), out, aclnnAdds, a, half, two, out);
  EXPECT_GIVES(({1.5, 3.5, 5.5, 7.5}), out, aclnnSubs, a, half, one, out);
  EXPECT_GIVES(({2, 8, 6, 16}), out, aclnnMul, a, b, out);
  EXPECT_GIVES(({1, 2, 3, 4}), out, aclnnMuls, a, half, out);
  EXPECT_GIVES(({2, 2, 6, 4}), out, aclnnDiv, a, b, out);
  EXPECT_GIVES(({4, 8, 12, 16}), out, aclnnDivs, a, half, out);
  EXPECT_GIVES(({4, 16, 36, 64}), out, aclnnPowTensorScalar, a, two, out);
  EXPECT_GIVES(({8, 64, 216, 512}), out, aclnnPowTensorScalar, a, number(3), out);
  EXPECT_GIVES(({2, 16, 6, 64}), out, aclnnPowTensorTensor, a, b, out);
  EXPECT_GIVES(({1, 4, 1, 8}), out, aclnnSWhere, Dense(ACL_UINT8, {2}, {0, 2}), a, b, out);
  EXPECT_TRUE(invalid(RUN(aclnnMul, a, Dense(ACL_FLOAT, {3}), out), "broadcast"));
  EXPECT_TRUE(invalid(RUN(aclnnSWhere, a, a, b, out), "condition has dtype ACL_FLOAT"));
}

TEST(Operators, ArithmeticInPlace) {
  const Dense a(ACL_FLOAT16, {2}, {2, 4}), b(ACL_FLOAT16, {2}, {1, 2});
  aclScalar *one = number(1), *two = number(2);
  EXPECT_GIVES(({4, 8}), a, aclnnInplaceAdd, a, b, two);
  EXPECT_GIVES(({3, 6}), a, aclnnInplaceSub, a, b, one);
  EXPECT_GIVES(({7, 10}), a, aclnnInplaceAdds, a, two, two);
  EXPECT_GIVES(({5, 8}), a, aclnnInplaceSubs, a, one, two);
  EXPECT_GIVES(({5, 16}), a, aclnnInplaceMul, a, b);
  EXPECT_GIVES(({10, 32}), a, aclnnInplaceMuls, a, two);
  EXPECT_GIVES(({10, 16}), a, aclnnInplaceDiv, a, b);
  EXPECT_GIVES(({5, 8}), a, aclnnInplaceDivs, a, two);
  EXPECT_TRUE(invalid(RUN(aclnnInplaceMul, a, Dense(ACL_FLOAT16, {2, 2})), "shape"));
}

TEST(Operators, IntegersKeepTheirTypeAndRefuseScalarsThatDoNotFit) {
  const Dense a(ACL_UINT8, {2}, {200, 9}), b(ACL_UINT8, {2}, {1, 2});
  EXPECT_GIVES(({201, 11}), a, aclnnInplaceAdd, a, b, number(1, ACL_FLOAT));
  EXPECT_GIVES(({198, 5}), a, aclnnInplaceSub, a, b, number(3, ACL_INT64));
  EXPECT_GIVES(({140, 10}), a, aclnnInplaceMuls, a, number(2, ACL_INT64));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceMuls, a, number(256, ACL_INT64)).status, "256 does not fit uint8"));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceAdd, a, b, number(-1, ACL_INT64)).status, "-1 does not fit uint8"));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceAdd, a, b, number(0.5)).status, "alpha is float64"));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceMuls, a, number(0.5)).status, "cannot hold"));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceDiv, a, b).status, "cannot hold"));
}

TEST(Operators, ComplexNumbers) {
  const Dense real(ACL_FLOAT, {2}, {3, 0}), imag(ACL_FLOAT, {2}, {4, -2}), z(ACL_COMPLEX64, {2}), out(ACL_FLOAT, {2});
  EXPECT_GIVES(({3, 4, 0, -2}), z, aclnnComplex, real, imag, z);
  EXPECT_GIVES(({3, 0}), out, aclnnReal, z, out);
  EXPECT_GIVES(({5, 2}), out, aclnnAbs, z, out);
  EXPECT_GIVES(({std::atan2(4, 3), -std::numbers::pi / 2}), out, aclnnAngleV2, z, out);
  const double i[] = {0, 1};
  EXPECT_GIVES(({-4, 3, 2, 0}), z, aclnnInplaceMuls, z, aclCreateScalar(i, ACL_COMPLEX128));
  EXPECT_GIVES(({3 * std::cos(4), 3 * std::sin(4), 0, 0}), z, aclnnPolar, real, imag, z);
  EXPECT_TRUE(invalid(RUN(aclnnPolar, real, z, z), "angle has dtype ACL_COMPLEX64"));
  EXPECT_TRUE(invalid(RUN(aclnnInplaceFillScalar, out, aclCreateScalar(i, ACL_COMPLEX128)), "value is complex"));
}

TEST(Operators, Products) {
  const Dense a(ACL_FLOAT, {2, 3}, ramp(6)), b(ACL_FLOAT, {3, 2}, ramp(6)), out(ACL_FLOAT, {2, 2});
  const Dense rows(ACL_FLOAT, {2, 1, 3}, ramp(6)), columns(ACL_FLOAT, {2, 3, 1}, ramp(6)), dots(ACL_FLOAT, {2, 1, 1});
  const Dense vector(ACL_FLOAT, {2});
  for (int8_t cube_math_type : {0, 1, 2, 3}) EXPECT_GIVES(({10, 13, 28, 40}), out, aclnnMm, a, b, out, cube_math_type);
  EXPECT_GIVES(({3, 12}), vector, aclnnMatmul, a, Dense(ACL_FLOAT, {3}, {1, 1, 1}), vector, 0);
  EXPECT_GIVES(({5, 50}), dots, aclnnBatchMatMul, rows, columns, dots, 0);
  EXPECT_GIVES(({10, 28, 13, 40}), out, aclnnEinsum, list({a, b}), "ij,jk->ki", out);
  EXPECT_GIVES(({10, 13, 28, 40}), out, aclnnEinsum, list({a, b}), "ij,jk->ik", out);
  EXPECT_TRUE(invalid(RUN(aclnnMm, rows, columns, dots, 0), "rank 2"));
  EXPECT_TRUE(invalid(RUN(aclnnBatchMatMul, a, b, out, 0), "rank 3"));
  EXPECT_TRUE(invalid(RUN(aclnnMatmul, a, a, out, 0), "aclnnMatmul: "));
  EXPECT_TRUE(invalid(RUN(aclnnEinsum, list({a, b}), "ij->i", out), "aclnnEinsum: "));
  EXPECT_TRUE(refused(RUN(aclnnEinsum, list({a, b}), nullptr, out), 161001, "equation is null"));
}

TEST(Operators, Reductions) {
  const Dense x(ACL_INT8, {2, 3}, ramp(6, 100)), total(ACL_INT32, {}), rows(ACL_FLOAT, {2, 1}), columns(ACL_FLOAT, {3});
  EXPECT_GIVES(({615}), total, aclnnReduceSum, x, ints({}), false, ACL_INT32, total);
  EXPECT_GIVES(({303, 312}), rows, aclnnReduceSum, x, ints({-1}), true, ACL_FLOAT, rows);
  EXPECT_GIVES(({101.5, 102.5, 103.5}), columns, aclnnMean, x, ints({0}), false, ACL_FLOAT, columns);
  EXPECT_TRUE(invalid(RUN(aclnnMean, x, ints({0}), false, ACL_INT32, columns), "ACL_INT32"));
  EXPECT_TRUE(invalid(RUN(aclnnReduceSum, x, ints({2}), false, ACL_FLOAT, columns), "axis"));
  EXPECT_TRUE(invalid(RUN(aclnnReduceSum, x, ints({0}), true, ACL_FLOAT, columns), "out has shape"));
}

TEST(Operators, Shapes) {
  const Dense x(ACL_INT64, {2, 3}, ramp(6)), turned(ACL_INT64, {3, 2}), square(ACL_INT64, {2, 2});
  const Dense twice(ACL_INT64, {2, 2, 3}), wide(ACL_INT64, {2, 5}), long_row(ACL_INT64, {20});
  EXPECT_GIVES(({0, 3, 1, 4, 2, 5}), turned, aclnnPermute, x, ints({-1, 0}), turned);
  EXPECT_GIVES(({0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5}), twice, aclnnExpand, x, ints({2, -1, 3}), twice);
  EXPECT_GIVES(({1, 2, 4, 5}), square, aclnnSlice, x, 1, -2, 3, 1, square);
  EXPECT_GIVES(({0, 2, 3, 5}), square, aclnnSlice, x, -1, 0, INT64_MAX, 2, square);
  EXPECT_GIVES(({0, 1, 2, 0, 2, 3, 4, 5, 3, 5}), wide, aclnnCat, list({x, square}), 1, wide);
  const Dense seven(ACL_INT64, {1}, {7});
  EXPECT_GIVES((20, 7), long_row, aclnnCat, list(std::vector<const aclTensor*>(20, seven)), 0, long_row);
  EXPECT_TRUE(invalid(RUN(aclnnSlice, x, 1, 2, 0, -1, square), "step is -1"));
  EXPECT_TRUE(invalid(RUN(aclnnSlice, x, 2, 0, 2, 1, square), "axis"));
  EXPECT_TRUE(invalid(RUN(aclnnExpand, x, ints({3}), twice), "aclnnExpand: "));
  EXPECT_TRUE(invalid(RUN(aclnnPermute, x, ints({0, 0}), turned), "aclnnPermute: "));
  EXPECT_TRUE(invalid(RUN(aclnnCat, list({}), 0, wide), "empty list"));
  EXPECT_TRUE(refused(RUN(aclnnCat, list({x, nullptr}), 0, wide), 161001, "a tensor of the list is null"));
}

TEST(Operators, CastsAndFills) {
  const Dense x(ACL_FLOAT, {3}, {-1.9, 3e9, NAN}), out(ACL_INT32, {3}), twice(ACL_INT8, {2, 3});
  EXPECT_GIVES(({-1, INT32_MAX, 0}), out, aclnnCast, x, ACL_INT32, out);
  EXPECT_GIVES(({-1, 127, 0, -1, 127, 0}), twice, aclnnInplaceCopy, twice, x);
  EXPECT_GIVES(({4, 4, 4}), out, aclnnInplaceFillScalar, out, number(4.5, ACL_DOUBLE));
  EXPECT_GIVES(({1, 1, 1}), x, aclnnInplaceFillScalar, x, number(1, ACL_BOOL));
  EXPECT_GIVES(({0, 0, 0}), x, aclnnInplaceZero, x);
  EXPECT_TRUE(invalid(RUN(aclnnCast, x, ACL_INT64, out), "dtype is ACL_INT64, but out has ACL_INT32"));
  EXPECT_TRUE(invalid(RUN(aclnnInplaceCopy, x, twice), "aclnnInplaceCopy: "));
  EXPECT_TRUE(invalid(PLAN(aclnnInplaceFillScalar, twice, number(128, ACL_INT64)).status, "128 does not fit int8"));
}

TEST(Operators, UniformDependsOnSeedAndOffsetAlone) {
  const Dense x(ACL_FLOAT, {4000});
  const auto draw = [&](uint64_t seed, uint64_t offset) {
    EXPECT_EQ(RUN(aclnnInplaceUniform, x, 2, 4, seed, offset), ACL_SUCCESS) << aclGetRecentErrMsg();
    return x.values();
  };
  const Values first = draw(1, 0);
  EXPECT_TRUE(std::all_of(first.begin(), first.end(), [](double value) { return value >= 2 && value < 4; }));
  EXPECT_NEAR(std::count_if(first.begin(), first.end(), [](double value) { return value < 3; }), 2000, 150);
  EXPECT_NE(draw(2, 0), first);
  EXPECT_NE(draw(1, 4), first);
  EXPECT_NE(draw(UINT64_MAX, UINT64_MAX), first);
  EXPECT_EQ(draw(1, 0), first);
  EXPECT_TRUE(invalid(RUN(aclnnInplaceUniform, x, 4, 2, 1, 0), "above"));
  EXPECT_TRUE(invalid(RUN(aclnnInplaceUniform, Dense(ACL_INT32, {1}), 2, 4, 1, 0), "selfRef has dtype ACL_INT32"));
}

}  // namespace
}  // namespace client
