// The opcodes whose results are exact or correctly rounded.
#include <gtest/gtest.h>

#include <cmath>

#include "harness.hpp"

namespace suanzi::test {
namespace {

__extension__ using Wide = __int128;
constexpr size_t kCount = 20'000;

std::vector<Array> samples_for(Opcode opcode, DType dtype) { return samples(dtype, traits_of(opcode).arity, kCount); }

void check_integers(Opcode opcode, Wide (*reference)(Wide a, Wide b, Wide c)) {
  for (const DType dtype : dtypes_of(opcode)) {
    if (kind_of(dtype) != Kind::integer) continue;
    expect_exact(opcode, samples_for(opcode, dtype), [&](const Number* x) {
      return wrapped_to(dtype, static_cast<uint64_t>(reference(x[0].real(), x[1].real(), x[2].real())));
    });
  }
}

// `reference` computes in the operands' own type, so that it rounds once.
template <class Function>
void check_floats(Opcode opcode, Function reference) {
  expect_exact(opcode, samples_for(opcode, DType::float32), [&](const Number* x) -> Real {
    return reference(float(x[0].real()), float(x[1].real()), float(x[2].real()));
  });
  expect_exact(opcode, samples_for(opcode, DType::float64), [&](const Number* x) -> Real {
    return reference(double(x[0].real()), double(x[1].real()), double(x[2].real()));
  });
}

void check_every_dtype(Opcode opcode, const Reference& reference) {
  for (const DType dtype : dtypes_of(opcode)) expect_exact(opcode, samples_for(opcode, dtype), reference);
}

Wide floored_quotient(Wide a, Wide b) { return b == 0 ? 0 : (a - (a % b + b) % b) / b; }
Wide low_product(Wide a, Wide b) { return static_cast<uint64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b)); }

Wide wrapping_power(Wide base, Wide exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? wrapping_power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const Wide root = wrapping_power(base, exponent / 2);
  return low_product(low_product(root, root), exponent % 2 == 0 ? 1 : base);
}

TEST(Integers, ArithmeticWraps) {
  check_integers(Opcode::negative, [](Wide a, Wide, Wide) { return -a; });
  check_integers(Opcode::abs, [](Wide a, Wide, Wide) { return a < 0 ? -a : a; });
  check_integers(Opcode::sign, [](Wide a, Wide, Wide) -> Wide { return (a > 0) - (a < 0); });
  check_integers(Opcode::add, [](Wide a, Wide b, Wide) { return a + b; });
  check_integers(Opcode::subtract, [](Wide a, Wide b, Wide) { return a - b; });
  check_integers(Opcode::multiply, [](Wide a, Wide b, Wide) { return low_product(a, b); });
  check_integers(Opcode::multiply_add, [](Wide a, Wide b, Wide c) { return low_product(a, b) + c; });
  check_integers(Opcode::pow, [](Wide a, Wide b, Wide) { return wrapping_power(a, b); });
}

TEST(Integers, DivisionFloorsAndNeverTraps) {
  check_integers(Opcode::floor_divide, [](Wide a, Wide b, Wide) { return floored_quotient(a, b); });
  check_integers(Opcode::remainder, [](Wide a, Wide b, Wide) { return b == 0 ? 0 : (a % b + b) % b; });
}

TEST(Integers, DivisionNextToMultiples) {
  Random random = seeded(2);
  for (const DType dtype : {DType::int16, DType::uint16, DType::int32, DType::uint32, DType::int64}) {
    const int bits = std::min(8 * size_of(dtype), 50) - (is_unsigned(dtype) ? 0 : 1);
    Numbers a, b;
    for (size_t i = 0; i < kCount; ++i) {
      const uint64_t divisor = (random() >> (63 - random() % (bits - 1))) + 1;
      const Real sign = !is_unsigned(dtype) && random() % 2 == 0 ? -1 : 1;
      const uint64_t multiple = (random() >> (64 - bits)) / divisor * divisor;
      a.emplace_back(sign * Real(multiple) - Real(random() % 2));
      b.emplace_back(divisor);
    }
    expect_exact(Opcode::floor_divide, {{dtype, a}, {dtype, b}},
                 [](const Number* x) { return Real(floored_quotient(x[0].real(), x[1].real())); });
  }
}

TEST(Integers, Bits) {
  check_integers(Opcode::bitwise_and, [](Wide a, Wide b, Wide) { return a & b; });
  check_integers(Opcode::bitwise_or, [](Wide a, Wide b, Wide) { return a | b; });
  check_integers(Opcode::bitwise_xor, [](Wide a, Wide b, Wide) { return a ^ b; });
  check_integers(Opcode::shift_left, [](Wide a, Wide n, Wide) { return n < 0 || n > 63 ? 0 : a << n; });
  check_integers(Opcode::shift_right, [](Wide a, Wide n, Wide) { return a >> (n < 0 || n > 64 ? 64 : n); });
}

TEST(Floats, ArithmeticRoundsOnce) {
  check_floats(Opcode::negative, [](auto a, auto, auto) { return -a; });
  check_floats(Opcode::abs, [](auto a, auto, auto) { return std::abs(a); });
  check_floats(Opcode::sign, [](auto a, auto, auto) { return std::isnan(a) ? a : (a > 0) - (a < 0); });
  check_floats(Opcode::sqrt, [](auto a, auto, auto) { return std::sqrt(a); });
  check_floats(Opcode::angle, [](auto a, auto, auto) { return std::atan2(decltype(a){0}, a); });
  check_floats(Opcode::add, [](auto a, auto b, auto) { return a + b; });
  check_floats(Opcode::subtract, [](auto a, auto b, auto) { return a - b; });
  check_floats(Opcode::multiply, [](auto a, auto b, auto) { return a * b; });
  check_floats(Opcode::divide, [](auto a, auto b, auto) { return a / b; });
  check_floats(Opcode::multiply_add, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

TEST(Floats, MultiplyAddBreaksTiesByItsLastBits) {
  for (const auto& [dtype, epsilon] : {std::pair{DType::float32, 0x1p-23L}, {DType::float64, 0x1p-52L}}) {
    const std::vector<Array> operands = {
        {dtype, Numbers{1 + epsilon}}, {dtype, Numbers{(1 - epsilon) * epsilon / 2}}, {dtype, Numbers{1 + epsilon}}};
    EXPECT_EQ(evaluate(Opcode::multiply_add, operands)[0].real(), 1 + epsilon);
  }
}

TEST(Floats, RemainderTakesTheDivisorsSign) {
  check_floats(Opcode::remainder, [](auto a, auto b, auto) {
    const auto rest = std::fmod(a, b);
    return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
  });
}

TEST(Floats, FloorDivideFloorsTheTrueQuotient) {
  check_floats(Opcode::floor_divide, [](auto a, auto b, auto) -> Real {
    const auto quotient = a / b;
    if (std::isinf(a) && b != 0) return kNaN;
    if (a == 0 || !(std::abs(quotient) <= 2 / std::numeric_limits<decltype(a)>::epsilon())) return quotient;
    const Real rest = std::fmod(a, b), truncated = std::rint((a - rest) / b);
    return std::copysign(truncated - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0), quotient);
  });
}

Real larger(Real a, Real b) { return std::isnan(b) || b > a ? b : a; }
Real smaller(Real a, Real b) { return std::isnan(b) || b < a ? b : a; }

TEST(Order, ExtremesPropagateNaN) {
  check_every_dtype(Opcode::maximum, [](const Number* x) { return larger(x[0].real(), x[1].real()); });
  check_every_dtype(Opcode::minimum, [](const Number* x) { return smaller(x[0].real(), x[1].real()); });
  check_every_dtype(Opcode::clip,
                    [](const Number* x) { return smaller(larger(x[0].real(), x[1].real()), x[2].real()); });
}

TEST(Order, Predicates) {
  check_every_dtype(Opcode::equal, [](const Number* x) { return x[0] == x[1]; });
  check_every_dtype(Opcode::not_equal, [](const Number* x) { return x[0] != x[1]; });
  check_every_dtype(Opcode::less, [](const Number* x) { return x[0].real() < x[1].real(); });
  check_every_dtype(Opcode::less_equal, [](const Number* x) { return x[0].real() <= x[1].real(); });
  check_every_dtype(Opcode::isnan, [](const Number* x) { return std::isnan(x->real()) || std::isnan(x->imag()); });
  check_every_dtype(Opcode::isfinite,
                    [](const Number* x) { return std::isfinite(x->real()) && std::isfinite(x->imag()); });
}

Array noisy_bools(size_t count, Random& random) {
  Array array(DType::boolean, count);
  for (std::byte& byte : array.bytes) byte = static_cast<std::byte>(random() % 2 * random());
  return array;
}

TEST(Bools, WhereSelectsInEveryDType) {
  Random random = seeded(3);
  for (const DType dtype : dtypes_of(Opcode::where)) {
    std::vector<Array> operands = samples(dtype, 2, kCount);
    operands.insert(operands.begin(), noisy_bools(operands[0].size(), random));
    expect_exact(Opcode::where, operands, [](const Number* x) { return x[0].real() != 0 ? x[1] : x[2]; });
  }
}

TEST(Bools, AnyByteButZeroIsTrueAndResultsAreZeroOrOne) {
  Random random = seeded(4);
  for (int code = 0; code < kOpcodeCount; ++code) {
    if (!accepts(Opcode(code), DType::boolean)) continue;
    std::vector<Array> noisy, clean;
    for (int i = 0; i < kOpcodes[code].arity; ++i) {
      clean.push_back(noisy.emplace_back(noisy_bools(1000, random)));
      for (std::byte& byte : clean.back().bytes) byte = std::min(byte, std::byte{1});
    }
    EXPECT_EQ(evaluate(Opcode(code), noisy).bytes, evaluate(Opcode(code), clean).bytes) << kOpcodes[code].name;
  }
  const Array noisy = noisy_bools(1000, random);
  for (const DType dtype : all_dtypes()) {
    if (dtype == DType::boolean) continue;
    const Array converted = cast(noisy, dtype);
    for (size_t i = 0; i < noisy.size(); ++i) ASSERT_EQ(converted[i], noisy[i]) << name_of(dtype);
  }
}

TEST(ComplexParts, AreExact) {
  check_every_dtype(Opcode::real, [](const Number* x) { return x->real(); });
  check_every_dtype(Opcode::imag, [](const Number* x) { return x->imag(); });
  check_every_dtype(Opcode::conj, [](const Number* x) { return std::conj(*x); });
  check_every_dtype(Opcode::complex, [](const Number* x) { return Number(x[0].real(), x[1].real()); });
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    using Double = std::complex<double>;  // A sum of floats may be rounded to double first without harm.
    expect_exact(Opcode::negative, samples(dtype, 1, kCount), [](const Number* x) { return -*x; });
    expect_exact(Opcode::add, samples(dtype, 2, kCount), [](const Number* x) { return Double(x[0]) + Double(x[1]); });
    expect_exact(Opcode::subtract, samples(dtype, 2, kCount),
                 [](const Number* x) { return Double(x[0]) - Double(x[1]); });
  }
}

// The known answers published with Random123 for Philox4x32-10.
TEST(RandomBits, MatchPhilox) {
  const auto words = [](uint64_t a, uint64_t b, uint64_t c) {
    return Array(DType::uint64, {Real(a), Real(b), Real(c)});
  };
  const Array got = evaluate(
      Opcode::random_bits,
      {words(0, ~0ULL, 0x85a308d3243f6a88), words(0, ~0ULL, 0x0370734413198a2e), words(0, ~0ULL, 0x299f31d0a4093822)});
  EXPECT_EQ(got.bytes, words(0xe169c58d6627e8d5, 0x41c83b0e408f276d, 0x94fdccebd16cfe09).bytes);
}

}  // namespace
}  // namespace suanzi::test
