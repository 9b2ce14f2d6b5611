#include "cuda/program_text.hpp"

#include <algorithm>
#include <bit>

namespace suanzi::cuda {
namespace {

std::string call(std::string_view formula, std::string_view operands) {
  return text_of("formula::", formula, "(", operands, ")");
}

std::string value_name(int instruction) { return text_of("v", instruction); }

// Roughly how many machine instructions one step expands to.
int code_size(const Program& program, const Instruction& step) {
  if (step.kind != Instruction::Kind::elementwise) return 1;
  const DType dtype = program.instructions[step.operands[0]].dtype;
  const bool is_complex = kind_of(dtype) == Kind::complex;
  const int size = [&] {
    switch (step.opcode) {
      using enum Opcode;
      case abs:
      case sign:
      case multiply:
      case multiply_add:
        return is_complex ? 10 : 1;
      case divide:
      case sqrt:
      case elu:
      case celu:
      case scaled_elu:
      case exp:
      case expm1:
      case tanh:
      case sigmoid:
        return 20;
      case gamma:
      case lgamma:
        return 300;
      case log:
      case log1p:
      case sin:
      case cos:
      case tan:
      case sinh:
      case cosh:
      case atan:
      case atan2:
      case angle:
      case polar:
      case erf:
      case softplus:
      case silu:
      case gelu:
      case floor_divide:
      case remainder:
      case random_bits:
      case pow:
      case power:
        return 70;
      default:
        return 1;
    }
  }();
  return is_complex ? 4 * size : size;
}

}  // namespace

std::string cast_text(std::string value, DType from, DType to) {
  if (from == to) return value;
  if (is_half(from)) value = call(text_of("from_", from), value);
  if (to == DType::boolean) return call("to_bool", value);
  const bool from_complex = kind_of(from) == Kind::complex;
  const std::string real = from_complex ? value + ".re" : value;
  if (is_half(to)) return call(text_of("to_", to), real);
  const std::string cast = text_of("cast<", type_name(real_type(to)), ">");
  if (kind_of(to) != Kind::complex) return call(cast, real);
  return call("complex", comma_list(call(cast, real), call(cast, from_complex ? value + ".im" : "0")));
}

std::string define_fetch(KernelWriter& writer, const Program& program, const std::vector<std::string>& views,
                         DType dtype) {
  std::string loads, steps;
  for (size_t i = 0; i < views.size(); ++i) loads += text_of("    const auto in", i, " = ", views[i], ".load(run);\n");
  int count = 0;
  for (const Instruction& step : program.instructions) {
    std::string value;
    switch (step.kind) {
      case Instruction::Kind::load:
        value = text_of("in", step.source, step.dtype == DType::boolean ? "(j) != 0" : "(j)");
        break;
      case Instruction::Kind::parameter:
        value = writer.define(text_of("p", count), writer.parameter(step.source, step.dtype));
        break;
      case Instruction::Kind::cast:
        value = cast_text(value_name(step.operands[0]), program.instructions[step.operands[0]].dtype, step.dtype);
        break;
      case Instruction::Kind::elementwise:
        for (int i = 0; i < operand_count(step); ++i) value += text_of(i > 0 ? ", " : "", value_name(step.operands[i]));
        value = call(traits_of(step.opcode).name, value);
        break;
    }
    steps += text_of("      const ", type_name(step.dtype), " ", value_name(count++), " = ", value, ";\n");
  }
  const std::string result = cast_text(value_name(count - 1), program.instructions.back().dtype, dtype);
  return writer.define(
      "fetch", text_of("[&](const auto& run) SUANZI_INLINED {\n", loads, "    return [=](int j) SUANZI_INLINED {\n",
                       steps, "      return ", type_name(dtype), "(", result, ");\n    };\n  }"));
}

std::string define_fetch(KernelWriter& writer, const Program& program, const AxisList& axes, DType dtype, bool flat) {
  std::vector<std::string> views;
  views.reserve(program.loads.size());
  for (const Access& load : program.loads) {
    views.push_back(writer.define(text_of("view", views.size()), writer.view(load, program.shape, axes, flat)));
  }
  return define_fetch(writer, program, views, dtype);
}

int affordable_elements(const Program& program) {
  constexpr int kCodeBudget = 800, kRegisterBytes = 256;
  int code = 0, loaded_bytes = 1;
  for (const Instruction& step : program.instructions) code += code_size(program, step);
  for (const Access& load : program.loads) loaded_bytes += size_of(load.dtype);
  return static_cast<int>(
      std::bit_floor<unsigned>(std::max(1, std::min(kCodeBudget / code, kRegisterBytes / loaded_bytes))));
}

std::string identity_of(Opcode combine, DType dtype) {
  const std::string_view type = type_name(dtype), part = type_name(real_type(dtype));
  const bool is_maximum = combine == Opcode::maximum;
  if (combine == Opcode::add || combine == Opcode::multiply) {
    // Only a negative zero leaves both zeros unchanged.
    const char* real = combine == Opcode::add ? "-0.0" : "1";
    if (kind_of(dtype) != Kind::complex) return text_of(type, "(", real, ")");
    return text_of(type, "{", real, combine == Opcode::add ? ", -0.0}" : ", 0}");
  }
  if (kind_of(dtype) == Kind::floating) return text_of(is_maximum ? "-" : "", "formula::infinity<", part, ">()");
  if (dtype == DType::boolean) return text_of(type, is_maximum ? "(0)" : "(1)");
  const std::string lowest = is_unsigned(dtype) ? "0" : text_of("(1ull << ", 8 * size_of(dtype) - 1, ")");
  return text_of(type, is_maximum ? "(" : "(~", lowest, ")");
}

}  // namespace suanzi::cuda
