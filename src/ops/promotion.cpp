#include "ops/promotion.hpp"

#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi {

DType promote(DType a, DType b) {
  if (a == b) return a;
  if (a > b) std::swap(a, b);
  if (kind_of(b) == Kind::complex) return a == DType::float64 ? DType::complex128 : b;
  if (a == DType::float16 && b == DType::bfloat16) return DType::float32;
  if (kind_of(a) != Kind::integer || is_unsigned(a) == is_unsigned(b) || kind_of(b) != Kind::integer) return b;
  // Signed with unsigned needs the next wider signed type, and past 64 bits there is none.
  if (b == DType::uint64) return DType::float64;
  return std::max(a, size_of(b) == 1 ? DType::int16 : size_of(b) == 2 ? DType::int32 : DType::int64);
}

DType common_type(std::span<const Tensor> operands) {
  DType strong = DType::boolean, weak = DType::boolean;
  for (const Tensor& operand : operands) {
    if (operand.is_weak()) {
      weak = std::max(weak, operand.dtype());
    } else {
      strong = promote(strong, operand.dtype());
    }
  }
  if (kind_of(weak) <= kind_of(strong)) return strong;
  return kind_of(strong) == Kind::floating ? complex_type(strong) : weak;
}

Tensor convert(const Tensor& x, DType dtype) {
  return x.is_weak() && kind_of(x.dtype()) <= kind_of(dtype) ? ir::bind_weak(x, dtype) : ir::cast(x, dtype);
}

Tensor compute(Opcode opcode, DType dtype, std::initializer_list<Tensor> operands) {
  std::vector<Tensor> converted;
  for (const Tensor& operand : operands) converted.push_back(convert(operand, compute_type(dtype)));
  const Tensor result = ir::elementwise(opcode, converted);
  return is_half(dtype) && result.dtype() == DType::float32 ? ir::cast(result, dtype) : result;
}

void require_kinds(std::string_view argument, DType dtype, unsigned kinds) {
  if (has_kind(kinds, dtype)) return;
  std::string allowed;
  for (const auto& [kind, name] :
       {std::pair{kBool, "bool"}, {kInteger, "an integer"}, {kFloat, "a real float"}, {kComplex, "complex"}}) {
    if ((kinds & kind) != 0) allowed += text_of(allowed.empty() ? "" : " or ", name);
  }
  fail(ErrorKind::type_mismatch, argument, " is ", dtype, ", but must be ", allowed);
}

}  // namespace suanzi
