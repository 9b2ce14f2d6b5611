#pragma once

#include <algorithm>
#include <vector>

#include "plan/kernel.hpp"

namespace suanzi::cuda {

// Writes a program by hand. Each method appends an instruction, and returns its number.
struct ProgramBuilder {
  int load(const Access& access) {
    program.loads.push_back(access);
    return append({Instruction::Kind::load, access.dtype, static_cast<int>(program.loads.size()) - 1});
  }
  int read_parameter(int source, DType dtype) { return append({Instruction::Kind::parameter, dtype, source}); }
  int cast(int operand, DType dtype) {
    if (program.instructions[operand].dtype == dtype) return operand;
    return append({Instruction::Kind::cast, dtype, 0, {}, {operand}});
  }
  int apply(Opcode opcode, const std::vector<int>& operands) {
    const DType dtype = result_type(opcode, program.instructions[operands.back()].dtype);
    Instruction step{Instruction::Kind::elementwise, dtype, 0, opcode};
    std::copy(operands.begin(), operands.end(), step.operands.begin());
    return append(step);
  }
  int append(const Instruction& step) {
    program.instructions.push_back(step);
    return static_cast<int>(program.instructions.size()) - 1;
  }

  Program program;
};

}  // namespace suanzi::cuda
