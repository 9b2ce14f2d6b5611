#pragma once

#include <vector>

#include "cpu/simd/steps.hpp"
#include "plan/kernel.hpp"

namespace suanzi::cpu {

// A program with a step for each cast and formula. Where one step stands for several instructions, only the last of
// them is left, and it has that step's operands.
struct CombinedProgram {
  explicit CombinedProgram(const Program& original);

  Program program;
  std::vector<Step> steps;  // null for loads and parameters
};

// The dtype that an instruction works on.
inline DType operand_type(const Program& program, const Instruction& instruction) {
  const int count = operand_count(instruction);
  return count == 0 ? instruction.dtype : program.instructions[instruction.operands[count - 1]].dtype;
}

}  // namespace suanzi::cpu
