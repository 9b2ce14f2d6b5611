#pragma once

#include <memory>

#include "plan/backend.hpp"
#include "plan/kernel.hpp"

namespace suanzi::cpu {

std::unique_ptr<Executable> make_executable(const MapKernel& kernel);
std::unique_ptr<Executable> make_executable(const ReduceKernel& kernel);
std::unique_ptr<Executable> make_executable(const ScanKernel& kernel);
std::unique_ptr<Executable> make_executable(const PadKernel& kernel);
std::unique_ptr<Executable> make_executable(const UnpadKernel& kernel);
std::unique_ptr<Executable> make_executable(const MatmulKernel& kernel);
std::unique_ptr<Executable> make_executable(const IndexedKernel& kernel);
std::unique_ptr<Executable> make_executable(const NonzeroKernel& kernel);
std::unique_ptr<Executable> make_executable(const RoutineKernel& kernel);
std::unique_ptr<Executable> make_executable(const BlockKernel& kernel);

// Null unless the map is one step on dense or uniform operands, for one thread. That needs no tiles.
std::unique_ptr<Executable> make_lone_step(const MapKernel& kernel);
// Null unless the map is large, has long rows, and computes on a transposed load.
std::unique_ptr<Executable> make_panel_map(const MapKernel& kernel);
// Null unless a few short rows are combined, again and again. Those make tiny tiles, so this is a map of their slices.
std::unique_ptr<Executable> make_short_reduction(const ReduceKernel& kernel);

}  // namespace suanzi::cpu
