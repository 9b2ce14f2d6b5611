#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/grid.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/pad_axis.hpp"
#include "cpu/simd/steps.hpp"
#include "cpu/sum_pattern.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu {
namespace {

constexpr int64_t kTileBytes = 16 << 10;
// A sum of more terms than this carries its rounding errors along.
constexpr double kLongestPlainSum = 64;
constexpr size_t kMostTermsInUnit = 32;

// `length` padded positions, `step` apart, that add to the sums `sum_step` apart from `sum` on.
struct Copies {
  int64_t length, position, step, sum, sum_step;
};

// Visits all copies of `count` elements from `first` on, the elements themselves first. Sums count from `first`.
template <class Visit>
void for_each_copies(const PadAxis& axis, int64_t first, int64_t count, PadMode mode, const Visit& visit) {
  visit(Copies{count, axis.before + first, 1, 0, 1});
  const int64_t after = axis.before + axis.in_length;
  for (const auto& margin : {std::pair{int64_t{0}, axis.before}, {after, axis.out_length - after}}) {
    axis.for_each_run(margin.first, margin.second, mode, [&](int64_t offset, const PadRun& run) {
      const int64_t far = run.source + run.slope * (run.length - 1);
      const int64_t low = std::max(first, std::min(run.source, far));
      const int64_t high = std::min(first + count - 1, std::max(run.source, far));
      if (low > high) return;
      const int64_t position = margin.first + offset + (low - run.source) * run.slope;
      visit(run.slope == 0 ? Copies{run.length, position, 1, low - first, 0}
                           : Copies{high - low + 1, position, run.slope, low - first, 1});
    });
  }
}

// No fewer than any one element has.
double most_copies(const PadAxis& axis, PadMode mode) {
  const int64_t after = axis.out_length - axis.in_length - axis.before;
  if (mode == PadMode::edge || axis.in_length == 1) return static_cast<double>(1 + axis.before + after);
  return static_cast<double>(1 + ceil_divide(axis.before, axis.in_length - 1) + ceil_divide(after, axis.in_length - 1));
}

// The result is summed in tiles of rows and columns, from rectangles of the padded tensor. A column is a unit: one
// element, or the whole of some short trailing axes.
template <class Real>
class Unpad final : public Executable {
 public:
  explicit Unpad(const UnpadKernel& kernel) : kernel_(kernel), size_(size_of(kernel.in.dtype)), unit_bytes_(size_) {
    // Two more axes in front see to it that there are rows and columns.
    axes_.resize(2);
    for (int i = 0; i < kernel.in_shape.size(); ++i) {
      axes_.push_back({kernel.out_shape[i], kernel.in_shape[i], kernel.before[i], kernel.out.strides[i] * size_,
                       kernel.in.strides[i] * size_});
    }
    choose_unit();
    double terms = 1;
    for (const PadAxis& axis : axes_) terms *= most_copies(axis, kernel.mode);
    compensates_ = terms > kLongestPlainSum;
    column_ = axes_.back();
    axes_.pop_back();
    row_ = axes_.back();
    axes_.pop_back();
    std::erase_if(axes_, [](const PadAxis& axis) { return axis.out_length == 1; });
    tile_columns_ = std::min(column_.in_length, kTileBytes / unit_bytes_);
    tile_rows_ = std::min(row_.in_length, kTileBytes / (tile_columns_ * unit_bytes_));

    Dims counts;
    for (const PadAxis& axis : axes_) counts.push_back(axis.in_length);
    counts.push_back(ceil_divide(row_.in_length, tile_rows_));
    counts.push_back(ceil_divide(column_.in_length, tile_columns_));
    std::vector<Dims> coordinates(counts.size(), Dims::filled(counts.size(), 0));
    for (int i = 0; i < counts.size(); ++i) coordinates[i][i] = 1;
    grid_ = Grid(counts, coordinates);

    const auto bytes = static_cast<double>(element_count(kernel.in_shape)) * size_;
    nanoseconds_ = 0.03 * bytes + 100.0 * static_cast<double>(grid_.size());
    const bool is_dense =
        column_.in_pitch == unit_bytes_ && (tile_rows_ == 1 || row_.in_pitch == tile_columns_ * unit_bytes_);
    streams_ = is_dense && tile_rows_ * tile_columns_ * unit_bytes_ >= 2048 &&
               outgrows_cache(bytes + static_cast<double>(element_count(kernel.out_shape)) * size_);
  }

  void run(const Frame& frame) const override {
    parallel_ranges(grid_.size(), nanoseconds_, [&](int64_t begin, int64_t end) {
      Grid::Walk walk(grid_, begin);
      for (int64_t index = begin; index < end; ++index, walk.next()) write_tile(frame, walk);
      if (streams_) moves_->finish_streaming();
    });
  }

 private:
  // Dense rows of sums, and the rounding errors that they are still owed.
  struct Sums {
    alignas(64) std::byte values[kTileBytes];
    alignas(64) Real errors[kTileBytes / sizeof(Real)];
    int64_t first_row, first_column, rows, columns;
    // Where the first rectangle's source ends, and the next tile's usually starts. Null until that has been added.
    const std::byte* source_end;
  };

  void choose_unit() {
    if (axes_.back().in_pitch != size_ || axes_.back().in_length * size_ >= 128) return;
    SumPattern::Sources copies{{0}};
    const size_t rank = axes_.size();
    while (axes_.size() > 3) {
      const PadAxis &axis = axes_.back(), &next = axes_[axes_.size() - 2];
      const int64_t bytes = unit_bytes_ * axis.in_length;
      if (bytes > 1024 || (next.in_pitch != bytes && next.in_length > 1) || axis.in_pitch != unit_bytes_ ||
          most_copies(axis, kernel_.mode) > kMostTermsInUnit ||
          (axis.in_length == axis.out_length && copies.size() > 1)) {
        break;
      }
      SumPattern::Sources wider(copies.size() * axis.in_length);
      size_t most = 0;
      for (int64_t position = 0; position < axis.out_length; ++position) {
        auto list = wider.begin() + axis.run_at(position, kernel_.mode).source * std::ssize(copies);
        for (const std::vector<int64_t>& inner : copies) {
          for (int64_t offset : inner) list->push_back(offset + position * axis.out_pitch / size_);
          most = std::max(most, (list++)->size());
        }
      }
      if (most > kMostTermsInUnit) break;
      copies = std::move(wider);
      unit_bytes_ = bytes;
      axes_.pop_back();
    }
    if (axes_.size() < rank)
      pattern_.emplace(copies, axes_.back().out_pitch / size_, kernel_.in.dtype, axes_.back().in_length);
  }

  void write_tile(const Frame& frame, const Grid::Walk& coordinates) const {
    Sums sums;
    sums.first_row = coordinates[axes_.size()] * tile_rows_;
    sums.first_column = coordinates[axes_.size() + 1] * tile_columns_;
    sums.rows = std::min(tile_rows_, row_.in_length - sums.first_row);
    sums.columns = std::min(tile_columns_, column_.in_length - sums.first_column);
    sums.source_end = nullptr;
    const int64_t row_bytes = sums.columns * unit_bytes_, bytes = sums.rows * row_bytes;
    if (compensates_) std::memset(sums.errors, 0, bytes);
    add_copies(sums, frame.address(kernel_.in), coordinates, 0);
    for (size_t i = 0; compensates_ && i < bytes / sizeof(Real); ++i) {
      const Real error = sums.errors[i];
      if (error != 0 && std::isfinite(error)) reinterpret_cast<Real*>(sums.values)[i] += error;
    }

    std::byte* out = frame.address(kernel_.out) + sums.first_row * row_.in_pitch + sums.first_column * column_.in_pitch;
    for (size_t i = 0; i < axes_.size(); ++i) out += coordinates[i] * axes_[i].in_pitch;
    if (streams_) return moves_->stream(out, sums.values, bytes, sums.source_end);
    moves_->copy(out, {row_.in_pitch, pattern_ ? size_ : column_.in_pitch}, sums.values, {row_bytes, size_}, sums.rows,
                 row_bytes / size_, size_);
  }

  // Adds what lies at `in`, along the outer axes from `axis` on and along the tile's own.
  void add_copies(Sums& sums, const std::byte* in, const Grid::Walk& coordinates, size_t axis) const {
    if (axis < axes_.size()) {
      return for_each_copies(axes_[axis], coordinates[axis], 1, kernel_.mode, [&](const Copies& copies) {
        for (int64_t i = 0; i < copies.length; ++i)
          add_copies(sums, in + (copies.position + i) * axes_[axis].out_pitch, coordinates, axis + 1);
      });
    }
    const int64_t row_bytes = sums.columns * unit_bytes_;
    for_each_copies(row_, sums.first_row, sums.rows, kernel_.mode, [&](const Copies& down) {
      for_each_copies(column_, sums.first_column, sums.columns, kernel_.mode, [&](const Copies& across) {
        const std::byte* from = in + down.position * row_.out_pitch + across.position * column_.out_pitch;
        add_rectangle(sums, sums.values + down.sum * row_bytes + across.sum * unit_bytes_,
                      {down.sum_step * row_bytes, across.sum_step * unit_bytes_}, from,
                      {down.step * row_.out_pitch, across.step * column_.out_pitch}, down.length, across.length);
        if (sums.source_end == nullptr)
          sums.source_end = from + (down.length - 1) * row_.out_pitch + across.length * column_.out_pitch;
      });
    });
  }

  void add_rectangle(Sums& sums, std::byte* to, Pitch to_pitch, const std::byte* from, Pitch from_pitch, int64_t rows,
                     int64_t columns) const {
    const bool is_first = sums.source_end == nullptr;
    if (!pattern_ && is_first) return moves_->copy(to, to_pitch, from, from_pitch, rows, columns, size_);
    if (!pattern_) return add_elements(sums, to, to_pitch, from, from_pitch, rows, columns);
    alignas(64) std::byte terms[kTileBytes];
    const bool in_one_go = to_pitch.column != 0 && from_pitch.column == column_.out_pitch;
    const int64_t units = in_one_go ? columns : 1, row_bytes = units * unit_bytes_;
    const int64_t most_rows = kTileBytes / row_bytes;
    for (int64_t done = 0; done < columns; done += units, to += to_pitch.column, from += from_pitch.column) {
      for (int64_t first = 0; first < rows; first += most_rows) {
        const int64_t count = std::min(most_rows, rows - first);
        for (int64_t row = 0; row < count; ++row)
          pattern_->gather((is_first ? to : terms) + row * row_bytes, from + (first + row) * from_pitch.row, units);
        if (is_first) return;
        add_elements(sums, to + first * to_pitch.row, {to_pitch.row, size_}, terms, {row_bytes, size_}, count,
                     row_bytes / size_);
      }
    }
  }

  void add_elements(Sums& sums, std::byte* to, Pitch to_pitch, const std::byte* from, Pitch from_pitch, int64_t rows,
                    int64_t columns) const {
    const int parts = size_ / int{sizeof(Real)};
    if (!compensates_ && to_pitch.column == size_ && from_pitch.column == size_) {
      if (to_pitch.row == columns * size_ && from_pitch.row == to_pitch.row) columns *= std::exchange(rows, 1);
      for (; rows > 0 && columns * parts >= 16; --rows, to += to_pitch.row, from += from_pitch.row) {
        const void* const operands[] = {to, from};
        add_(to, operands, 0, columns * parts);
      }
    }
    if (rows > columns) {
      std::swap(rows, columns);
      std::swap(to_pitch.row, to_pitch.column);
      std::swap(from_pitch.row, from_pitch.column);
    }
    for (int64_t row = 0; row < rows; ++row) {
      for (int part = 0; part < parts; ++part) {
        auto* sum = reinterpret_cast<Real*>(to + row * to_pitch.row) + part;
        const auto* term = reinterpret_cast<const Real*>(from + row * from_pitch.row) + part;
        const int64_t sum_step = to_pitch.column / int{sizeof(Real)}, step = from_pitch.column / int{sizeof(Real)};
        if (!compensates_) {
          for (int64_t i = 0; i < columns; ++i) sum[i * sum_step] += term[i * step];
          continue;
        }
        Real* error = sums.errors + (sum - reinterpret_cast<Real*>(sums.values));
        for (int64_t i = 0; i < columns; ++i) add_exactly(sum[i * sum_step], error[i * sum_step], term[i * step]);
      }
    }
  }

  // Kahan's step, with an error that is exact whichever of the two is larger.
  static void add_exactly(Real& sum, Real& error, Real term) {
    const Real owed = std::isfinite(error) ? term + error : term;
    const Real total = sum + owed, from_owed = total - sum;
    error = (sum - (total - from_owed)) + (owed - from_owed);
    sum = total;
  }

  const Moves* moves_ = &moves();
  UnpadKernel kernel_;
  Step add_ = elementwise_step(Opcode::add, real_type(kernel_.in.dtype));
  int size_;
  int64_t unit_bytes_;
  std::optional<SumPattern> pattern_;  // makes a unit of several elements
  std::vector<PadAxis> axes_;          // those outside a tile
  PadAxis row_, column_;
  int64_t tile_rows_, tile_columns_;
  Grid grid_;
  double nanoseconds_;
  bool compensates_, streams_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const UnpadKernel& kernel) {
  if (real_type(kernel.in.dtype) == DType::float32) return std::make_unique<Unpad<float>>(kernel);
  return std::make_unique<Unpad<double>>(kernel);
}

}  // namespace suanzi::cpu
