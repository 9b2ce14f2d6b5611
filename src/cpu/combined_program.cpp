#include "cpu/combined_program.hpp"

#include <algorithm>
#include <optional>

namespace suanzi::cpu {
namespace {

using InstructionKind = Instruction::Kind;

struct Combination {
  Instruction instruction;
  Step step;
};

class Matcher {
 public:
  explicit Matcher(const Program& program) : code_(program.instructions), uses_(code_.size()) {
    for (const Instruction& instruction : code_) {
      for (int k = 0; k < operand_count(instruction); ++k) ++uses_[instruction.operands[k]];
    }
  }

  std::optional<Combination> ending_at(int last) const {
    const bool narrows = code_[last].kind == InstructionKind::cast && is_half(code_[last].dtype);
    const std::optional<Combination> found = narrows                        ? on_halves(code_[last])
                                             : is(last, Opcode::dequantize) ? on_codes(code_[last])
                                             : is_logical(last)             ? on_truths(code_[last])
                                             : is(last, Opcode::where)      ? on_comparison(code_[last])
                                                                            : affine_power(last);
    return found && found->step != nullptr ? found : std::nullopt;
  }

 private:
  bool is(int value, Opcode opcode) const {
    return code_[value].kind == InstructionKind::elementwise && code_[value].opcode == opcode;
  }
  bool is_square(int value) const {
    return is(value, Opcode::multiply) && code_[value].operands[0] == code_[value].operands[1];
  }

  bool is_logical(int value) const {
    return (is(value, Opcode::minimum) || is(value, Opcode::maximum) || is(value, Opcode::not_equal)) &&
           code_[code_[value].operands[0]].dtype == DType::boolean;
  }

  std::optional<Combination> on_truths(Instruction formula) const {
    for (int k = 0; k < 2; ++k) {
      const Instruction& cast = code_[formula.operands[k]];
      if (cast.kind != InstructionKind::cast) return std::nullopt;
      formula.operands[k] = cast.operands[0];
    }
    const DType dtype = code_[formula.operands[0]].dtype;
    if (code_[formula.operands[1]].dtype != dtype) return std::nullopt;
    return Combination{formula, logical_step(formula.opcode, dtype)};
  }

  std::optional<Combination> on_halves(const Instruction& cast) const {
    Instruction formula = code_[cast.operands[0]];
    if (formula.kind != InstructionKind::elementwise || formula.dtype != DType::float32 ||
        uses_[cast.operands[0]] > 1) {
      return std::nullopt;
    }
    if (formula.opcode == Opcode::where) return half_threshold(formula, cast.dtype);
    const int count = operand_count(formula);
    const bool has_parameters =
        count > 1 && std::all_of(formula.operands.begin() + 1, formula.operands.begin() + count,
                                 [&](int value) { return code_[value].kind == InstructionKind::parameter; });
    for (int k = 0; k < (has_parameters ? 1 : count); ++k) {
      const Instruction& operand = code_[formula.operands[k]];
      if (operand.kind != InstructionKind::cast || code_[operand.operands[0]].dtype != cast.dtype) return std::nullopt;
      formula.operands[k] = operand.operands[0];
    }
    formula.dtype = cast.dtype;
    return Combination{formula, half_step(formula.opcode, cast.dtype, has_parameters)};
  }

  bool is_parameter(int value) const {
    const Instruction& source = code_[code_[value].kind == InstructionKind::cast ? code_[value].operands[0] : value];
    return source.kind == InstructionKind::parameter;
  }

  // where(x <= limit, value, x)
  std::optional<Combination> half_threshold(Instruction choice, DType half) const {
    const auto [condition, value, x, unused] = choice.operands;
    const int limit = code_[condition].operands[1];
    if (!is(condition, Opcode::less_equal) || code_[condition].operands[0] != x || !is_parameter(limit) ||
        !is_parameter(value) || code_[x].kind != InstructionKind::cast || code_[code_[x].operands[0]].dtype != half) {
      return std::nullopt;
    }
    choice.operands = {code_[x].operands[0], limit, value};
    choice.dtype = half;
    return Combination{choice, half_step(Opcode::where, half, true)};
  }

  std::optional<Combination> on_codes(Instruction formula) const {
    const Instruction& cast = code_[formula.operands[0]];
    if (cast.kind != InstructionKind::cast || formula.dtype != DType::float32) return std::nullopt;
    formula.operands[0] = cast.operands[0];
    return Combination{formula, dequantize_step(code_[cast.operands[0]].dtype)};
  }

  std::optional<Combination> on_comparison(Instruction choice) const {
    const int condition = choice.operands[0];
    const Instruction& comparison = code_[condition];
    if ((!is(condition, Opcode::less) && !is(condition, Opcode::less_equal)) || uses_[condition] > 1 ||
        code_[comparison.operands[0]].dtype != choice.dtype) {
      return std::nullopt;
    }
    choice.operands = {comparison.operands[0], comparison.operands[1], choice.operands[1], choice.operands[2]};
    choice.opcode = Opcode::sum_of_products;  // From here on it only says that there are four operands.
    return Combination{choice, choice_step(comparison.opcode, choice.dtype)};
  }

  std::optional<Combination> affine_power(int last) const {
    if (!is(last, Opcode::multiply)) return std::nullopt;
    const int first = code_[last].operands[0], base = code_[last].operands[1];
    const bool is_cube = is_square(first) && code_[first].operands[0] == base && uses_[first] == 1;
    const int degree = is_cube ? 3 : 2;
    if ((!is_cube && first != base) || !is(base, Opcode::multiply_add) || uses_[base] != degree) return std::nullopt;
    return Combination{code_[base], affine_power_step(degree, code_[base].dtype)};
  }

  const std::vector<Instruction>& code_;
  std::vector<int> uses_;
};

Step own_step(const Program& program, const Instruction& instruction) {
  const DType operands = operand_type(program, instruction);
  if (instruction.kind == InstructionKind::cast) return cast_step(operands, instruction.dtype);
  return instruction.kind == InstructionKind::elementwise ? elementwise_step(instruction.opcode, operands) : nullptr;
}

bool changes_no_bit(const Program& program, const Instruction& instruction) {
  const DType from = operand_type(program, instruction), to = instruction.dtype;
  return instruction.kind == InstructionKind::cast && kind_of(from) == Kind::integer && kind_of(to) == Kind::integer &&
         size_of(from) == size_of(to);
}

}  // namespace

CombinedProgram::CombinedProgram(const Program& original) : program{original.shape, original.loads, {}} {
  const Matcher matcher(original);
  const auto count = static_cast<int>(original.instructions.size());
  std::vector<Combination> combinations(count);
  std::vector<bool> is_live(count);
  is_live.back() = true;
  for (int i = count - 1; i >= 0; --i) {
    if (!is_live[i]) continue;
    const Instruction& own = original.instructions[i];
    combinations[i] = matcher.ending_at(i).value_or(Combination{own, own_step(original, own)});
    const Instruction& chosen = combinations[i].instruction;
    for (int k = 0; k < operand_count(chosen); ++k) is_live[chosen.operands[k]] = true;
  }
  std::vector<int> renamed(count);
  for (int i = 0; i < count; ++i) {
    if (!is_live[i]) continue;
    auto [instruction, step] = combinations[i];
    for (int k = 0; k < operand_count(instruction); ++k) instruction.operands[k] = renamed[instruction.operands[k]];
    if (i + 1 < count && changes_no_bit(original, original.instructions[i])) {
      renamed[i] = instruction.operands[0];
      continue;
    }
    renamed[i] = static_cast<int>(steps.size());
    program.instructions.push_back(instruction);
    steps.push_back(step);
  }
}

}  // namespace suanzi::cpu
