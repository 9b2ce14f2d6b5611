// Arrays of any dtype, encoded and decoded without the product's casts, and the values to fill them with.
#include <cmath>
#include <cstring>

#include "harness.hpp"

namespace suanzi::test {
namespace {

struct Format {
  int digits, bias;
};

Format format_of(DType dtype) {
  if (dtype == DType::float16) return {11, 15};
  if (dtype == DType::bfloat16) return {8, 127};
  return real_type(dtype) == DType::float32 ? Format{24, 127} : Format{53, 1023};
}

Real largest(Format format) { return std::ldexp(2 - std::ldexp(1.0L, 1 - format.digits), format.bias); }

int exponent_in(Format format, Real x) { return x == 0 ? 1 - format.bias : std::max(std::ilogb(x), 1 - format.bias); }

Real round_float(Format format, Real x) {
  if (format.digits == 53) return static_cast<double>(x);
  if (format.digits == 24) return static_cast<float>(x);
  if (!std::isfinite(x)) return x;
  const int last_place = exponent_in(format, x) + 1 - format.digits;
  const Real rounded = std::ldexp(std::rint(std::ldexp(x, -last_place)), last_place);
  return std::abs(rounded) > largest(format) ? rounded * kInfinity : rounded;
}

uint16_t encode_half(Format format, Real x) {
  const int mantissa = format.digits - 1, sign = std::signbit(x) ? 0x8000 : 0;
  if (!std::isfinite(x)) return sign | (2 * format.bias + 1) << mantissa | (std::isnan(x) ? 1 : 0);
  const int exponent = exponent_in(format, x);
  return sign |
         (((exponent + format.bias - 1) << mantissa) + static_cast<int>(std::ldexp(std::abs(x), mantissa - exponent)));
}

Real decode_half(Format format, uint16_t bits) {
  const int mantissa = format.digits - 1, field = (bits & 0x7fff) >> mantissa, fraction = bits & ((1 << mantissa) - 1);
  Real size =
      std::ldexp(Real(field == 0 ? fraction : fraction + (1 << mantissa)), std::max(field, 1) - format.bias - mantissa);
  if (field == 2 * format.bias + 1) size = fraction == 0 ? kInfinity : kNaN;
  return bits >> 15 != 0 ? -size : size;
}

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void write(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

Real decode(DType dtype, const std::byte* from) {
  if (dtype == DType::float32) return read<float>(from);
  if (dtype == DType::float64) return read<double>(from);
  if (is_half(dtype)) return decode_half(format_of(dtype), read<uint16_t>(from));
  uint64_t bits = 0;
  std::memcpy(&bits, from, size_of(dtype));
  return dtype == DType::boolean ? Real(bits != 0) : wrapped_to(dtype, bits);
}

void encode(DType dtype, Real x, std::byte* to) {
  if (dtype == DType::float32) return write(to, static_cast<float>(x));
  if (dtype == DType::float64) return write(to, static_cast<double>(x));
  if (is_half(dtype)) return write(to, encode_half(format_of(dtype), x));
  const uint64_t bits = x < 0 ? static_cast<uint64_t>(static_cast<int64_t>(x)) : static_cast<uint64_t>(x);
  std::memcpy(to, &bits, size_of(dtype));
}

Real lowest_integer(DType dtype) { return is_unsigned(dtype) ? 0 : -std::ldexp(1.0L, 8 * size_of(dtype) - 1); }
Real highest_integer(DType dtype) { return lowest_integer(dtype) + (std::ldexp(1.0L, 8 * size_of(dtype)) - 1); }

Real random_float(Format format, Random& random) {
  const Real unit = std::ldexp(static_cast<Real>(static_cast<int64_t>(random())), -63);
  const int range = format.bias + format.digits;
  switch (random() % 8) {
    case 0:
    case 1:
      return std::ldexp(unit, static_cast<int>(random() % (range + format.bias + 2)) - range);
    case 2:
      return unit * range * 0.7L;  // where exp is in range
    case 3:
      return std::ldexp(unit, static_cast<int>(random() % 100) - 50);
    case 4:
      return static_cast<int>(random() % 9) - 4 + std::ldexp(unit, -static_cast<int>(random() % format.digits));
    default:
      return std::ldexp(unit, static_cast<int>(random() % 6));
  }
}

}  // namespace

Real wrapped_to(DType dtype, uint64_t bits) {
  const int unused = 64 - 8 * size_of(dtype);
  return is_unsigned(dtype) ? Real(bits << unused >> unused) : Real(static_cast<int64_t>(bits << unused) >> unused);
}

Number rounded_to(DType dtype, Number value) {
  const Real x = value.real();
  if (dtype == DType::boolean) return x != 0 || value.imag() != 0 ? 1 : 0;
  if (kind_of(dtype) == Kind::integer) {
    return std::isnan(x) ? 0 : std::min(std::max(std::trunc(x), lowest_integer(dtype)), highest_integer(dtype)) + 0;
  }
  const Format format = format_of(dtype);
  return {round_float(format, x), kind_of(dtype) == Kind::complex ? round_float(format, value.imag()) : 0};
}

Array::Array(DType dtype, const Numbers& values) : Array(dtype, values.size()) {
  for (size_t i = 0; i < values.size(); ++i) {
    const Number value = rounded_to(dtype, values[i]);
    std::byte* element = &bytes[i * size_of(dtype)];
    encode(real_type(dtype), value.real(), element);
    if (kind_of(dtype) == Kind::complex) encode(real_type(dtype), value.imag(), element + size_of(dtype) / 2);
  }
}

Number Array::operator[](size_t i) const {
  const std::byte* element = &bytes[size() == 1 ? 0 : i * size_of(dtype)];
  if (kind_of(dtype) != Kind::complex) return decode(dtype, element);
  return {decode(real_type(dtype), element), decode(real_type(dtype), element + size_of(dtype) / 2)};
}

std::vector<DType> all_dtypes() {
  std::vector<DType> dtypes(kDTypeCount);
  for (int i = 0; i < kDTypeCount; ++i) dtypes[i] = static_cast<DType>(i);
  return dtypes;
}

std::vector<DType> dtypes_of(Opcode opcode) {
  std::vector<DType> dtypes = all_dtypes();
  std::erase_if(dtypes, [&](DType dtype) { return !accepts(opcode, dtype); });
  return dtypes;
}

Numbers special_values(DType dtype) {
  if (dtype == DType::boolean) return {0, 1};
  if (kind_of(dtype) == Kind::integer) {
    const Real low = lowest_integer(dtype), high = highest_integer(dtype), width = 8 * size_of(dtype);
    return {0, 1, -1, 2, -2, 3, -3, 7, -7, width - 1, width, width + 1, low, low + 1, high, high - 1, high / 2 + 1};
  }
  const Format format = format_of(dtype);
  const Real normal = std::ldexp(1.0L, 1 - format.bias), epsilon = std::ldexp(1.0L, 1 - format.digits);
  std::vector<Real> sizes = {0, normal * epsilon, 0.5, 1, 2, largest(format), kInfinity};
  if (kind_of(dtype) == Kind::floating)
    sizes.insert(sizes.end(), {normal, 1 - epsilon / 2, 2.5, 3, 5, 1 / epsilon + 1});
  std::vector<Real> parts = {kNaN};
  for (const Real size : sizes) parts.insert(parts.end(), {size, -size});
  if (kind_of(dtype) == Kind::floating) return {parts.begin(), parts.end()};
  Numbers values;
  for (const Real re : parts) {
    for (const Real im : parts) values.emplace_back(re, im);
  }
  return values;
}

Numbers random_values(DType dtype, size_t count, Random& random) {
  Numbers values(count);
  for (Number& value : values) {
    if (dtype == DType::boolean) {
      value = random() % 2;
    } else if (kind_of(dtype) == Kind::integer) {
      const auto bits = static_cast<int64_t>(random());
      value = wrapped_to(dtype, bits >> (63 - random() % (8 * static_cast<size_t>(size_of(dtype)))));
    } else {
      value.real(random_float(format_of(dtype), random));
      if (kind_of(dtype) == Kind::complex) value.imag(random_float(format_of(dtype), random));
    }
  }
  return values;
}

std::vector<Array> samples(DType dtype, int arity, size_t count) {
  Random random = seeded(1);
  const Numbers special = special_values(dtype);
  const auto combinations = static_cast<size_t>(std::pow(special.size(), arity));
  std::vector<Array> operands;
  for (size_t period = 1; period < combinations; period *= special.size()) {
    Numbers values(combinations);
    for (size_t i = 0; i < combinations; ++i) values[i] = special[i / period % special.size()];
    const Numbers rest = random_values(dtype, count, random);
    values.insert(values.end(), rest.begin(), rest.end());
    operands.emplace_back(dtype, values);
  }
  return operands;
}

Array every_half(DType dtype) {
  Array array(dtype, size_t{1} << 16);
  for (size_t bits = 0; bits < array.size(); ++bits) write(&array.bytes[2 * bits], static_cast<uint16_t>(bits));
  return array;
}

}  // namespace suanzi::test
