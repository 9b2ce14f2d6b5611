#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/grid.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/pad_axis.hpp"
#include "cpu/pattern.hpp"
#include "cpu/streamer.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu {
namespace {

constexpr int64_t kTileBytes = 24 << 10;

// The output is cut into tiles of rows and columns, and each tile into rectangles that are one run each way. A column
// is a unit: one element, or the whole of some short trailing axes.
class Pad final : public Executable {
 public:
  explicit Pad(const PadKernel& kernel) : kernel_(kernel), size_(size_of(kernel.in.dtype)), unit_bytes_(size_) {
    // Two more axes in front see to it that there are rows and columns.
    axes_.resize(2);
    for (int i = 0; i < kernel.in_shape.size(); ++i) {
      axes_.push_back({kernel.in_shape[i], kernel.out_shape[i], kernel.before[i], kernel.in.strides[i] * size_,
                       kernel.out.strides[i] * size_});
    }
    choose_unit();
    column_ = axes_.back();
    axes_.pop_back();
    row_ = axes_.back();
    axes_.pop_back();
    std::erase_if(axes_, [](const PadAxis& axis) { return axis.out_length == 1; });
    const auto bytes = static_cast<double>(element_count(kernel.out_shape)) * size_;
    const bool is_far = outgrows_cache(bytes + static_cast<double>(element_count(kernel.in_shape)) * size_);
    // In short tiles, the next one's loads are under way while this one streams out.
    const int64_t tile_bytes = is_far ? std::clamp<int64_t>(16 * unit_bytes_, 4096, kTileBytes) : kTileBytes;
    tile_columns_ = std::min(column_.out_length, tile_bytes / unit_bytes_);
    tile_rows_ = std::min(row_.out_length, tile_bytes / (tile_columns_ * unit_bytes_));

    Dims counts;
    for (const PadAxis& axis : axes_) counts.push_back(axis.out_length);
    counts.push_back(ceil_divide(row_.out_length, tile_rows_));
    counts.push_back(ceil_divide(column_.out_length, tile_columns_));
    std::vector<Dims> coordinates(counts.size(), Dims::filled(counts.size(), 0));
    for (int i = 0; i < counts.size(); ++i) coordinates[i][i] = 1;
    grid_ = Grid(counts, coordinates);

    nanoseconds_ = 0.02 * bytes + 50.0 * static_cast<double>(grid_.size());
    const bool is_dense =
        column_.out_pitch == unit_bytes_ && (tile_rows_ == 1 || row_.out_pitch == tile_columns_ * unit_bytes_);
    streams_ = is_dense && tile_rows_ * tile_columns_ * unit_bytes_ >= 2048 && is_far;
  }

  void run(const Frame& frame) const override {
    const int* parameter = std::get_if<int>(&kernel_.fill);
    const std::byte* fill =
        parameter ? frame.parameters[*parameter].bytes : frame.address(std::get<Access>(kernel_.fill));
    parallel_ranges(grid_.size(), nanoseconds_, [&](int64_t begin, int64_t end) {
      Grid::Walk walk(grid_, begin);
      std::optional<Streamer> streamer;
      if (streams_) streamer.emplace(*moves_);
      for (int64_t index = begin; index < end; ++index, walk.next()) write_tile(frame, walk, fill, streamer);
    });
  }

 private:
  void choose_unit() {
    const PadAxis last = axes_.back();
    const int64_t last_bytes = last.out_length * size_;
    const auto is_dense_outside = [&](int64_t bytes) {
      const PadAxis& next = axes_[axes_.size() - 2];
      return axes_.back().out_pitch * axes_.back().out_length == bytes &&
             (next.out_pitch == bytes || next.out_length == 1);
    };
    if (last.out_pitch != size_) return;
    if (last.is_plain() && last.in_pitch == size_ && last_bytes <= 1024 && is_dense_outside(last_bytes)) {
      unit_bytes_ = last_bytes;
      axes_.pop_back();
      return;
    }
    if (last_bytes >= 128 && last.out_length >= 16) return;

    std::vector<int64_t> offsets{0};
    while (axes_.size() > 3 && unit_bytes_ * axes_.back().out_length <= 4096 &&
           is_dense_outside(unit_bytes_ * axes_.back().out_length)) {
      const PadAxis& axis = axes_.back();
      if (axis.is_plain() && offsets.size() > 1) break;
      std::vector<int64_t> wider;
      for (int64_t position = 0; position < axis.out_length; ++position) {
        const PadRun run = axis.run_at(position, kernel_.mode);
        for (int64_t inner : offsets) {
          wider.push_back(run.is_fill || inner == Pattern::kFill ? Pattern::kFill
                                                                 : inner + run.source * axis.in_pitch / size_);
        }
      }
      offsets = std::move(wider);
      unit_bytes_ *= axis.out_length;
      axes_.pop_back();
    }
    if (offsets.size() > 1) pattern_.emplace(offsets, axes_.back().in_pitch / size_, size_, axes_.back().in_length);
  }

  void write_tile(const Frame& frame, const Grid::Walk& coordinates, const std::byte* fill,
                  std::optional<Streamer>& streamer) const {
    const int64_t first_row = coordinates[axes_.size()] * tile_rows_;
    const int64_t first_column = coordinates[axes_.size() + 1] * tile_columns_;
    const int64_t rows = std::min(tile_rows_, row_.out_length - first_row);
    const int64_t columns = std::min(tile_columns_, column_.out_length - first_column);
    const std::byte* in = frame.address(kernel_.in);
    std::byte* out = frame.address(kernel_.out) + first_row * row_.out_pitch + first_column * column_.out_pitch;
    bool is_fill = false;
    for (size_t i = 0; i < axes_.size(); ++i) {
      const PadRun run = axes_[i].run_at(coordinates[i], kernel_.mode);
      is_fill = is_fill || run.is_fill;
      in += run.source * axes_[i].in_pitch;
      out += coordinates[i] * axes_[i].out_pitch;
    }

    alignas(64) std::byte staging[kTileBytes];
    const std::byte* source_end = in;
    std::byte* tile = streamer ? staging : out;
    row_.for_each_run(first_row, rows, kernel_.mode, [&](int64_t row, const PadRun& down) {
      column_.for_each_run(first_column, columns, kernel_.mode, [&](int64_t column, const PadRun& across) {
        std::byte* to = tile + row * row_.out_pitch + column * column_.out_pitch;
        if (is_fill || down.is_fill || across.is_fill) {
          copy_flat(to, fill, {0, 0}, down.length, across.length);
        } else {
          const std::byte* from = in + down.source * row_.in_pitch + across.source * column_.in_pitch;
          write_rectangle(to, from, down, across, fill);
          if (down.slope == 1 && across.slope == 1)
            source_end = from + (down.length - 1) * row_.in_pitch + across.length * column_.in_pitch;
        }
      });
    });
    // The next tile's source usually follows this one's.
    if (streamer) streamer->write(out, staging, rows * columns * unit_bytes_, is_fill ? nullptr : source_end);
  }

  // Copies units whose elements are all evenly spaced along a row.
  void copy_flat(std::byte* to, const std::byte* from, Pitch pitch, int64_t rows, int64_t units) const {
    const Pitch to_pitch{row_.out_pitch, unit_bytes_ == size_ ? column_.out_pitch : size_};
    moves_->copy(to, to_pitch, from, pitch, rows, (units * unit_bytes_) >> __builtin_ctz(size_), size_);
  }

  void write_rectangle(std::byte* to, const std::byte* from, const PadRun& down, const PadRun& across,
                       const void* fill) const {
    const Pitch pitch{down.slope * row_.in_pitch, across.slope * column_.in_pitch};
    if (unit_bytes_ == size_) return copy_flat(to, from, pitch, down.length, across.length);
    const bool in_one_go = pattern_ ? across.slope == 1 : pitch.column == unit_bytes_;
    const int64_t units = in_one_go ? across.length : 1;
    for (int64_t done = 0; done < across.length; done += units, to += unit_bytes_, from += pitch.column) {
      if (!pattern_) {
        copy_flat(to, from, {pitch.row, size_}, down.length, units);
        continue;
      }
      for (int64_t row = 0; row < down.length; ++row) {
        pattern_->gather(to + row * row_.out_pitch, from + row * pitch.row, units, fill);
      }
    }
  }

  const Moves* moves_ = &moves();
  PadKernel kernel_;
  int size_;
  int64_t unit_bytes_;
  // Makes a unit that is not a plain copy.
  std::optional<Pattern> pattern_;
  std::vector<PadAxis> axes_;  // those outside a tile
  PadAxis row_, column_;
  int64_t tile_rows_, tile_columns_;
  Grid grid_;
  double nanoseconds_;
  bool streams_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const PadKernel& kernel) { return std::make_unique<Pad>(kernel); }

}  // namespace suanzi::cpu
