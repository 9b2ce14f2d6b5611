#include <algorithm>
#include <cstdlib>

#include "cuda/program_text.hpp"
#include "cuda/team_grid.hpp"

namespace suanzi::cuda {
namespace {

// Returns statements that use `run`, `values` and `sums`, given the order of the run's axes.
using WriteFinish = std::function<std::string(KernelWriter&, const AxisList&)>;

// Scans `in`, converted to `dtype`. See device/scan.cuh.
void generate_scan(Sequence& sequence, const Dims& shape, int axis, const Access& in, DType dtype,
                   const WriteFinish& write_finish) {
  AxisList line_axes = memory_order(in.strides);
  std::erase_if(line_axes, [&](int other) { return other == axis || shape[other] == 1; });
  const bool along_line = line_axes.empty() || std::abs(in.strides[axis]) < std::abs(in.strides[line_axes.back()]);
  line_axes = at_least_one(line_axes);
  const AxisList axes = joined(line_axes, {axis});
  const Numbers lines = lengths_of(shape, line_axes);

  const int width = along_line ? std::clamp(kWidestAccess / size_of(in.dtype), 4, 8) : 8;
  const int64_t runs = ceil_divide(shape[axis], width);
  const int largest_team =
      along_line ? kThreads : kThreads / team_size_for(std::min<int64_t>(product(lines), kWarpSize));
  TeamGrid grid = {along_line, product(lines), std::min(team_size_for(runs), largest_team)};
  grid.slices = ceil_divide(runs, grid.team_size);

  Dims totals_shape = shape;
  totals_shape[axis] = grid.slices;
  const auto generate_pass = [&](std::string_view pass, const Access* totals) {
    KernelWriter writer(sequence, "scan.cuh");
    const std::string fetch = define_fetch(writer, loading(shape, in), axes, dtype);
    const std::string finish = pass == "totals" ? "" : write_finish(writer, axes);
    writer.line("scan<ScanPass::", comma_list(pass, width), ">(",
                comma_list(grid.team(writer), writer.shape(lines), writer.index(shape[axis]),
                           totals != nullptr ? writer.view(*totals, totals_shape, axes) : "nullptr",
                           identity_of(Opcode::add, dtype), fetch),
                ", [&](const auto& run, const auto& values, const auto& sums) SUANZI_INLINED { ", finish, " });");
    writer.finish(grid.blocks());
  };
  if (grid.slices == 1) return generate_pass("only", nullptr);

  // Each thread of a scan writes only what it has read, so the totals can be scanned in place.
  const Access totals =
      sequence.reserve(dtype, element_count(totals_shape), dense_strides_like(totals_shape, in.strides));
  generate_pass("totals", &totals);
  generate(sequence, ScanKernel{totals_shape, axis, totals, totals});
  generate_pass("last", &totals);
}

}  // namespace

void generate(Sequence& sequence, const ScanKernel& kernel) {
  generate_scan(sequence, kernel.shape, kernel.axis, kernel.in, kernel.out.dtype,
                [&](KernelWriter& writer, const AxisList& axes) {
                  return writer.define("out", writer.view(kernel.out, kernel.shape, axes)) + ".store(run, sums);";
                });
}

void generate(Sequence& sequence, const NonzeroKernel& kernel) {
  const int64_t size = element_count(kernel.shape);
  Access mask = kernel.mask;
  if (!is_dense(mask, kernel.shape, all_axes(kernel.shape.size()))) {
    mask = sequence.reserve(mask.dtype, size, row_major_strides(kernel.shape));
    generate_copy(sequence, kernel.shape, kernel.mask, mask);
  }
  mask.strides = {1};
  generate_scan(sequence, {size}, 0, mask, DType::int64, [&](KernelWriter& writer, const AxisList& /*axes*/) {
    const std::string out = writer.view(kernel.out, {kernel.count}, {0});
    return text_of("list_positions(run, values, sums, ", comma_list(writer.word(kernel.count), out), ");");
  });
}

}  // namespace suanzi::cuda
