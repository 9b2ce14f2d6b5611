#include <algorithm>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/simd/running_sums.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tiling.hpp"

namespace suanzi::cpu {
namespace {

constexpr int64_t kStripBytes = 8 << 10;

// Neighbouring sums advance together, one in each lane, a strip of rows at a time. Where they do not lie side by side,
// the strip is gathered so that they do.
class Scan final : public Executable {
 public:
  explicit Scan(ScanKernel kernel)
      : accesses_{kernel.in, kernel.out},
        sums_(find_running_sums(real_type(kernel.in.dtype))),
        size_(size_of(real_type(kernel.in.dtype))) {
    if (kind_of(kernel.in.dtype) == Kind::complex || kernel.shape.size() == 1) add_axis_of_parts(kernel);
    const int last = kernel.shape.size() - 1, column_axis = kernel.axis == last ? last - 1 : last;
    const int64_t rows = kernel.shape[kernel.axis], length = kernel.shape[column_axis];
    const int64_t line = 64 / size_;
    // A few long lines would leave most lanes idle, and are better off with a thread each.
    const bool goes_singly = length == 1 || (accesses_[0].strides[kernel.axis] == 1 && length < 8 && rows > 256);
    const auto is_dense = [&](const Access& access) { return goes_singly || access.strides[column_axis] == 1; };
    gathers_ = !is_dense(accesses_[0]);
    scatters_ = !is_dense(accesses_[1]);

    const int64_t wanted = gathers_ || scatters_ ? kStripBytes / size_ / rows / line * line
                                                 : round_up(ceil_divide(length, available_threads()), line);
    const int64_t widest = goes_singly ? 1 : std::clamp(wanted, line, RunningTotals::kColumns);
    const int64_t columns =
        std::min({length, widest, round_up(ceil_divide(length, ceil_divide(length, widest)), line)});
    strip_rows_ = kStripBytes / (columns * size_);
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
  // A complex number's parts are summed apart, and an only axis needs another for the columns.
  void add_axis_of_parts(ScanKernel& kernel) {
    const int parts = kind_of(kernel.in.dtype) == Kind::complex ? 2 : 1;
    const bool merges =
        kernel.axis != kernel.shape.size() - 1 && kernel.in.strides.back() == 1 && kernel.out.strides.back() == 1;
    if (merges) {
      kernel.shape.back() *= parts;
    } else {
      kernel.shape.push_back(parts);
    }
    for (Access& access : accesses_) {
      for (int64_t& stride : access.strides) stride *= parts;
      if (merges) access.strides.pop_back();
      access.strides.push_back(1);
      access.offset *= parts;
      access.dtype = real_type(access.dtype);
    }
  }

  void run_tile(const Frame& frame, const Grid::Walk& walk) const {
    const auto [rows, columns] = tiling_.tile_at(0, walk[Tiling::kColumnTrack]);
    const Pitch in_pitch = tiling_.pitch_of(accesses_[0]), out_pitch = tiling_.pitch_of(accesses_[1]);
    const Pitch dense{columns * size_, size_};
    alignas(64) std::byte strip[kStripBytes];
    RunningTotals carried;
    for (int64_t row = 0; row < rows; row += strip_rows_) {
      const int64_t count = std::min(strip_rows_, rows - row);
      const std::byte* in = frame.address(accesses_[0]) + walk[Tiling::kFirstAccessTrack] + row * in_pitch.row;
      std::byte* out = frame.address(accesses_[1]) + walk[Tiling::kFirstAccessTrack + 1] + row * out_pitch.row;
      if (gathers_) moves_->copy(strip, dense, in, in_pitch, count, columns, size_);
      sums_(scatters_ ? strip : out, scatters_ ? dense.row : out_pitch.row, gathers_ ? strip : in,
            gathers_ ? dense.row : in_pitch.row, count, columns, carried, row > 0);
      if (scatters_) moves_->copy(out, out_pitch, strip, dense, count, columns, size_);
    }
  }

  const Moves* moves_ = &moves();
  std::array<Access, 2> accesses_;
  RunningSums sums_;
  int size_;
  bool gathers_, scatters_;
  int64_t strip_rows_;
  Tiling tiling_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const ScanKernel& kernel) { return std::make_unique<Scan>(kernel); }

}  // namespace suanzi::cpu
