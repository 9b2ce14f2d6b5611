#include <algorithm>
#include <cstdlib>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/simd/running_sums.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tiling.hpp"

namespace suanzi::cpu {
namespace {

constexpr int64_t kStripBytes = 8 << 10;

// Neighbouring sums advance together, one in each lane, a strip of rows at a time.
class Scan final : public Executable {
 public:
  explicit Scan(ScanKernel kernel) : accesses_{kernel.in, kernel.out}, sums_(find_running_sums(kernel.in.dtype)) {
    if (kernel.shape.size() == 1) {
      kernel.shape.push_back(1);
      for (Access& access : accesses_) access.strides.push_back(1);
    }
    const int last = kernel.shape.size() - 1, column_axis = kernel.axis == last ? last - 1 : last;
    const int64_t rows = kernel.shape[kernel.axis], length = kernel.shape[column_axis];
    const int64_t size = size_of(kernel.in.dtype);
    const auto is_dense_along = [&](int axis) { return std::abs(accesses_[0].strides[axis]) <= 1; };
    // Threads share no cache line of the output.
    const int64_t line = kernel.axis == last && rows * size >= 64 ? 1 : 64 / size;
    const bool is_across = is_dense_along(column_axis) != (kernel.axis != last);
    const bool goes_along_memory = kernel.axis == last && !is_across;
    const int64_t share = round_up(ceil_divide(length, available_threads()), line);
    const int64_t widest = std::min(share, is_across && rows > 16 ? 128 / size : RunningTotals::kColumns);
    const int64_t tiles = round_up(ceil_divide(length, widest), length > widest ? available_threads() : 1);
    const int64_t columns = std::min({length, widest, round_up(ceil_divide(length, tiles), line)});
    strip_rows_ = goes_along_memory ? rows : std::max<int64_t>(kStripBytes / (columns * size), 4);
    tiling_ = {kernel.shape, kernel.axis, column_axis, 1, {rows, columns}};
    grid_ = tiling_.grid(accesses_);
  }

  void run(const Frame& frame) const override {
    const auto nanoseconds = 0.3 * static_cast<double>(element_count(tiling_.shape));
    parallel_ranges(grid_.size(), nanoseconds, [&](int64_t begin, int64_t end) {
      Grid::Walk walk(grid_, begin);
      for (int64_t index = begin; index < end; ++index, walk.next()) run_tile(frame, walk);
    });
  }

 private:
  void run_tile(const Frame& frame, const Grid::Walk& walk) const {
    const auto [rows, columns] = tiling_.tile_at(0, walk[Tiling::kColumnTrack]);
    const Pitch in_pitch = tiling_.pitch_of(accesses_[0]), out_pitch = tiling_.pitch_of(accesses_[1]);
    RunningTotals carried;
    for (int64_t row = 0; row < rows; row += strip_rows_) {
      const std::byte* in = frame.address(accesses_[0]) + walk[Tiling::kFirstAccessTrack] + row * in_pitch.row;
      std::byte* out = frame.address(accesses_[1]) + walk[Tiling::kFirstAccessTrack + 1] + row * out_pitch.row;
      sums_(out, out_pitch, in, in_pitch, std::min(strip_rows_, rows - row), columns, carried, row > 0);
    }
  }

  std::array<Access, 2> accesses_;
  RunningSums sums_;
  int64_t strip_rows_;
  Tiling tiling_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const ScanKernel& kernel) { return std::make_unique<Scan>(kernel); }

}  // namespace suanzi::cpu
