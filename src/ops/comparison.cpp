#include "core/tensor_state.hpp"
#include "ir/primitives.hpp"
#include "ops/encoded/route.hpp"
#include "ops/pointwise.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

Tensor compare_values(Opcode opcode, DType dtype, const Tensor& a, const Tensor& b) {
  const bool are_integers = kind_of(a.dtype()) == Kind::integer && kind_of(b.dtype()) == Kind::integer;
  if (are_integers && kind_of(dtype) != Kind::integer) {
    // A signed integer and a uint64 have no exact common dtype, but a negative one is below the other.
    const bool a_is_signed = !is_unsigned(a.dtype());
    const bool if_negative = opcode == Opcode::not_equal || (opcode != Opcode::equal && a_is_signed);
    return where(less(a_is_signed ? a : b, 0), if_negative, compute(opcode, DType::uint64, {a, b}));
  }
  // A weak scalar is rounded to a half type first, so that an element equals the number that it was made from.
  const auto rounded = [&](const Tensor& x) { return x.is_weak() ? convert(x, dtype) : x; };
  return compute(opcode, dtype, {rounded(a), rounded(b)});
}

// Any two integers can be compared, so a weak one that does not fit the other's dtype keeps its own.
bool outgrows(const Tensor& x, const Tensor& other) {
  if (!x.is_weak() || x.is_traced() || kind_of(x.dtype()) != Kind::integer) return false;
  return kind_of(other.dtype()) == Kind::integer && !state_of(x).value.fits(other.dtype());
}

Tensor compare(std::string_view name, Opcode opcode, bool swapped, const Tensor& a, const Tensor& b,
               const Tensor& out) {
  if (a.defined() && b.defined()) {
    if (a.dtype() == DType::string && b.dtype() == DType::string && traits_of(opcode).kinds == kAnyKind) {
      const auto [left, right] = named(name, [&] { return encoded::comparable_strings(a, b); });
      return compare(name, opcode, swapped, left, right, out);
    }
    if (outgrows(a, b)) return compare(name, opcode, swapped, copy(a), b, out);
    if (outgrows(b, a)) return compare(name, opcode, swapped, a, copy(b), out);
  }
  const auto body = [&](DType dtype, const Tensor& a, const Tensor& b) {
    broadcast_shapes(a.shape(), b.shape());  // so that an error names them in the caller's order
    return swapped ? compare_values(opcode, dtype, b, a) : compare_values(opcode, dtype, a, b);
  };
  return pointwise(name, traits_of(opcode).kinds, out, body, a, b);
}

Tensor logical(std::string_view name, Opcode opcode, const Tensor& a, const Tensor& b, const Tensor& out) {
  const auto body = [&](DType, const Tensor& a, const Tensor& b) { return compute(opcode, DType::boolean, {a, b}); };
  return pointwise(name, kAnyKind, out, body, a, b);
}

}  // namespace

#define SUANZI_COMPARISON(name, opcode, swapped)                     \
  Tensor name(const Tensor& a, const Tensor& b, const Tensor& out) { \
    return compare(#name, Opcode::opcode, swapped, a, b, out);       \
  }
#define SUANZI_LOGICAL(name, opcode) \
  Tensor name(const Tensor& a, const Tensor& b, const Tensor& out) { return logical(#name, Opcode::opcode, a, b, out); }

SUANZI_COMPARISON(equal, equal, false)
SUANZI_COMPARISON(not_equal, not_equal, false)
SUANZI_COMPARISON(less, less, false)
SUANZI_COMPARISON(less_equal, less_equal, false)
SUANZI_COMPARISON(greater, less, true)
SUANZI_COMPARISON(greater_equal, less_equal, true)
SUANZI_LOGICAL(logical_and, minimum)
SUANZI_LOGICAL(logical_or, maximum)
SUANZI_LOGICAL(logical_xor, not_equal)

Tensor logical_not(const Tensor& x, const Tensor& out) {
  return pointwise("logical_not", kAnyKind, out, [](DType, const Tensor& x) { return equal(x, false); }, x);
}

Tensor is_positive(const Tensor& x, const Tensor& out) {
  return pointwise("is_positive", kOrdered, out, [](DType, const Tensor& x) { return greater(x, false); }, x);
}

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, const Tensor& out) {
  const auto body = [](const Tensor& condition, const Tensor& a, const Tensor& b) {
    const DType dtype = common_type({a, b}), wide = compute_type(dtype);
    const Tensor mask = convert(condition, DType::boolean);
    return ir::cast(ir::elementwise(Opcode::where, {mask, convert(a, wide), convert(b, wide)}), dtype);
  };
  return Call("where").elementwise().into(out).run(body, condition, a, b);
}

}  // namespace suanzi
