#include <utility>

#include "cuda/routines.hpp"
#include "cuda/team_grid.hpp"

namespace suanzi::cuda {

void generate_sparse_product(Sequence& sequence, const RoutineKernel& kernel) {
  const RoutineKernel::Argument &offsets = kernel.inputs[0], &columns = kernel.inputs[1], &values = kernel.inputs[2],
                                &dense = kernel.inputs[3], &out = kernel.out;
  const int rank = out.shape.size();
  const AxisList axes = all_axes(rank);
  const int64_t n = out.shape.back(), entries = values.shape.back();
  const int widest = kWidestAccess / size_of(out.access.dtype), width = n % widest == 0 ? widest : 1;
  Numbers lines = lengths_of(out.shape, axes);
  lines.back() = n / width;

  // Threads go along a row's entries if the result is narrow, and otherwise only where the GPU would be short of work.
  constexpr int64_t kEnoughThreads = 1 << 18, kEntriesForThread = 4, kNarrow = 4;
  const int64_t useful = ceil_divide(entries, out.shape[rank - 2] * kEntriesForThread);
  const int64_t wanted = std::max(ceil_divide(kEnoughThreads, product(lines)), lines.back() < kNarrow ? kWarpSize : 1L);
  const TeamGrid grid = {lines.back() < kNarrow, product(lines), team_size_for(std::min(useful, wanted)), 1};

  Access by_batch = values.access, by_column = dense.access;
  const int64_t value_stride = std::exchange(by_batch.strides.back(), 0);
  const int64_t dense_stride = std::exchange(by_column.strides[rank - 2], 0);
  by_batch.strides.push_back(0);
  KernelWriter writer(sequence, "sparse.cuh");
  writer.reaches(entries);
  for (const RoutineKernel::Argument* argument : {&values, &dense}) {
    const Extent extent = extent_of({DType::uint8, argument->shape, argument->access.strides});
    writer.reaches(extent.high - extent.low);
  }
  writer.line(
      "multiply_sparse<", width, ">(",
      comma_list(grid.team(writer), writer.shape(lines), writer.index(n), writer.pointer(offsets.access, "int64_t"),
                 writer.pointer(columns.access, type_name(columns.access.dtype)),
                 writer.view(by_batch, out.shape, axes), writer.index(value_stride),
                 writer.view(by_column, out.shape, axes), writer.index(dense_stride),
                 writer.view(out.access, out.shape, axes)),
      ");");
  writer.finish(grid.blocks());
}

}  // namespace suanzi::cuda
