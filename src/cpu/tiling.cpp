#include "cpu/tiling.hpp"

#include <cstdlib>

#include "core/layout.hpp"

namespace suanzi::cpu {
namespace {

// Rows shorter than this are better shuffled together than copied one by one.
constexpr int64_t kShortRowBytes = 64;

std::vector<int64_t> column_offsets(const Tiling& tiling, const Access& access) {
  const int first = tiling.column_axis, last = first + tiling.column_axis_count;
  const Grid columns(tiling.shape.range(first, last), {access.strides.range(first, last)});
  std::vector<int64_t> offsets;
  for (Grid::Walk walk(columns, 0); std::ssize(offsets) < columns.size(); walk.next()) offsets.push_back(walk[0]);
  return offsets;
}

}  // namespace

int64_t Tiling::total_columns() const {
  return element_count(shape.range(column_axis, column_axis + column_axis_count));
}

Grid Tiling::grid(std::span<const Access> accesses, uint32_t mask) const {
  // How far along each axis one tile reaches.
  Dims reach = Dims::filled(shape.size(), 1);
  for (int axis = column_axis; axis < column_axis + column_axis_count; ++axis) {
    reach[axis] = column_axis_count > 1 ? shape[axis] : full.columns;
  }
  std::vector<Dims> tracks(kFirstAccessTrack, Dims::filled(shape.size(), 0));
  tracks[kColumnTrack][column_axis] = full.columns;
  if (row_axis >= 0) tracks[kRowTrack][row_axis] = reach[row_axis] = full.rows;

  Dims counts;
  for (int axis = 0; axis < shape.size(); ++axis) {
    counts.push_back(has_axis(mask, axis) ? ceil_divide(shape[axis], reach[axis]) : 1);
  }
  for (const Access& access : accesses) {
    Dims& track = tracks.emplace_back(access.strides);
    for (int axis = 0; axis < shape.size(); ++axis) track[axis] *= reach[axis] * size_of(access.dtype);
  }
  return {counts, tracks};
}

double bytes_touched(const Dims& shape, const Access& access) {
  double bytes = access.buffer == kPositions ? 0 : size_of(access.dtype);
  for (int axis = 0; axis < shape.size(); ++axis)
    bytes *= access.strides[axis] == 0 ? 1 : static_cast<double>(shape[axis]);
  return bytes;
}

double bytes_moved(const MapKernel& kernel) {
  double bytes = bytes_touched(kernel.program.shape, kernel.out);
  for (const Access& load : kernel.program.loads) bytes += bytes_touched(kernel.program.shape, load);
  return bytes;
}

int transposed_axis(const Program& program) {
  for (const Access& load : program.loads) {
    if (load.buffer == kPositions || std::abs(load.strides.back()) <= 1) continue;
    for (int axis = 0; axis < load.strides.size() - 1; ++axis) {
      if (load.strides[axis] == 1) return axis;
    }
  }
  return -1;
}

Tiling row_major_tiling(const Dims& shape, int64_t capacity) {
  const int last = shape.size() - 1;
  Tiling tiling{shape, last - 1, last, 1, {1, std::min(shape[last], capacity)}};
  tiling.full.rows = std::min(tiling.total_rows(), capacity / tiling.full.columns);
  return tiling;
}

TileMover::TileMover(const Tiling& tiling, const Access& access)
    : size_(size_of(access.dtype)), pitch_(tiling.pitch_of(access)) {
  const auto [rows, columns] = tiling.full;
  const int last = tiling.column_axis + tiling.column_axis_count - 1;
  const int64_t row_stride = tiling.row_stride(access), column_stride = access.strides[last];
  for (int axis = tiling.column_axis; axis < last; ++axis) {
    is_uneven_ = is_uneven_ || access.strides[axis] != access.strides[axis + 1] * tiling.shape[axis + 1];
  }
  const bool has_whole_rows = columns == tiling.total_columns();
  has_dense_rows_ = !is_uneven_ && column_stride == 1;
  is_dense_ = has_dense_rows_ && (rows == 1 || (has_whole_rows && row_stride == columns));
  is_uniform_ = !is_uneven_ && column_stride == 0 && (rows == 1 || row_stride == 0);
  if (is_dense_ || is_uniform_) return;

  const bool is_transposed = row_stride == 1 && std::min(rows, columns) >= 8 && std::abs(column_stride) > 4;
  const bool is_interleaved = row_stride == 1 && rows > 1 && rows <= 4 && column_stride == rows && columns >= 64;
  // Narrower vectors than 64 bytes shuffle no more than a few such rows, and in more time than they take to move.
  const bool has_quick_rows = has_dense_rows_ && columns * size_ >= 8 && moves_->shuffle_bytes < 64 && row_stride != 0;
  if (has_quick_rows || (!is_uneven_ && (is_transposed || is_interleaved))) return;
  const int64_t short_row_bytes = column_stride >= -1 && column_stride <= 2 ? kShortRowBytes : 8 * kShortRowBytes;
  if (is_uneven_ || (has_whole_rows && rows > 1 && columns * size_ < short_row_bytes)) {
    pattern_.emplace(column_offsets(tiling, access), row_stride, size_, rows);
  } else if (column_stride < -1 || column_stride > 2) {
    pattern_.emplace(std::vector<int64_t>{0}, column_stride, size_, columns);
    pattern_has_whole_rows_ = false;
  }
  if (pattern_ && !is_uneven_ && !pattern_->uses_shuffles()) pattern_.reset();
}

void TileMover::gather(std::byte* to, int64_t row_pitch, const std::byte* from, Tile tile) const {
  if (pattern_ && pitch_.row == 0 && tile.rows > 1 && tile.columns * size_ >= kShortRowBytes) {
    gather(to, row_pitch, from, {1, tile.columns});
    return moves_->copy(to + row_pitch, {row_pitch, size_}, to, {0, size_}, tile.rows - 1, tile.columns, size_);
  }
  const bool is_packed = row_pitch == tile.columns * size_;
  if (!pattern_ || (pattern_has_whole_rows_ && !is_packed && !is_uneven_)) {
    return moves_->copy(to, {row_pitch, size_}, from, pitch_, tile.rows, tile.columns, size_);
  }
  if (pattern_has_whole_rows_ && is_packed) return pattern_->gather(to, from, tile.rows);
  for (int64_t row = 0; row < tile.rows; ++row) {
    pattern_->gather(to + row * row_pitch, from + row * pitch_.row, pattern_has_whole_rows_ ? 1 : tile.columns);
  }
}

void TileMover::scatter(std::byte* to, const std::byte* from, Tile tile) const {
  if (is_uneven_ && pattern_) return pattern_->scatter(to, from, tile.rows);
  moves_->copy(to, pitch_, from, {tile.columns * size_, size_}, tile.rows, tile.columns, size_);
}

void TileMover::write_positions(int64_t* to, int64_t first, Tile tile) const {
  for (int64_t row = 0; row < tile.rows; ++row, to += tile.columns) {
    const int64_t start = (first + row * pitch_.row) / 8;
    if (is_uneven_ && pattern_) {
      std::transform(pattern_->offsets().begin(), pattern_->offsets().end(), to,
                     [&](int64_t at) { return start + at; });
    } else {
      moves_->count_up(to, start, pitch_.column / 8, tile.columns);
    }
  }
}

}  // namespace suanzi::cpu
