#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "cpu/grid.hpp"
#include "cpu/pattern.hpp"
#include "cpu/simd/moves.hpp"
#include "plan/kernel.hpp"

namespace suanzi::cpu {

// The size of one tile. Those at the far edges of a shape are smaller than the rest.
struct Tile {
  int64_t rows;
  int64_t columns;

  int64_t size() const { return rows * columns; }
};

// Cuts a shape into two-dimensional tiles.
struct Tiling {
  Dims shape;
  // -1 where a tile is one row.
  int row_axis = -1;
  // The columns are part of one axis, or the whole of several short neighbours.
  int column_axis = 0;
  int column_axis_count = 1;
  Tile full = {1, 1};

  int64_t total_rows() const { return row_axis < 0 ? 1 : shape[row_axis]; }
  int64_t total_columns() const;
  int64_t row_stride(const Access& access) const { return row_axis < 0 ? 0 : access.strides[row_axis]; }
  Pitch pitch_of(const Access& access) const {
    const int size = size_of(access.dtype);
    return {row_stride(access) * size, access.strides[column_axis + column_axis_count - 1] * size};
  }

  // The tiles along the axes in `mask`. Its tracks are each access's offset in bytes, after the two below.
  Grid grid(std::span<const Access> accesses, uint32_t mask = ~0U) const;
  static constexpr int kRowTrack = 0, kColumnTrack = 1, kFirstAccessTrack = 2;

  Tile tile_at(int64_t row, int64_t column) const {
    return {std::min(full.rows, total_rows() - row),
            column_axis_count > 1 ? full.columns : std::min(full.columns, shape[column_axis] - column)};
  }
};

// How much distinct memory an access covers.
double bytes_touched(const Dims& shape, const Access& access);
// The same for all of a map's accesses.
double bytes_moved(const MapKernel& kernel);

// An axis other than the last along which some load is dense, or -1.
int transposed_axis(const Program& program);

// Whole short rows, or parts of one long one, so that the tiles follow row-major order.
Tiling row_major_tiling(const Dims& shape, int64_t capacity);

// Moves one access's part of a tile to and from dense rows.
class TileMover {
 public:
  TileMover(const Tiling& tiling, const Access& access);

  // Whether every tile already is dense rows.
  bool is_dense() const { return is_dense_; }
  // Whether each row by itself is dense.
  bool has_dense_rows() const { return has_dense_rows_; }
  // Whether a tile repeats one element.
  bool is_uniform() const { return is_uniform_; }
  int64_t row_pitch() const { return pitch_.row; }

  // The rows of `to` are `row_pitch` bytes apart.
  void gather(std::byte* to, int64_t row_pitch, const std::byte* from, Tile tile) const;
  void scatter(std::byte* to, const std::byte* from, Tile tile) const;
  // In place of a gather from kPositions. `first` is in bytes, as an address would be.
  void write_positions(int64_t* to, int64_t first, Tile tile) const;

 private:
  const Moves* moves_ = &moves();
  int size_;
  Pitch pitch_;
  bool is_dense_, has_dense_rows_, is_uniform_;
  // Whether the columns are not evenly spaced, so that only the pattern knows them.
  bool is_uneven_ = false;
  // The pattern's rows are the tile's, or else the single elements along one of its rows.
  bool pattern_has_whole_rows_ = true;
  std::optional<Pattern> pattern_;
};

}  // namespace suanzi::cpu
