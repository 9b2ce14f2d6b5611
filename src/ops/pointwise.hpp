#pragma once

#include <string_view>

#include "ops/call.hpp"
#include "ops/promotion.hpp"

namespace suanzi {

// Calls an elementwise operator whose operands meet in a dtype among `kinds`. The body gets that dtype, then them.
// Everything that the body captures must follow from `name`.
template <class Body, class... Operands>
Tensor pointwise(std::string_view name, unsigned kinds, const Tensor& out, const Body& body,
                 const Operands&... operands) {
  const auto checked = [&](const auto&... traced) {
    const DType dtype = common_type({traced...});
    require_kinds(sizeof...(traced) == 1 ? "x" : "the operands' common dtype", dtype, kinds);
    return body(dtype, traced...);
  };
  return Call(name).elementwise().into(out).run(checked, operands...);
}

// An operator that is one formula. Where that is for floats, bool and integers are taken as float64.
template <class... Operands>
Tensor formula(std::string_view name, Opcode opcode, const Tensor& out, const Operands&... operands) {
  const unsigned kinds = traits_of(opcode).kinds;
  const bool is_inexact = (kinds & kInteger) == 0;
  const auto body = [&](DType dtype, const auto&... traced) {
    return compute(opcode, is_inexact ? inexact_type(dtype) : dtype, {traced...});
  };
  return pointwise(name, is_inexact ? kinds | kBool | kInteger : kinds, out, body, operands...);
}

}  // namespace suanzi
