#include "ops/random.hpp"

#include <cmath>
#include <numbers>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/promotion.hpp"
#include "ops/random_bits.hpp"
#include "plan/backend.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::random {
namespace {

// The traced words of a sequence, of which each element of `shape` takes the next `per_element`.
struct Words {
  const Dims& shape;
  const Tensor& key;
  const Tensor& stream;
  int per_element;

  Tensor operator[](int index) const {
    Tensor position = ir::iota(shape);
    if (per_element > 1) position = position * per_element;
    if (index > 0) position = position + index;
    return ir::elementwise(Opcode::random_bits, {ir::cast(position, DType::uint64), convert(stream, DType::uint64),
                                                 convert(key, DType::uint64)});
  }
};

Tensor multiply_add(const Tensor& a, const Tensor& b, const Tensor& c) {
  return ir::elementwise(Opcode::multiply_add, {a, convert(b, a.dtype()), convert(c, a.dtype())});
}

// The low bits of `words` as a signed integer of the width of the float `dtype`, converted to it.
Tensor as_float(const Tensor& words, DType dtype) {
  return ir::cast(ir::cast(words, dtype == DType::float32 ? DType::int32 : DType::int64), dtype);
}

// The number before x among those of `dtype`. x has the dtype that `dtype` computes in, as has the result.
Tensor previous_float(const Tensor& x, DType dtype) {
  const int precision = precision_of(dtype);
  const int least_normal = dtype == DType::float16 ? -14 : dtype == DType::float64 ? -1022 : -126;
  // This step is 0.625 to 1.25 times the gap below x, so it rounds to the gap.
  const Tensor stepped = multiply_add(abs(x), std::ldexp(-1.25, -precision), x);
  return ir::cast(ir::cast(minimum(stepped, x - std::ldexp(1.0, least_normal + 1 - precision)), dtype), x.dtype());
}

// The bounds are rank 0, and of the result's float dtype.
Tensor real_uniform(const Tensor& words, const Tensor& rounded_low, const Tensor& rounded_high, bool may_be_wide) {
  const DType dtype = rounded_low.dtype(), working = compute_type(dtype);
  const Tensor low = ir::cast(rounded_low, working), high = ir::cast(rounded_high, working);
  const int digits = precision_of(working);
  const Tensor fraction = as_float(bitwise_right_shift(words, 64 - digits), working) * std::ldexp(1.0, -digits);
  const auto between = [&](const Tensor& from, const Tensor& to) { return multiply_add(fraction, to - from, from); };
  // Bounds whose difference overflows are halved, and the result doubled.
  const Tensor unit = where(isfinite(high - low), ir::constant(1, working), 2);
  const Tensor value = may_be_wide ? between(low / unit, high / unit) * unit : between(low, high);
  return ir::cast(minimum(value, maximum(previous_float(high, dtype), low)), dtype);
}

// Box and Muller's method. Single precision takes its radius and angle from the halves of one word.
Tensor traced_normal(const Dims& shape, DType dtype, const Tensor& mean, const Tensor& deviation, const Tensor& key,
                     const Tensor& stream) {
  const DType working = compute_type(real_type(dtype));
  const int width = 8 * size_of(working);
  const Words words{shape, key, stream, width / 32};
  const Tensor first = words[0];
  const Tensor count = as_float(bitwise_right_shift(first, 65 - width), working);
  const Tensor exponent = log(multiply_add(count, std::ldexp(1.0, 1 - width), std::ldexp(1.0, -width)));
  const Tensor angle = as_float(width == 32 ? first : words[1], working) * std::ldexp(std::numbers::pi, 1 - width);
  if (kind_of(dtype) == Kind::complex) {
    return polar(sqrt(-exponent) * convert(deviation, working), angle) + convert(mean, dtype);
  }
  return ir::cast(multiply_add(sqrt(exponent * -2) * cos(angle), deviation, mean), dtype);
}

// A parameter as `dtype` holds it.
std::complex<double> checked_parameter(std::string_view name, const Scalar& value, DType dtype) {
  if (!value.fits(dtype)) fail(ErrorKind::type_mismatch, name, " is ", value, ", but must be real for ", dtype);
  Cell cell;
  value.store(dtype, &cell);
  const auto rounded = Scalar::load(dtype, &cell).as<std::complex<double>>();
  if (!std::isfinite(rounded.real()) || !std::isfinite(rounded.imag())) {
    fail(ErrorKind::invalid_argument, name, " is ", value, ", but must be finite in ", dtype);
  }
  return rounded;
}

}  // namespace

void check_uniform_bounds(const Scalar& low, const Scalar& high, DType dtype) {
  require_kinds("dtype", dtype, kInexact);
  const std::complex<double> from = checked_parameter("low", low, dtype), to = checked_parameter("high", high, dtype);
  if (from.real() > to.real() || from.imag() > to.imag()) {
    fail(ErrorKind::invalid_argument, "low is ", low, " and high is ", high, ", but low must not be above high");
  }
}

Tensor traced_uniform(const Dims& shape, DType dtype, const Tensor& low, const Tensor& high, const Tensor& key,
                      const Tensor& stream, bool may_be_wide) {
  check_shape(shape, dtype);
  const Tensor from = convert(low, dtype), to = convert(high, dtype);
  if (kind_of(dtype) != Kind::complex) return real_uniform(Words{shape, key, stream, 1}[0], from, to, may_be_wide);
  const Words words{shape, key, stream, 2};
  const auto part = [&](int index, Opcode opcode) {
    return real_uniform(words[index], ir::elementwise(opcode, {from}), ir::elementwise(opcode, {to}), may_be_wide);
  };
  return complex(part(0, Opcode::real), part(1, Opcode::imag));
}

Tensor uniform(const Dims& shape, const Scalar& low, const Scalar& high, DType dtype, Seed seed, Device device) {
  named("uniform", [&] { check_uniform_bounds(low, high, dtype); });
  const std::complex<double> width = high.as<std::complex<double>>() - low.as<std::complex<double>>();
  const bool may_be_wide = width.real() + width.imag() > 1e38;
  const auto body = [&](const auto&... parameters) { return traced_uniform(shape, dtype, parameters..., may_be_wide); };
  return Call("uniform")
      .attr(may_be_wide)
      .attr(shape)
      .attr(dtype)
      .on(device)
      .run(body, Tensor(low), Tensor(high), Tensor(seed.key), Tensor(seed.stream));
}

Tensor normal(const Dims& shape, const Scalar& mean, double deviation, DType dtype, Seed seed, Device device) {
  named("normal", [&] {
    require_kinds("dtype", dtype, kInexact);
    check_shape(shape, dtype);
    checked_parameter("the mean", mean, dtype);
    checked_parameter("the deviation", deviation, dtype);
    if (deviation < 0) fail(ErrorKind::invalid_argument, "the deviation is ", deviation, ", but must be 0 or more");
  });
  const auto body = [&](const auto&... parameters) { return traced_normal(shape, dtype, parameters...); };
  return Call("normal").attr(shape).attr(dtype).on(device).run(body, Tensor(mean), Tensor(deviation), Tensor(seed.key),
                                                               Tensor(seed.stream));
}

// Fisher and Yates's shuffle, grown from the front: element i swaps with one of the first i + 1.
Tensor permutation(int64_t count, Seed seed, Device device) {
  return named("permutation", [&] {
    if (count < 0) fail(ErrorKind::invalid_argument, "the count is ", count, ", but must be 0 or more");
    const Tensor result = host_tensor({count}, DType::int64);
    auto* const values = static_cast<int64_t*>(result.data());
    constexpr int64_t kChunk = 1024;
    uint64_t words[kChunk];
    for (int64_t first = 0; first < count; first += kChunk) {
      const int64_t end = std::min(first + kChunk, count);
      fill_with_bits(std::span(words, end - first), first, seed);
      for (int64_t i = first; i < end; ++i) {
        values[i] = i;
        std::swap(values[i], values[static_cast<int64_t>(static_cast<__uint128_t>(words[i - first]) * (i + 1) >> 64)]);
      }
    }
    return to_device(result, device);
  });
}

}  // namespace suanzi::random
