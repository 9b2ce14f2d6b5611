#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "cpu/simd/steps.hpp"

namespace suanzi::test {

// Holds any element of any dtype exactly.
using Real = long double;
using Number = std::complex<Real>;
using Numbers = std::vector<Number>;
using Random = std::mt19937_64;

inline Random seeded(uint64_t seed) { return Random(seed); }

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

// `value` as `dtype` holds it: rounded to nearest even, saturated from a float, and 0 or 1 for bool.
Number rounded_to(DType dtype, Number value);
// The low bits of an integer, as an integer dtype reads them.
Real wrapped_to(DType dtype, uint64_t bits);

struct Array {
  DType dtype;
  std::vector<std::byte> bytes;

  Array(DType dtype, size_t count) : dtype(dtype), bytes(count * size_of(dtype)) {}
  Array(DType dtype, const Numbers& values);  // rounds them
  size_t size() const { return bytes.size() / size_of(dtype); }
  Number operator[](size_t i) const;
};

std::vector<DType> all_dtypes();
std::vector<DType> dtypes_of(Opcode opcode);

// Zeros, infinities, NaN, the ends of the range and other awkward values.
Numbers special_values(DType dtype);
// A mixture of every magnitude with the moderate ones where functions bend.
Numbers random_values(DType dtype, size_t count, Random& random);
// Every combination of special values, followed by `count` random ones.
std::vector<Array> samples(DType dtype, int arity, size_t count);
// The 65,536 bit patterns of a half type.
Array every_half(DType dtype);

// Calls `body` once for each SIMD target that this processor runs, with lookups going to that target.
void for_each_target(const std::function<void()>& body);

// Equal, with the same signs of zero, or NaN alike.
bool identical(Number a, Number b);
std::string describe(const std::vector<Array>& operands, size_t i);
std::string describe(Number value);

// These run on every target, and fail the test unless all agree exactly. An operand of one element is uniform.
Array evaluate(Opcode opcode, const std::vector<Array>& operands);
Array cast(const Array& from, DType to);

// Fails the test unless error(operands, result) <= bound at every element, and prints the largest.
using ErrorOf = std::function<double(const Number* operands, Number got)>;
void expect_within(double bound, Opcode opcode, const std::vector<Array>& operands, const ErrorOf& error);
// Fails the test unless each result is identical to the reference, rounded to the result's dtype.
using Reference = std::function<Number(const Number* operands)>;
void expect_exact(Opcode opcode, const std::vector<Array>& operands, const Reference& reference);

// ulp_error for the parts of a float or complex dtype.
double ulps(DType dtype, Real got, Real want, Real scale);
inline double ulps(DType dtype, Real got, Real want) { return ulps(dtype, got, want, want); }

}  // namespace suanzi::test
