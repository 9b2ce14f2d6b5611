// Runs steps on every SIMD target and compares their results with references.
#include "harness.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdio>
#include <cstring>

#include "real_oracle.hpp"

namespace suanzi::test {
namespace {

Array run_everywhere(const std::string& name, const std::function<cpu::Step()>& find,
                     const std::vector<Array>& operands, DType result) {
  const void* in[kMaxArity];
  unsigned uniform = 0;
  size_t count = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    in[i] = operands[i].bytes.data();
    uniform |= operands[i].size() == 1 ? 1U << i : 0;
    count = std::max(count, operands[i].size());
  }
  Array best(result, count), other(result, count);
  find()(best.bytes.data(), in, uniform, count);
  for_each_target([&] {
    find()(other.bytes.data(), in, uniform, count);
    const size_t size = size_of(result);
    for (size_t i = 0; i < count; ++i) {
      if (std::memcmp(&best.bytes[i * size], &other.bytes[i * size], size) == 0) continue;
      ASSERT_TRUE(identical(best[i], other[i]))
          << name << describe(operands, i) << " is " << describe(other[i]) << ", not " << describe(best[i]);
    }
  });
  return best;
}

std::string name_of(Opcode opcode, DType dtype) {
  return std::string(traits_of(opcode).name) + " " + std::string(name_of(dtype));
}

double largest_error(double bound, Opcode opcode, const std::vector<Array>& operands, const ErrorOf& error) {
  const Array results = evaluate(opcode, operands);
  double largest = 0;
  int failures = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    Number values[kMaxArity];
    for (size_t k = 0; k < operands.size(); ++k) values[k] = operands[k][i];
    const double found = error(values, results[i]);
    largest = std::max(largest, found);
    if (found <= bound || ++failures > 4) continue;
    ADD_FAILURE() << name_of(opcode, operands.back().dtype) << describe(operands, i) << " is " << describe(results[i])
                  << ", off by " << found;
  }
  return largest;
}

}  // namespace

void for_each_target(const std::function<void()>& body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

bool identical(Number a, Number b) {
  const auto same = [](Real x, Real y) {
    return (std::isnan(x) && std::isnan(y)) || (x == y && std::signbit(x) == std::signbit(y));
  };
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

std::string describe(Number value) {
  char text[80];
  std::snprintf(text, sizeof(text), identical(value, value.real()) ? "%.20Lg" : "%.20Lg%+.20Lgi", value.real(),
                value.imag());
  return text;
}

std::string describe(const std::vector<Array>& operands, size_t i) {
  std::string text;
  for (const Array& operand : operands) text += (text.empty() ? "(" : ", ") + describe(operand[i]);
  return text + ")";
}

Array evaluate(Opcode opcode, const std::vector<Array>& operands) {
  const DType dtype = operands.back().dtype;
  return run_everywhere(
      name_of(opcode, dtype), [&] { return cpu::elementwise_step(opcode, dtype); }, operands,
      result_type(opcode, dtype));
}

Array cast(const Array& from, DType to) {
  const std::string name = std::string(name_of(from.dtype)) + " to " + std::string(name_of(to));
  return run_everywhere(name, [&] { return cpu::cast_step(from.dtype, to); }, {from}, to);
}

void expect_within(double bound, Opcode opcode, const std::vector<Array>& operands, const ErrorOf& error) {
  const double largest = largest_error(bound, opcode, operands, error);
  std::printf("%-24s %5.2f ULP\n", name_of(opcode, operands.back().dtype).c_str(), largest);
}

void expect_exact(Opcode opcode, const std::vector<Array>& operands, const Reference& reference) {
  const DType result = result_type(opcode, operands.back().dtype);
  largest_error(0, opcode, operands, [&](const Number* values, Number got) {
    return identical(got, rounded_to(result, reference(values))) ? 0 : 1;
  });
}

double ulps(DType dtype, Real got, Real want, Real scale) {
  return real_type(dtype) == DType::float32 ? ulp_error<float>(got, want, scale) : ulp_error<double>(got, want, scale);
}

}  // namespace suanzi::test
