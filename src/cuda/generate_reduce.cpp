#include <algorithm>

#include "cuda/program_text.hpp"
#include "cuda/team_grid.hpp"

// The order of combining follows from the kernel alone: neither the card nor an address has a say.
namespace suanzi::cuda {
namespace {

// A thread's longest chain of roundings, which keeps sums as accurate as pairwise ones.
constexpr int kMaxTurns = 16;
// Lines are cut until there are this many blocks, which fills the largest cards several times over.
constexpr int kEnoughBlocks = 4096;
// Where lines are many, smaller teams spend less time combining. They shrink until each thread has so many turns.
constexpr int kTurnsWhereLinesAreMany = 4;
// So many neighbouring lines are enough to coalesce.
constexpr int kNeighbouringLines = 32;
// The wide runs that a thread loads at once.
constexpr int kRunsInTurn = 4;

int run_width(const Program& program) {
  int widest = std::max(size_of(program.instructions.back().dtype) / 2, 1);
  for (const Access& load : program.loads) {
    if (load.strides.back() != 0) widest = std::max(widest, size_of(load.dtype));
  }
  const int width = std::min(kWidestAccess / widest, affordable_elements(program));
  return 2 * program.shape.back() > width ? width : 1;
}

// `items` is how many runs a line has, and a thread takes `runs` of them in a turn.
TeamGrid choose_grid(bool along_line, int64_t lines, int64_t items, int runs) {
  const int most_useful = team_size_for(ceil_divide(items, runs));
  TeamGrid grid = {along_line, lines, most_useful, 1};
  if (along_line) {
    while (grid.team_size > kWarpSize && grid.blocks() >= 2 * kEnoughBlocks &&
           2 * items <= int64_t{grid.team_size} * runs * kTurnsWhereLinesAreMany) {
      grid.team_size /= 2;
    }
  } else {
    grid.team_size = std::min(most_useful, kThreads / team_size_for(std::min<int64_t>(lines, kNeighbouringLines)));
  }
  const int64_t turns = ceil_divide(items, int64_t{grid.team_size} * runs);
  // A second pass costs more than a few turns do.
  if (turns > 4) {
    const int64_t for_occupancy = std::min(turns / 2, ceil_divide(kEnoughBlocks, grid.line_groups()));
    grid.slices = ceil_divide(turns, std::min<int64_t>(ceil_divide(turns, for_occupancy), kMaxTurns));
  }
  return grid;
}

// The kernel that combines the slices' results, whose scratch memory it reserves.
ReduceKernel second_pass(Sequence& sequence, const ReduceKernel& first, const AxisList& kept, const TeamGrid& grid) {
  Dims shape = lengths_of(first.program.shape, kept);
  Access out = first.out;
  out.strides = strides_of(first.out, kept);
  const int slice_axis = grid.along_line ? shape.size() : 0;
  shape.insert(slice_axis, grid.slices);
  out.strides.insert(slice_axis, 0);
  const Access partial = sequence.reserve(out.dtype, element_count(shape), row_major_strides(shape));
  return {loading(shape, partial), out, 1U << slice_axis, first.combine};
}

}  // namespace

void generate(Sequence& sequence, const ReduceKernel& kernel) {
  const Program& program = kernel.program;
  const Dims& shape = program.shape;
  AxisList kept, reduced;
  for (int axis = 0; axis < shape.size(); ++axis) (has_axis(kernel.axes, axis) ? reduced : kept).push_back(axis);
  const bool along_line = has_axis(kernel.axes, shape.size() - 1);
  const AxisList line_axes = at_least_one(kept), item_axes = at_least_one(reduced);
  const AxisList axes = along_line ? joined(line_axes, item_axes) : joined(item_axes, line_axes);

  const int width = run_width(program);
  Numbers lines = lengths_of(shape, line_axes), items = lengths_of(shape, item_axes);
  (along_line ? items : lines).back() = ceil_divide(shape.back(), width);
  const int runs =
      product(items) == 1 ? 1 : std::min(width == 1 ? 8 : kRunsInTurn, affordable_elements(program) / width);
  const TeamGrid grid = choose_grid(along_line, product(lines), product(items), runs);
  const int64_t slice_length = round_up(ceil_divide(product(items), grid.slices), int64_t{grid.team_size} * runs);

  std::optional<ReduceKernel> second;
  Access out = kernel.out;
  int64_t slice_stride = 0;
  KernelWriter writer(sequence, "reduce.cuh");
  if (grid.slices > 1) {
    second = second_pass(sequence, kernel, kept, grid);
    const Access& partial = second->program.loads[0];
    out = {partial.buffer, partial.dtype, partial.offset, Dims::filled(shape.size(), 0)};
    int next = along_line ? 0 : 1;
    for (int axis : kept) out.strides[axis] = partial.strides[next++];
    slice_stride = partial.strides[along_line ? next : 0];
    writer.reaches(element_count(second->program.shape));
  }

  const std::string fetch = define_fetch(writer, program, axes, out.dtype);
  const std::string combine =
      text_of("[](auto a, auto b) SUANZI_INLINED { return formula::", traits_of(kernel.combine).name, "(a, b); }");
  writer.line("reduce<", comma_list(width, runs), ">(",
              comma_list(grid.team(writer), writer.shape(lines), writer.shape(items), writer.index(shape.back()),
                         writer.index(slice_length), writer.view(out, shape, axes), writer.index(slice_stride),
                         identity_of(kernel.combine, out.dtype), combine, fetch),
              ");");
  writer.finish(grid.blocks());
  if (second) generate(sequence, *second);
}

}  // namespace suanzi::cuda
