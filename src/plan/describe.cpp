#include <string>

#include "core/fail.hpp"
#include "ir/routine.hpp"
#include "plan/schedule.hpp"

namespace suanzi {
namespace {

std::string steps_of(const Program& program) {
  std::string text;
  for (const Instruction& instruction : program.instructions) {
    if (operand_count(instruction) == 0) continue;
    text += text.empty() ? "" : ", ";
    text += instruction.kind == Instruction::Kind::cast ? text_of("cast to ", instruction.dtype)
                                                        : std::string(traits_of(instruction.opcode).name);
  }
  return text.empty() ? "copy" : text;
}

std::string line_of(const MapKernel& kernel) {
  return text_of("map ", kernel.program.shape, " ", kernel.out.dtype, ": ", steps_of(kernel.program));
}
std::string line_of(const ReduceKernel& kernel) {
  return text_of("reduce ", kernel.program.shape, " ", kernel.out.dtype, " by ", traits_of(kernel.combine).name, ": ",
                 steps_of(kernel.program));
}
std::string line_of(const ScanKernel& kernel) {
  return text_of("cumulative sum ", kernel.shape, " ", kernel.out.dtype);
}
std::string line_of(const PadKernel& kernel) {
  return text_of("pad ", kernel.in_shape, " to ", kernel.out_shape, " ", kernel.out.dtype);
}
std::string line_of(const UnpadKernel& kernel) {
  return text_of("unpad ", kernel.in_shape, " to ", kernel.out_shape, " ", kernel.out.dtype);
}
std::string line_of(const RoutineKernel& kernel) {
  return text_of(name_of(kernel.routine), " ", kernel.inputs[0].shape, " ", kernel.inputs[0].access.dtype);
}
std::string line_of(const MatmulKernel& kernel) {
  return text_of("matmul ", Dims{kernel.m, kernel.k}, " by ", Dims{kernel.k, kernel.n}, " ", kernel.out.dtype,
                 kernel.batch.empty() ? "" : text_of(", batch ", kernel.batch));
}
std::string line_of(const IndexedKernel& kernel) {
  return text_of(kernel.action == IndexedKernel::Action::gather ? "gather " : "scatter ", kernel.shape, " ",
                 kernel.table.dtype);
}
std::string line_of(const NonzeroKernel& kernel) { return text_of("nonzero ", kernel.shape); }

std::string line_of(const BlockKernel& kernel) {
  std::string text = text_of("for each of ", kernel.blocks, " blocks of points:");
  const std::string body = describe(make_schedule(*kernel.body));
  for (size_t start = 0, end = 0; (end = body.find('\n', start)) != std::string::npos; start = end + 1) {
    text += "\n  " + body.substr(start, end - start);
  }
  return text;
}

}  // namespace

std::string describe(const Schedule& schedule) {
  std::string text;
  for (const Kernel& kernel : schedule.kernels)
    text += std::visit([](const auto& each) { return line_of(each); }, kernel) + "\n";
  return text + text_of("temporaries: ", schedule.temporary_bytes, " bytes\n");
}

}  // namespace suanzi
