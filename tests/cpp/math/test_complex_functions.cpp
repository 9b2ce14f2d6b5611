// The C library's long double functions follow Annex G, so they are the oracle for special values too.
#include <gtest/gtest.h>

#include <cmath>

#include "harness.hpp"

namespace suanzi::test {
namespace {

constexpr size_t kCount = 50'000;
constexpr DType kComplexTypes[] = {DType::complex64, DType::complex128};
constexpr double kWrong = std::numeric_limits<double>::infinity();

bool is_finite(Number z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }
bool is_infinite(Number z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

// Errors are in ULP of the modulus. With `any_sign`, zeros and infinities may have either sign.
double complex_ulps(DType dtype, Number got, Number want, bool any_sign) {
  const Real modulus = std::hypot(std::isnan(want.real()) ? 0 : want.real(), std::isnan(want.imag()) ? 0 : want.imag());
  const auto part = [&](Real a, Real b) {
    if (a == b && !any_sign) return ulps(dtype, a, b);
    if (any_sign && std::abs(a) == std::abs(b) && (a == 0 || std::isinf(a))) return 0.0;
    return ulps(dtype, a, b, modulus);
  };
  return std::hypot(part(got.real(), want.real()), part(got.imag(), want.imag()));
}

// Annex G leaves signs open only beside a NaN, or where an infinite argument has no limiting direction.
void check(Opcode opcode, double bound, Number (*reference)(Number), bool standard = true) {
  for (const DType dtype : kComplexTypes) {
    expect_within(bound, opcode, samples(dtype, 1, kCount), [&](const Number* z, Number got) {
      const Number want = reference(*z);
      const bool open = std::isnan(z->real()) || std::isnan(z->imag()) || std::isnan(want.real()) ||
                        std::isnan(want.imag()) || (std::isinf(z->real()) && std::isinf(z->imag()));
      return complex_ulps(dtype, got, want, open || !standard);
    });
  }
}

TEST(ComplexFunctions, OfTheStandard) {
  check(Opcode::sqrt, 3, [](Number z) { return std::sqrt(z); });
  check(Opcode::exp, 5, [](Number z) { return std::exp(z); });
  check(Opcode::log, 4, [](Number z) { return std::log(z); });
  check(Opcode::sin, 5, [](Number z) { return std::sin(z); });
  check(Opcode::cos, 5, [](Number z) { return std::cos(z); });
  check(Opcode::tan, 8, [](Number z) { return std::tan(z); });
  check(Opcode::sinh, 5, [](Number z) { return std::sinh(z); });
  check(Opcode::cosh, 5, [](Number z) { return std::cosh(z); });
  check(Opcode::tanh, 8, [](Number z) { return std::tanh(z); });
  check(Opcode::atan, 5, [](Number z) { return std::atan(z); });
}

// Each goes through an identity that does not cancel.
bool is_near_imaginary_axis(Number z) { return std::abs(z.real()) < 1 && is_finite(z); }
Number expm1(Number z) {
  return is_near_imaginary_axis(z) ? 2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L) : std::exp(z) - 1.0L;
}
Number log1p(Number z) { return std::abs(z) < 0.5 ? 2.0L * std::atanh(z / (2.0L + z)) : std::log(z + 1.0L); }
Number sigmoid(Number z) {
  if (is_near_imaginary_axis(z)) return std::exp(z / 2.0L) / (2.0L * std::cosh(z / 2.0L));
  return z.real() < 0 ? std::exp(z) / (1.0L + std::exp(z)) : 1.0L / (1.0L + std::exp(-z));
}

TEST(ComplexFunctions, BeyondTheStandard) {
  check(Opcode::expm1, 8, expm1, false);
  check(Opcode::log1p, 5, log1p, false);
  check(Opcode::sigmoid, 8, sigmoid, false);
}

TEST(ComplexFunctions, ModulusAngleAndSign) {
  for (const DType dtype : kComplexTypes) {
    const std::vector<Array> operands = samples(dtype, 1, kCount);
    expect_within(1.5, Opcode::abs, operands,
                  [&](const Number* z, Number got) { return ulps(dtype, got.real(), std::abs(*z)); });
    expect_within(3, Opcode::angle, operands,
                  [&](const Number* z, Number got) { return ulps(dtype, got.real(), std::arg(*z)); });
  }
  const auto sign = [](Number z) -> Number {
    if (std::isinf(z.real()) == std::isinf(z.imag())) return z == 0.0L ? 0 : z / std::abs(z);
    return std::isinf(z.real()) ? Number(std::copysign(1, z.real()), 0) : Number(0, std::copysign(1, z.imag()));
  };
  check(Opcode::sign, 3, sign, false);
}

// For operands that are not finite, Annex G only says whether the result is infinite, zero or neither.
double arithmetic_ulps(DType dtype, const Number* z, Number got, Number want) {
  if (is_finite(z[0]) && is_finite(z[1]) && is_finite(want)) return complex_ulps(dtype, got, want, true);
  if (!is_infinite(z[0]) && !is_infinite(z[1]) && z[1] != 0.0L) return is_finite(got) ? kWrong : 0;
  return is_infinite(got) == is_infinite(want) && (got == 0.0L) == (want == 0.0L) ? 0 : kWrong;
}

TEST(ComplexArithmetic, ProductsAndQuotients) {
  for (const DType dtype : kComplexTypes) {
    const std::vector<Array> operands = samples(dtype, 2, kCount);
    expect_within(3, Opcode::multiply, operands,
                  [&](const Number* z, Number got) { return arithmetic_ulps(dtype, z, got, z[0] * z[1]); });
    expect_within(5, Opcode::divide, operands,
                  [&](const Number* z, Number got) { return arithmetic_ulps(dtype, z, got, z[0] / z[1]); });

    const Array fused = evaluate(Opcode::multiply_add, {operands[0], operands[1], operands[0]});
    const Array separate = evaluate(Opcode::add, {evaluate(Opcode::multiply, operands), operands[0]});
    for (size_t i = 0; i < fused.size(); ++i) ASSERT_TRUE(identical(fused[i], separate[i])) << describe(operands, i);
  }
}

TEST(ComplexArithmetic, ANumberOverItselfIsOne) {
  Random random = seeded(7);
  for (const DType dtype : kComplexTypes) {
    const Array z(dtype, random_values(dtype, kCount, random));
    const Array quotient = evaluate(Opcode::divide, {z, z});
    for (size_t i = 0; i < z.size(); ++i) {
      if (z[i] == 0.0L || !is_finite(z[i])) continue;
      ASSERT_EQ(quotient[i], Number(1)) << describe(z[i]);
    }
  }
}

TEST(ComplexPow, WhileLongDoubleCanJudgeIt) {
  for (const auto& [dtype, limit] : {std::pair{DType::complex64, 0x1p24L}, {DType::complex128, 0x1p10L}}) {
    const auto error = [dtype, limit](const Number* z, Number got) {
      if (!(std::abs(z[1]) * (1 + std::abs(std::log(z[0]))) < limit)) return 0.0;
      const Number want = std::exp(z[1] * std::log(z[0]));
      if (std::abs(want) > (dtype == DType::complex64 ? 3e38 : 1e308)) return std::abs(got) > 1e38 ? 0 : kWrong;
      return complex_ulps(dtype, got, want, true);
    };
    expect_within(6, Opcode::pow, samples(dtype, 2, kCount), error);
    for (const Real exponent : {1.0, 2.0, 3.0, 0.5, -0.5, -1.0, -2.0, -5.0, 100.0, 2.5}) {
      expect_within(6, Opcode::pow, {samples(dtype, 1, kCount / 10)[0], {dtype, Numbers{exponent}}}, error);
    }
  }
}

TEST(ComplexPow, SmallIntegerExponentsAndLimitsAreExact) {
  const Number cases[][3] = {{{1, 1}, 2, {0, 2}},
                             {{1, 1}, 8, 16},
                             {{3, -4}, 5, {-237, 3116}},
                             {{0, 1}, 127, {0, -1}},
                             {{0, 2}, -3, {0, 0.125}},
                             {-4, 0.5, {0, 2}},
                             {0, 0, 1},
                             {{kNaN, kInfinity}, 0, 1},
                             {0, 3, 0},
                             {0, {2.5, 1}, 0},
                             {0, -2.5, kInfinity},
                             {kInfinity, 3, kInfinity},
                             {kInfinity, -3, 0}};
  for (const DType dtype : kComplexTypes) {
    for (const auto& [z, w, want] : cases) {
      EXPECT_EQ(evaluate(Opcode::pow, {{dtype, Numbers{z}}, {dtype, Numbers{w}}})[0], want) << z << w;
    }
  }
}

}  // namespace
}  // namespace suanzi::test
