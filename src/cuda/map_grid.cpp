#include "cuda/map_grid.hpp"

#include <algorithm>
#include <bit>

#include "core/layout.hpp"

namespace suanzi::cuda {

MapGrid::MapGrid(const Dims& shape, const Access& out, int widest_load, int loaded_bytes, int max_elements)
    : shape_(shape), out_(out), axes_(at_least_one(memory_order(out.strides))) {
  // With a full multiprocessor, this many bytes in flight for each thread keep the memory busy.
  constexpr int kBytesInFlight = 32;
  constexpr int kMaxRuns = 8;
  const int64_t row = lengths_of(shape, axes_).back();
  const bool dense = is_dense(out, shape, axes_), flat = axes_.size() == 1;

  width_ = std::min(kWidestAccess / std::max(widest_load, size_of(out.dtype)), max_elements);
  if (!dense && (strides_of(out, axes_).back() != 1 || (!flat && row % width_ != 0))) width_ = 1;
  while (!flat && row % width_ != 0 && row + 1 < width_) width_ /= 2;
  crosses_rows_ = !flat && row % width_ != 0;
  aligns_ = dense && width_ > 1 && (flat || (crosses_rows_ && row + 1 >= width_));

  const int bytes_in_run = width_ * (loaded_bytes > 0 ? loaded_bytes : size_of(out.dtype));
  runs_ = static_cast<int>(std::bit_ceil<uint64_t>(ceil_divide(kBytesInFlight, bytes_in_run)));
  runs_ = std::min({runs_, kMaxRuns, max_elements / width_});
}

void MapGrid::finish(KernelWriter& writer, std::string_view fetch) const {
  const int64_t count = element_count(shape_), in_block = int64_t{kThreads} * width_ * runs_;
  const int64_t whole_blocks = std::max<int64_t>(count - (aligns_ ? width_ - 1 : 0), 0) / in_block;
  const int64_t loose = count - whole_blocks * in_block, loose_blocks = ceil_divide(loose, kThreads);
  writer.line("map<", comma_list(width_, runs_, flag(crosses_rows_), flag(aligns_)), ">(",
              comma_list("block", writer.shape(lengths_of(shape_, axes_)), writer.index(loose_blocks),
                         writer.index(loose), writer.view(out_, shape_, axes_, true), fetch),
              ");");
  writer.finish(whole_blocks + loose_blocks);
}

}  // namespace suanzi::cuda
