#include <algorithm>

#include "cpu/executables.hpp"
#include "cpu/simd/steps.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tile_program.hpp"

namespace suanzi::cpu {
namespace {

// Where an operand is, in few bytes, as a plan may run hundreds of these between two uses of each.
struct Place {
  int32_t buffer;  // -1 for the parameters
  int32_t bytes;

  std::byte* in(const Frame& frame) const {
    return static_cast<std::byte*>(buffer < 0 ? const_cast<Cell*>(frame.parameters) : frame.buffers[buffer]) + bytes;
  }
};

class LoneStep final : public Executable {
 public:
  void run(const Frame& frame) const override {
    const void* const in[] = {operands[0].in(frame), operands[1].in(frame), operands[2].in(frame),
                              operands[3].in(frame)};
    step(out.in(frame), in, uniform, count);
  }

  Step step = nullptr;
  Place out = {}, operands[kMaxArity] = {};
  unsigned uniform = 0;
  int32_t count = 0;
};

}  // namespace

std::unique_ptr<Executable> make_lone_step(const MapKernel& kernel) {
  const Program& program = kernel.program;
  const Instruction& last = program.instructions.back();
  const int64_t count = program.shape[0];
  const auto is_plain = [&](const Access& access) {
    return access.buffer != kPositions && std::abs(access.offset) < 1 << 26 &&
           (access.strides[0] == 1 || access.strides[0] == 0 || count == 1);
  };
  const auto is_step = [](const Instruction& instruction) { return operand_count(instruction) > 0; };
  if (program.shape.size() != 1 || !is_step(last) || std::ranges::count_if(program.instructions, is_step) != 1 ||
      !is_plain(kernel.out) || !std::ranges::all_of(program.loads, is_plain) || count > 1 << 16 ||
      is_worth_threads(TileProgram::nanoseconds_each(program) * count)) {
    return nullptr;
  }
  const auto place_of = [](const Access& access) {
    return Place{access.buffer, static_cast<int32_t>(access.offset * size_of(access.dtype))};
  };
  auto lone = std::make_unique<LoneStep>();
  DType dtype = last.dtype;
  for (int k = 0; k < operand_count(last); ++k) {
    const Instruction& operand = program.instructions[last.operands[k]];
    const bool loads = operand.kind == Instruction::Kind::load;
    lone->operands[k] = loads ? place_of(program.loads[operand.source]) : Place{-1, operand.source * int{sizeof(Cell)}};
    lone->uniform |= !loads || (count > 1 && program.loads[operand.source].strides[0] == 0) ? 1U << k : 0;
    dtype = operand.dtype;
  }
  lone->step =
      last.kind == Instruction::Kind::cast ? cast_step(dtype, last.dtype) : elementwise_step(last.opcode, dtype);
  lone->out = place_of(kernel.out);
  lone->count = static_cast<int32_t>(count);
  return lone;
}

}  // namespace suanzi::cpu
