#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "math/opcode.hpp"
#include "suanzi/tensor.hpp"

// The dtype rules that operators' bodies share.
namespace suanzi {

// The dtype that the operands meet in. A weak scalar counts only if it is of a later kind than the tensors.
DType common_type(std::span<const Tensor> operands);
inline DType common_type(std::initializer_list<Tensor> operands) {
  return common_type(std::span(operands.begin(), operands.size()));
}

// float64 for bool and integers; any other dtype stays.
constexpr DType inexact_type(DType dtype) { return kind_of(dtype) < Kind::floating ? DType::float64 : dtype; }

// x as a traced value of `dtype`. Unlike a cast, it refuses a weak integer that does not fit an integer dtype.
Tensor convert(const Tensor& x, DType dtype);

// Applies a formula to operands that meet in `dtype`. Half types compute in float32 and are rounded once.
Tensor compute(Opcode opcode, DType dtype, std::initializer_list<Tensor> operands);

// Refuses a dtype outside `kinds`, a set of the bits in opcode.hpp, and says which are allowed.
void require_kinds(std::string_view argument, DType dtype, unsigned kinds);

}  // namespace suanzi
