#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "harness.hpp"
#include "real_oracle.hpp"

namespace suanzi::test {
namespace {

constexpr size_t kCount = 200'000;
constexpr DType kFloats[] = {DType::float32, DType::float64};

void check(const RealFunction<Real>& function, const Array& inputs) {
  const DType dtype = inputs.dtype;
  const double bound = dtype == DType::float32 ? function.float_bound : function.double_bound;
  expect_within(bound, function.opcode, {inputs}, [&](const Number* operands, Number got) {
    const Real x = operands->real(), want = function.reference(x);
    const bool among_zeros = function.opcode == Opcode::lgamma && dtype == DType::float64 && x < 0 && x > -16;
    return ulps(dtype, got.real(), want, among_zeros ? std::max(std::abs(want), 4.0L) : want);
  });
}

TEST(RealFunctions, AcrossTheRange) {
  for (const DType dtype : kFloats) {
    const Array inputs = samples(dtype, 1, kCount)[0];
    for (const auto& function : kRealFunctions<Real>) check(function, inputs);
  }
}

TEST(RealFunctions, NextToMultiplesOfHalfPi) {
  // The first two are the double and the float that lie closest to one.
  Numbers values = {0x1.6ac5b262ca1ffp849L, 0x1.f37c8ap95L};
  Random random = seeded(5);
  for (int i = 0; i < 50'000; ++i) values.emplace_back(Real(random() >> (8 + i % 56)) * std::numbers::pi_v<Real> / 2);
  for (const auto& function : kRealFunctions<Real>) {
    if (function.opcode != Opcode::sin && function.opcode != Opcode::cos && function.opcode != Opcode::tan) continue;
    for (const DType dtype : kFloats) check(function, {dtype, values});
  }
}

TEST(RealFunctions, FactorialsAreExact) {
  for (const DType dtype : kFloats) {
    Real factorial = 1;
    for (int n = 1; n <= 23; factorial *= n++) {
      EXPECT_EQ(evaluate(Opcode::gamma, {{dtype, Numbers{Real(n)}}})[0], rounded_to(dtype, factorial)) << n;
    }
  }
}

TEST(RealFunctions, SaturateExactly) {
  for (const DType dtype : kFloats) {
    for (const Opcode opcode : {Opcode::erf, Opcode::tanh, Opcode::sigmoid}) {
      expect_exact(opcode, {{dtype, {50, 1e30, kInfinity}}}, [](const Number*) { return 1; });
    }
    for (const Opcode opcode : {Opcode::erf, Opcode::tanh, Opcode::elu, Opcode::expm1}) {
      expect_exact(opcode, {{dtype, {-50, -1e30, -kInfinity}}}, [](const Number*) { return -1; });
    }
  }
}

TEST(RealFunctions, Atan2AndPolar) {
  for (const DType dtype : kFloats) {
    const std::vector<Array> operands = samples(dtype, 2, kCount);
    expect_within(3, Opcode::atan2, operands, [&](const Number* x, Number got) {
      return ulps(dtype, got.real(), std::atan2(x[0].real(), x[1].real()));
    });
    expect_within(4, Opcode::polar, operands, [&](const Number* x, Number got) {
      return std::max(ulps(dtype, got.real(), x[0].real() * std::cos(x[1].real())),
                      ulps(dtype, got.imag(), x[0].real() * std::sin(x[1].real())));
    });
  }
}

void check_pow(const std::vector<Array>& operands) {
  expect_within(1.5, Opcode::pow, operands, [&](const Number* x, Number got) {
    return ulps(operands[0].dtype, got.real(), std::pow(x[0].real(), x[1].real()));
  });
}

TEST(Pow, AcrossTheRange) {
  for (const DType dtype : kFloats) {
    const std::vector<Array> operands = samples(dtype, 2, kCount);
    check_pow(operands);
    for (const Real exponent : {2.0, 3.0, 0.5, -0.5, -1.0, -2.0, 2.5, -7.0}) {
      check_pow({samples(dtype, 1, kCount / 10)[0], {dtype, Numbers{exponent}}});
    }
  }
}

TEST(Pow, WhereTheExponentMagnifiesTheLogarithmsError) {
  Random random = seeded(6);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (const auto& [dtype, range] : {std::pair{DType::float32, 104}, {DType::float64, 746}}) {
    Numbers bases, exponents;
    for (size_t i = 0; i < kCount; ++i) {
      bases.push_back(rounded_to(dtype, std::exp(std::ldexp(unit(random), 4 - static_cast<int>(i % 12)))));
      exponents.emplace_back(unit(random) * range / std::log(bases.back().real()));
    }
    check_pow({{dtype, bases}, {dtype, exponents}});
  }
}

TEST(Pow, IsExactWhereTheResultCanBe) {
  for (const auto& [dtype, limit] : {std::pair{DType::float32, 0x1p24L}, {DType::float64, 0x1p53L}}) {
    Numbers bases, exponents;
    for (int base = -300; base <= 300; ++base) {
      for (int exponent = 0; exponent < 53 && std::pow(Real(std::abs(base)), exponent) <= limit; ++exponent) {
        bases.emplace_back(base);
        exponents.emplace_back(exponent);
      }
    }
    expect_exact(Opcode::pow, {{dtype, bases}, {dtype, exponents}},
                 [](const Number* x) { return std::pow(x[0].real(), x[1].real()); });
  }
}

Real power_reference(Real base, Real exponent) {
  if (std::isnan(exponent) || (std::isinf(exponent) && base == 1)) return kNaN;
  if (base == 0) return exponent > 0 ? 0 : kInfinity;
  if (base < 0 && (std::isinf(exponent) || std::floor(exponent) != exponent)) return kNaN;
  return std::pow(base, exponent);
}

TEST(Power, FollowsItsTableOfSpecialValues) {
  for (const DType dtype : kFloats) {
    const auto error = [&](const Number* x, Number got) {
      if (x[1].real() == 0) return 0.0;  // Power never sends that exponent here.
      const Real a = x[0].real(), b = x[2].real(), c = x[3].real();
      const Real base = dtype == DType::float32 ? std::fmaf(a, b, c) : std::fma(double(a), double(b), double(c));
      return ulps(dtype, got.real(), power_reference(base, x[1].real()));
    };
    const std::vector<Array> pairs = samples(dtype, 2, kCount / 4);
    expect_within(1.5, Opcode::power, {pairs[0], pairs[1], {dtype, Numbers{1}}, {dtype, Numbers{-0.0}}}, error);
    for (const Real exponent : {2.5, -1.5, -3.0, 0.5}) {
      const auto one = [&](Real value) { return Array(dtype, Numbers{value}); };
      expect_within(1.5, Opcode::power, {pairs[0], one(exponent), one(0.3), one(0.7)}, error);
    }
  }
}

// gain * expm1(t), where exp(t) may be finite and yet too large even for long double.
Real scaled_expm1(Real gain, Real t) { return gain * std::expm1(std::isinf(t) ? t : std::min(t, 5000.0L)); }

TEST(Elu, CeluForEveryAlpha) {
  for (const DType dtype : kFloats) {
    const auto error = [&](const Number* operand, Number got) {
      const Real x = operand[0].real(), alpha = operand[1].real();
      if (!(alpha > 0 && alpha < kInfinity)) return 0.0;  // The operator refuses these.
      return ulps(dtype, got.real(), x > 0 ? x : scaled_expm1(alpha, x / alpha));
    };
    const std::vector<Array> operands = samples(dtype, 2, kCount);
    expect_within(4, Opcode::celu, {operands[0], evaluate(Opcode::abs, {operands[1]})}, error);

    // The curved part, for an alpha of every binade.
    Numbers inputs, alphas;
    for (int exponent = -1074; exponent < 1024; ++exponent) {
      for (const Real ratio : {-1e-9, -0.01, -0.4, -3.0}) {
        alphas.emplace_back(std::ldexp(1.7L, exponent));
        inputs.push_back(alphas.back() * ratio);
      }
    }
    expect_within(4, Opcode::celu, {{dtype, inputs}, {dtype, alphas}}, error);
  }
}

TEST(Elu, ScaledForEveryParameter) {
  for (const DType dtype : kFloats) {
    const auto error = [&](const Number* operand, Number got) {
      const Real x = operand[0].real(), alpha = operand[1].real(), scale = operand[2].real();
      const Real input_scale = operand[3].real();
      if (!std::isfinite(alpha) || !std::isfinite(input_scale)) return 0.0;  // The operator has its own rule for these.
      return ulps(dtype, got.real(), x > 0 ? scale * x : scaled_expm1(alpha * scale, x * input_scale));
    };
    expect_within(4, Opcode::scaled_elu, samples(dtype, 4, kCount), error);
    const Array one(dtype, Numbers{1});
    expect_within(1.5, Opcode::scaled_elu, {samples(dtype, 1, kCount)[0], one, one, one}, error);
  }
}

// Every input of a half type, widened, computed and narrowed, is within 0.51 ULP of the true value.
void check_halves(Opcode opcode, const Numbers& parameters, const std::function<Real(Real)>& reference) {
  for (const auto& [half, digits, least] : {std::tuple{DType::float16, 11, -14}, {DType::bfloat16, 8, -126}}) {
    const Array inputs = every_half(half);
    std::vector<Array> operands = {cast(inputs, DType::float32)};
    for (const Number parameter : parameters) operands.emplace_back(DType::float32, Numbers{parameter});
    const Array results = cast(evaluate(opcode, operands), half);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Real got = results[i].real(), want = reference(inputs[i].real());
      if (identical(got, rounded_to(half, want))) continue;
      ASSERT_TRUE(std::isfinite(want) && want != 0 &&
                  std::abs(got - want) < std::ldexp(0.51L, std::max(std::ilogb(want), least) + 1 - digits))
          << traits_of(opcode).name << " " << name_of(half) << describe({inputs}, i) << " is " << describe(got);
    }
  }
}

TEST(HalfTypes, EveryInput) {
  for (const auto& function : kRealFunctions<Real>) check_halves(function.opcode, {}, function.reference);
  for (const Real alpha : {0.5L, 3.0L}) {
    check_halves(Opcode::celu, {alpha}, [&](Real x) { return x > 0 ? x : alpha * std::expm1(x / alpha); });
  }
  check_halves(Opcode::scaled_elu, {1.5, 2, 0.75}, [](Real x) { return x > 0 ? 2 * x : 3 * std::expm1(x * 0.75L); });
}

}  // namespace
}  // namespace suanzi::test
