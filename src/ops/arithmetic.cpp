#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"
#include "ops/pointwise.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

// An operator with one formula for numbers and another for bools.
Tensor number_or_bool(std::string_view name, Opcode for_numbers, Opcode for_bools, const Tensor& a, const Tensor& b,
                      const Tensor& out) {
  const auto body = [&](DType dtype, const Tensor& a, const Tensor& b) {
    return compute(dtype == DType::boolean ? for_bools : for_numbers, dtype, {a, b});
  };
  return pointwise(name, traits_of(for_numbers).kinds | kBool, out, body, a, b);
}

// An operator that leaves the dtypes outside its formula's kinds as they are.
Tensor formula_or_identity(std::string_view name, Opcode opcode, unsigned kinds, const Tensor& x, const Tensor& out) {
  const auto body = [&](DType dtype, const Tensor& x) {
    return has_kind(traits_of(opcode).kinds, dtype) ? compute(opcode, dtype, {x}) : convert(x, dtype);
  };
  return pointwise(name, kinds, out, body, x);
}

// A test of floats, whose answer for bools and integers is known.
Tensor classify(std::string_view name, Opcode opcode, bool if_exact, const Tensor& x, const Tensor& out) {
  const auto body = [&](DType dtype, const Tensor& x) {
    if (kind_of(dtype) >= Kind::floating) return compute(opcode, dtype, {x});
    return ir::broadcast(ir::constant(if_exact, DType::boolean), x.shape());
  };
  return pointwise(name, kAnyKind, out, body, x);
}

// The value of a weak scalar, unless it is a run-time parameter of a trace.
const Scalar* literal_of(const Tensor& x) {
  return x.defined() && x.is_weak() && !x.is_traced() ? &state_of(x).value : nullptr;
}

// A bound of clip, or nothing if it lies beyond that end of x's integer dtype.
Tensor effective_bound(const Tensor& x, const Tensor& bound, bool is_low) {
  const Scalar* value = literal_of(bound);
  const bool is_beyond = value != nullptr && x.defined() && kind_of(x.dtype()) == Kind::integer &&
                         value->kind() == Kind::integer && !value->fits(x.dtype());
  return is_beyond && (value->as<double>() < 0) == is_low ? Tensor() : bound;
}

}  // namespace

#define SUANZI_UNARY(name) \
  Tensor name(const Tensor& x, const Tensor& out) { return formula(#name, Opcode::name, out, x); }
#define SUANZI_BINARY(name, opcode) \
  Tensor name(const Tensor& a, const Tensor& b, const Tensor& out) { return formula(#name, Opcode::opcode, out, a, b); }
#define SUANZI_NUMBER_OR_BOOL(name, for_bools)                                \
  Tensor name(const Tensor& a, const Tensor& b, const Tensor& out) {          \
    return number_or_bool(#name, Opcode::name, Opcode::for_bools, a, b, out); \
  }
#define SUANZI_OR_IDENTITY(name, kinds) \
  Tensor name(const Tensor& x, const Tensor& out) { return formula_or_identity(#name, Opcode::name, kinds, x, out); }

SUANZI_UNARY(negative)
SUANZI_UNARY(sign)
SUANZI_UNARY(sqrt)
SUANZI_UNARY(exp)
SUANZI_UNARY(expm1)
SUANZI_UNARY(log)
SUANZI_UNARY(log1p)
SUANZI_UNARY(sin)
SUANZI_UNARY(cos)
SUANZI_UNARY(tan)
SUANZI_UNARY(sinh)
SUANZI_UNARY(cosh)
SUANZI_UNARY(tanh)
SUANZI_UNARY(atan)
SUANZI_UNARY(erf)
SUANZI_UNARY(gamma)
SUANZI_UNARY(lgamma)
SUANZI_UNARY(sigmoid)
SUANZI_UNARY(softplus)
SUANZI_UNARY(silu)
SUANZI_UNARY(gelu)
SUANZI_UNARY(angle)
SUANZI_OR_IDENTITY(abs, kAnyKind)
SUANZI_OR_IDENTITY(conj, kAnyKind)
SUANZI_OR_IDENTITY(floor, kOrdered)
SUANZI_OR_IDENTITY(ceil, kOrdered)
SUANZI_OR_IDENTITY(round, kOrdered)
SUANZI_BINARY(subtract, subtract)
SUANZI_BINARY(divide, divide)
SUANZI_BINARY(floor_divide, floor_divide)
SUANZI_BINARY(remainder, remainder)
SUANZI_BINARY(atan2, atan2)
SUANZI_BINARY(maximum, maximum)
SUANZI_BINARY(minimum, minimum)
SUANZI_BINARY(bitwise_left_shift, shift_left)
SUANZI_BINARY(bitwise_right_shift, shift_right)
SUANZI_BINARY(complex, complex)
SUANZI_BINARY(polar, polar)
SUANZI_NUMBER_OR_BOOL(add, maximum)
SUANZI_NUMBER_OR_BOOL(multiply, minimum)
SUANZI_NUMBER_OR_BOOL(bitwise_and, minimum)
SUANZI_NUMBER_OR_BOOL(bitwise_or, maximum)
SUANZI_NUMBER_OR_BOOL(bitwise_xor, not_equal)

Tensor isnan(const Tensor& x, const Tensor& out) { return classify("isnan", Opcode::isnan, false, x, out); }
Tensor isfinite(const Tensor& x, const Tensor& out) { return classify("isfinite", Opcode::isfinite, true, x, out); }

Tensor square(const Tensor& x, const Tensor& out) {
  const auto body = [](DType dtype, const Tensor& x) { return compute(Opcode::multiply, dtype, {x, x}); };
  return pointwise("square", kNumber, out, body, x);
}

Tensor relu(const Tensor& x, const Tensor& out) {
  const auto body = [is_traced = x.defined() && x.is_traced()](DType dtype, const Tensor& x) {
    // The derivative at 0 is 0 by custom, where maximum's would be a half.
    return is_traced ? where(less_equal(x, 0), 0, x) : compute(Opcode::maximum, dtype, {x, ir::constant(0, dtype)});
  };
  return pointwise("relu", kRealNumber, out, body, x);
}

Tensor bitwise_invert(const Tensor& x, const Tensor& out) {
  const auto body = [](DType dtype, const Tensor& x) { return bitwise_xor(x, ir::cast(-1, dtype)); };
  return pointwise("bitwise_invert", kBool | kInteger, out, body, x);
}

Tensor pow(const Tensor& a, const Tensor& b, const Tensor& out) {
  const Scalar* exponent = literal_of(b);
  if (exponent == nullptr || exponent->as<std::complex<double>>() != 2.0) return formula("pow", Opcode::pow, out, a, b);
  const auto body = [](DType dtype, const Tensor& a, const Tensor&) {
    return compute(Opcode::multiply, dtype, {a, a});
  };
  return pointwise("pow", kNumber, out, body, a, b);
}

Tensor clip(const Tensor& x, const Tensor& low, const Tensor& high, const Tensor& out) {
  const Tensor lowest = effective_bound(x, low, true), highest = effective_bound(x, high, false);
  if (lowest.defined() && highest.defined()) return formula("clip", Opcode::clip, out, x, lowest, highest);
  return named("clip", [&] {
    require_kinds("x", x.dtype(), kRealNumber);
    if (highest.defined()) return minimum(x, highest, out);
    return maximum(x, lowest.defined() ? lowest : x, out);
  });
}

Tensor scale(const Tensor& x, const Tensor& scale, const Tensor& bias, const Tensor& out) {
  return formula("scale", Opcode::multiply_add, out, x, scale, bias);
}

}  // namespace suanzi
