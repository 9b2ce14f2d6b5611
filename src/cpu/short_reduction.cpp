#include <bit>

#include "core/layout.hpp"
#include "cpu/executables.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_short_reduction(const ReduceKernel& kernel) {
  constexpr int64_t kMostTerms = 8, kLeastFolded = 64;
  const Program& program = kernel.program;
  const int axis = std::countr_zero(kernel.axes), last = program.shape.size() - 1;
  if (program.instructions.size() != 1 || program.loads.empty() || !std::has_single_bit(kernel.axes) || axis == 0 ||
      axis == last || program.shape[axis] > kMostTerms || program.shape[axis] * program.shape[last] >= kLeastFolded) {
    return nullptr;
  }
  MapKernel map{{program.shape}, kernel.out};
  map.program.shape.erase(axis);
  map.out.strides.erase(axis);
  std::vector<Instruction>& code = map.program.instructions;
  for (int term = 0; term < program.shape[axis]; ++term) {
    Access& load = map.program.loads.emplace_back(program.loads[0]);
    load.offset += term * load.strides[axis];
    load.strides.erase(axis);
    const int value = static_cast<int>(code.size());
    code.push_back({Instruction::Kind::load, load.dtype, term});
    if (term > 0) code.push_back({Instruction::Kind::elementwise, load.dtype, 0, kernel.combine, {value - 1, value}});
  }
  return make_executable(map);
}

}  // namespace suanzi::cpu
