#include "cpu/tile_program.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/layout.hpp"
#include "cpu/combined_program.hpp"
#include "cpu/host_memory.hpp"

namespace suanzi::cpu {
namespace {

using InstructionKind = Instruction::Kind;

// Gives each value a slot, which is reused for one of the same element size once it is dead. A step may write over
// its own operand.
struct Slots {
  explicit Slots(const Program& program) {
    const std::vector<Instruction>& instructions = program.instructions;
    std::vector<size_t> last_use(instructions.size());
    for (size_t i = 0; i < instructions.size(); ++i) {
      for (int k = 0; k < operand_count(instructions[i]); ++k) last_use[instructions[i].operands[k]] = i;
    }
    std::vector<size_t> free_from;
    for (size_t i = 0; i < instructions.size(); ++i) {
      const bool is_last = i + 1 == instructions.size();
      if (instructions[i].kind == InstructionKind::parameter && !is_last) {
        of_value.push_back(0);
        continue;
      }
      const int size = size_of(instructions[i].dtype);
      size_t slot = 0;
      while (slot < sizes.size() && (sizes[slot] != size || free_from[slot] > i)) ++slot;
      if (slot == sizes.size()) {
        sizes.push_back(size);
        free_from.push_back(0);
      }
      free_from[slot] = last_use[i];
      of_value.push_back(slot);
    }
  }

  std::vector<int> sizes;
  std::vector<size_t> of_value;
};

double nanoseconds_of(const Instruction& instruction, DType operands) {
  if (instruction.kind == InstructionKind::parameter) return 0;
  // Per byte: a pass through a cache, or a few dozen vector instructions.
  constexpr double kSimple = 0.005, kPolynomial = 0.035;
  const Opcode opcode = instruction.opcode;
  const bool is_polynomial =
      instruction.kind == InstructionKind::elementwise &&
      ((opcode >= Opcode::sqrt && opcode <= Opcode::elu) || (opcode >= Opcode::divide && opcode <= Opcode::atan2) ||
       opcode == Opcode::angle || opcode == Opcode::polar || opcode == Opcode::celu || opcode >= Opcode::random_bits ||
       (opcode == Opcode::abs && kind_of(operands) == Kind::complex));
  return (is_polynomial ? kPolynomial : kSimple) * size_of(operands);
}

bool repeats_in_each_tile(const Tiling& tiling, const Access& load) {
  Dims outer = load.strides;
  std::fill_n(outer.begin() + tiling.column_axis, tiling.column_axis_count, 0);
  return tiling.full.columns == tiling.total_columns() && std::ranges::count(outer, 0) == outer.size();
}

}  // namespace

int64_t TileProgram::capacity(const Program& program, int extra_bytes) {
  constexpr uint64_t kL1Share = 24 << 10;
  int bytes_each = extra_bytes;
  for (int size : Slots(CombinedProgram(program).program).sizes) bytes_each += size;
  return static_cast<int64_t>(std::bit_floor(kL1Share / bytes_each));
}

double TileProgram::nanoseconds_each(const Program& program) {
  double total = 0.005 * size_of(program.instructions.back().dtype);
  for (const Instruction& each : program.instructions) total += nanoseconds_of(each, operand_type(program, each));
  for (const Access& load : program.loads) total += load.strides.back() == 0 || load.strides.back() == 1 ? 0 : 0.1;
  return total;
}

bool TileProgram::reads_main_memory(const Program& program) {
  double bytes = 0;
  for (const Access& load : program.loads) bytes += bytes_touched(program.shape, load);
  return outgrows_cache(bytes);
}

TileProgram::TileProgram(const Program& original, const Tiling& tiling) : loads_(original.loads), full_(tiling.full) {
  const auto [program, steps] = CombinedProgram(original);
  value_count_ = static_cast<int>(program.instructions.size()) + 1;
  for (const Access& load : loads_) movers_.emplace_back(tiling, load);

  // Uniform values have cells of their own, which a step never writes over, in front of the slots.
  const Slots slots(program);
  std::vector<int> slot_starts{static_cast<int>(round_up(value_count_ * sizeof(Cell), 64))};
  for (int size : slots.sizes) slot_starts.push_back(slot_starts.back() + round_up(tiling.full.size() * size, 64));

  int64_t free_slot = slot_starts.back();
  const bool prefetches = !reads_main_memory(program);

  std::vector<bool> is_uniform, is_constant;
  for (const Instruction& instruction : program.instructions) {
    const int value = static_cast<int>(is_uniform.size());
    if (instruction.kind == InstructionKind::parameter) {
      parameters_.emplace_back(value, instruction.source);
      is_uniform.push_back(true);
      is_constant.push_back(true);
      continue;
    }
    Operation operation{Operation::Kind::step, value, size_of(instruction.dtype)};
    if (instruction.kind == InstructionKind::load) {
      const TileMover& mover = movers_[operation.load = instruction.source];
      operation.is_uniform = mover.is_uniform();
      operation.kind = loads_[operation.load].buffer == kPositions ? Operation::Kind::positions
                       : mover.is_dense() || mover.is_uniform()    ? Operation::Kind::point
                                                                   : Operation::Kind::gather;
    } else {
      operation.step = steps[value];
      operation.operands = instruction.operands;
      const int count = operand_count(instruction);
      for (int k = 0; k < count; ++k) operation.uniform_operands |= is_uniform[instruction.operands[k]] ? 1U << k : 0;
      operation.is_uniform = operation.uniform_operands + 1 == 1U << count;
      for (int k = 0; k < count; ++k) {
        const Instruction& operand = program.instructions[instruction.operands[k]];
        const bool is_far = prefetches && operand.kind == InstructionKind::load && movers_[operand.source].is_dense() &&
                            bytes_touched(tiling.shape, loads_[operand.source]) >= kCoreCacheBytes;
        operation.uniform_operands |= is_far ? 1U << (kMaxArity + k) : 0;
      }
    }
    operation.slot = operation.is_uniform ? value * int{sizeof(Cell)} : slot_starts[slots.of_value[value]];
    is_uniform.push_back(operation.is_uniform);
    const int64_t bytes = round_up(full_.size() * operation.size, 64);
    const bool is_hoisted = operation.kind == Operation::Kind::gather && value + 2 < value_count_ &&
                            repeats_in_each_tile(tiling, loads_[operation.load]) && free_slot + bytes <= kSlotBytes;
    if (is_hoisted) operation.slot = static_cast<int>(std::exchange(free_slot, free_slot + bytes));
    const auto operands = std::span(instruction.operands).first(operand_count(instruction));
    is_constant.push_back(!operands.empty() &&
                          std::ranges::all_of(operands, [&](int each) { return is_constant[each]; }));
    (is_hoisted || is_constant.back() ? hoisted_ : operations_).push_back(operation);
  }
  if (is_uniform.back()) {
    const int last = value_count_ - 2;
    operations_.push_back({.kind = Operation::Kind::splat,
                           .value = last + 1,
                           .size = size_of(program.instructions.back().dtype),
                           .operands = {last},
                           .slot = slot_starts[slots.of_value.back()]});
  }
}

const TileMover* TileProgram::only_load() const {
  return value_count_ == 2 && !loads_.empty() && loads_[0].buffer != kPositions ? movers_.data() : nullptr;
}

TileProgram::Run::Run(const TileProgram& program, const Frame& frame)
    : program_(program), offsets_(program.loads_.size()), values_(program.value_count_) {
  for (const Access& load : program.loads_) bases_.push_back(load.buffer == kPositions ? nullptr : frame.address(load));
  values_[0] = nullptr;
  for (const auto& [value, parameter] : program.parameters_) values_[value] = &frame.parameters[parameter];
  for (const Operation& operation : program.hoisted_) {
    std::byte* slot = slots_ + operation.slot;
    if (operation.kind == Operation::Kind::step) {
      run_step(operation, slot, 1);
    } else {
      const int load = operation.load;
      program.movers_[load].gather(slot, program.full_.columns * operation.size, bases_[load], program.full_);
    }
    values_[operation.value] = slot;
  }
}

inline void TileProgram::Run::run_step(const Operation& operation, std::byte* result, int64_t count) const {
  const auto& [a, b, c, d] = operation.operands;
  const void* const operands[] = {values_[a], values_[b], values_[c], values_[d]};
  operation.step(result, operands, operation.uniform_operands, count);
}

const std::byte* TileProgram::Run::evaluate(Tile tile, std::byte* target) {
  const Operation* last = &program_.operations_.back();
  for (const Operation& operation : program_.operations_) {
    std::byte* result = &operation == last && target != nullptr ? target : slots_ + operation.slot;
    const int load = operation.load;
    const Tile extent = operation.is_uniform ? Tile{1, 1} : tile;
    switch (operation.kind) {
      case Operation::Kind::step:
        run_step(operation, result, extent.size());
        break;
      case Operation::Kind::point:
        if (result != target) {
          values_[operation.value] = address(load, offsets_[load]);
          continue;
        }
        [[fallthrough]];
      case Operation::Kind::gather:
        program_.movers_[load].gather(result, tile.columns * operation.size, address(load, offsets_[load]), tile);
        break;
      case Operation::Kind::positions:
        program_.movers_[load].write_positions(reinterpret_cast<int64_t*>(result),
                                               8 * program_.loads_[load].offset + offsets_[load], extent);
        break;
      case Operation::Kind::splat:
        program_.moves_->copy(result, {0, operation.size},
                              static_cast<const std::byte*>(values_[operation.operands[0]]), {0, 0}, 1, tile.size(),
                              operation.size);
        break;
    }
    values_[operation.value] = result;
  }
  return static_cast<const std::byte*>(values_[last->value]);
}

}  // namespace suanzi::cpu
