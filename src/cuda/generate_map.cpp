#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

#include "core/layout.hpp"
#include "cuda/map_grid.hpp"
#include "cuda/program_text.hpp"
#include "plan/lower.hpp"

namespace suanzi::cuda {
namespace {

// The axis on which a load's elements are nearest to each other, if it moves at all.
std::optional<int> nearest_axis(const Access& load, const Dims& shape) {
  std::optional<int> nearest;
  for (int axis : memory_order(load.strides)) {
    if (load.strides[axis] != 0 && shape[axis] > 1) nearest = axis;
  }
  return nearest;
}

// How a map goes through shared memory. See device/transpose.cuh.
struct Tiling {
  int row_axis;     // the staged loads are adjacent along this one
  int column_axis;  // and the output along this
  int rows, columns;
  std::vector<bool> staged;  // for each load
};

std::optional<Tiling> choose_tiling(const MapKernel& kernel) {
  constexpr int kSharedBytesForThread = 128, kShortestSide = 4, kLongSide = 64, kFewestElements = 4;
  constexpr int kStagedBytesForThread = 64;
  const Program& program = kernel.program;
  const Dims& shape = program.shape;
  Tiling tiling = {-1, memory_order(kernel.out.strides).back()};
  int staged_bytes = 0;
  for (const Access& load : program.loads) {
    const int axis = nearest_axis(load, shape).value_or(tiling.column_axis), bytes = std::max(size_of(load.dtype), 4);
    const bool transposes =
        load.buffer != kPositions && axis != tiling.column_axis && load.strides[tiling.column_axis] != 0;
    if (transposes && tiling.row_axis < 0) tiling.row_axis = axis;
    const bool fits = (staged_bytes + bytes) * kFewestElements <= kSharedBytesForThread;
    tiling.staged.push_back(transposes && axis == tiling.row_axis && fits);
    if (tiling.staged.back()) staged_bytes += bytes;
  }
  if (staged_bytes == 0 || affordable_elements(program) < kFewestElements) return std::nullopt;

  const int wanted =
      std::max(kFewestElements, static_cast<int>(std::bit_floor<unsigned>(kStagedBytesForThread / staged_bytes)));
  const int elements = kThreads * std::min(wanted, affordable_elements(program));
  const int64_t height = shape[tiling.row_axis], width = shape[tiling.column_axis];
  const auto side = [&](int64_t length, int longest) {
    return static_cast<int>(std::bit_ceil<uint64_t>(std::clamp<int64_t>(length, kShortestSide, longest)));
  };
  const int square = elements > kLongSide * kLongSide / 4 ? kLongSide : kLongSide / 2;
  tiling.rows = height <= width ? side(height, square) : elements / side(width, square);
  tiling.columns = elements / tiling.rows;
  // Matrices that fill little of a tile are small enough for the cache to transpose.
  if (4 * height * width < round_up(height, tiling.rows) * round_up(width, tiling.columns)) return std::nullopt;
  return tiling;
}

void generate_transposing(Sequence& sequence, const MapKernel& kernel, const Tiling& tiling) {
  const Program& program = kernel.program;
  const Dims& shape = program.shape;
  AxisList others = memory_order(kernel.out.strides);
  std::erase_if(others, [&](int axis) { return axis == tiling.row_axis || axis == tiling.column_axis; });
  const AxisList axes = joined(others, {tiling.row_axis, tiling.column_axis});
  const AxisList swapped = joined(others, {tiling.column_axis, tiling.row_axis});
  Numbers tiles = lengths_of(shape, others);
  tiles.push_back(ceil_divide(shape[tiling.row_axis], tiling.rows));
  tiles.push_back(ceil_divide(shape[tiling.column_axis], tiling.columns));
  const auto run_width = [&](const Access& access, int axis, int side) {
    const int width = std::min({kWidestAccess / size_of(access.dtype), side, tiling.rows * tiling.columns / kThreads});
    return access.strides[axis] == 1 && shape[axis] % width == 0 ? width : 1;
  };

  KernelWriter writer(sequence, "transpose.cuh");
  writer.define("tile", text_of("Tile<", comma_list(tiling.rows, tiling.columns, "Index", axes.size()), ">{",
                                comma_list(writer.shape(tiles) + ".point(block)", writer.index(shape[tiling.row_axis]),
                                           writer.index(shape[tiling.column_axis])),
                                "}"));
  std::vector<std::string> views;
  for (size_t i = 0; i < program.loads.size(); ++i) {
    const Access& load = program.loads[i];
    const std::string& name = views.emplace_back(text_of("view", i));
    if (tiling.staged[i]) {
      writer.line("__shared__ Staged<", comma_list(type_name(load.dtype), tiling.rows, tiling.columns), "> ", name,
                  ";");
      writer.line(name, ".fill<", run_width(load, tiling.row_axis, tiling.rows), ">(tile, ",
                  writer.view(load, shape, swapped), ");");
    } else {
      writer.define(name, writer.view(load, shape, axes));
    }
  }
  writer.line("__syncthreads();");
  const std::string fetch = define_fetch(writer, program, views, kernel.out.dtype);
  writer.line("tile.map<", run_width(kernel.out, tiling.column_axis, tiling.columns), ">(",
              comma_list(writer.view(kernel.out, shape, axes), fetch), ");");
  writer.finish(product(tiles));
}

void generate_program(Sequence& sequence, const MapKernel& kernel) {
  if (const auto tiling = choose_tiling(kernel)) return generate_transposing(sequence, kernel, *tiling);

  const Program& program = kernel.program;
  int widest_load = 1, loaded_bytes = 0;
  for (const Access& load : program.loads) {
    const bool is_broadcast = std::count(load.strides.begin(), load.strides.end(), 0) > 0;
    if (load.buffer == kPositions || load.strides.back() == 0) continue;
    widest_load = std::max(widest_load, size_of(load.dtype));
    if (!is_broadcast) loaded_bytes += size_of(load.dtype);
  }
  const MapGrid grid(program.shape, kernel.out, widest_load, loaded_bytes, affordable_elements(program));
  KernelWriter writer(sequence, "map.cuh");
  grid.finish(writer, define_fetch(writer, program, grid.axes(), kernel.out.dtype, true));
}

}  // namespace

void generate_copy(Sequence& sequence, const Dims& shape, const Access& from, const Access& to) {
  generate_program(sequence, lower_map(loading(shape, as_bits(from)), as_bits(to)));
}

void generate(Sequence& sequence, const MapKernel& kernel) {
  const Program& program = kernel.program;
  const Instruction& last = program.instructions.back();
  if (last.kind == Instruction::Kind::load && last.dtype == kernel.out.dtype) {
    return generate_copy(sequence, program.shape, program.loads[last.source], kernel.out);
  }
  generate_program(sequence, kernel);
}

}  // namespace suanzi::cuda
