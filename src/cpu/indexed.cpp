#include <algorithm>
#include <cstring>
#include <utility>

#include "core/layout.hpp"
#include "cpu/element_size.hpp"
#include "cpu/executables.hpp"
#include "cpu/simd/folds.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tiling.hpp"

namespace suanzi::cpu {
namespace {

using Action = IndexedKernel::Action;

constexpr int64_t kTileSize = 1024;

// One selector's values, each visited once.
class RangeCheck {
 public:
  RangeCheck(Dims shape, const IndexedKernel::Selector& selector) : access_(selector.access), length_(selector.length) {
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (access_.strides[axis] != 0) continue;
      shape.erase(axis);
      access_.strides.erase(axis);
    }
    if (!shape.empty()) {
      count_ = std::exchange(shape.back(), 1);
      stride_ = access_.strides.back();
    }
    rows_ = Grid(shape, {access_.strides});
  }

  void run(const Frame& frame) const {
    Grid::Walk walk(rows_, 0);
    for (int64_t row = 0; row < rows_.size(); ++row, walk.next()) {
      const int64_t* indices = reinterpret_cast<const int64_t*>(frame.address(access_)) + walk[0];
      if (stride_ == 1 && in_range(extreme(lowest_, indices)) && in_range(extreme(highest_, indices))) continue;
      for (int64_t i = 0; i < count_; ++i) {
        if (!in_range(indices[i * stride_])) refuse_index(indices[i * stride_], length_);
      }
    }
  }

 private:
  bool in_range(int64_t index) const { return index >= -length_ && index < length_; }
  int64_t extreme(Fold fold, const int64_t* indices) const {
    int64_t result;
    fold(reinterpret_cast<std::byte*>(&result), reinterpret_cast<const std::byte*>(indices), 0, 1, count_, false);
    return result;
  }

  Fold lowest_ = find_folds(Opcode::minimum, DType::int64).along_rows;
  Fold highest_ = find_folds(Opcode::maximum, DType::int64).along_rows;
  Access access_;
  int64_t length_, count_ = 1, stride_ = 0;
  Grid rows_;
};

// Moves `count` elements between table + offsets[i] and values + i * pitch.
using Transfer = void (*)(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count);

template <int kSize, bool kGathers>
void move_elements(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    std::byte *entry = table + offsets[i], *value = values + i * pitch;
    std::memcpy(kGathers ? value : entry, kGathers ? entry : value, kSize);
  }
}

template <class T, int kParts>
void add_elements(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    for (int part = 0; part < kParts; ++part) {
      reinterpret_cast<T*>(table + offsets[i])[part] += reinterpret_cast<const T*>(values + i * pitch)[part];
    }
  }
}

Transfer transfer_of(Action action, DType dtype) {
  if (action != Action::add) {
    return with_element_size(size_of(dtype), [&](auto size) -> Transfer {
      return action == Action::gather ? move_elements<size(), true> : move_elements<size(), false>;
    });
  }
  if (real_type(dtype) == DType::float32)
    return dtype == DType::float32 ? add_elements<float, 1> : add_elements<float, 2>;
  if (real_type(dtype) == DType::float64)
    return dtype == DType::float64 ? add_elements<double, 1> : add_elements<double, 2>;
  if (size_of(dtype) <= 2) return size_of(dtype) == 1 ? add_elements<uint8_t, 1> : add_elements<uint16_t, 1>;
  return size_of(dtype) == 4 ? add_elements<uint32_t, 1> : add_elements<uint64_t, 1>;
}

class Indexed final : public Executable {
 public:
  explicit Indexed(const IndexedKernel& kernel)
      : kernel_(kernel),
        tiling_(row_major_tiling(kernel.shape, kTileSize)),
        transfer_(transfer_of(kernel.action, kernel.table.dtype)),
        size_(size_of(kernel.table.dtype)) {
    std::vector<Access> accesses{kernel.table, kernel.values};
    selects_rows_ = kernel.table.strides.back() != 0;
    for (const IndexedKernel::Selector& selector : kernel.selectors) {
      accesses.push_back(selector.access);
      checks_.emplace_back(kernel.shape, selector);
      selects_rows_ = selects_rows_ && selector.access.strides.back() == 0;
    }
    grid_ = tiling_.grid(accesses);
  }

  void run(const Frame& frame) const override {
    for (const RangeCheck& check : checks_) check.run(frame);
    const auto run_tiles = [&](int64_t begin, int64_t end) {
      Grid::Walk walk(grid_, begin);
      for (int64_t index = begin; index < end; ++index, walk.next()) run_tile(frame, walk);
    };
    // Writes to the table may collide, so they keep their order.
    if (kernel_.action != Action::gather) return run_tiles(0, grid_.size());
    const double each = selects_rows_ && kernel_.shape.back() > 8 ? 0.02 * size_ : 0.6;
    parallel_ranges(grid_.size(), each * static_cast<double>(element_count(kernel_.shape)), run_tiles);
  }

 private:
  static constexpr int kTableTrack = Tiling::kFirstAccessTrack, kValuesTrack = kTableTrack + 1;

  // For `count` steps from a row of the tile, down its first column or along that row.
  void find_offsets(int64_t* offsets, const Frame& frame, const Grid::Walk& walk, int64_t row, bool down,
                    int64_t count) const {
    const Pitch table = tiling_.pitch_of(kernel_.table);
    moves_->count_up(offsets, row * table.row, down ? table.row : table.column, count);
    for (size_t k = 0; k < kernel_.selectors.size(); ++k) {
      const IndexedKernel::Selector& selector = kernel_.selectors[k];
      const Pitch pitch = tiling_.pitch_of(selector.access);
      const std::byte* first = frame.address(selector.access) + walk[kValuesTrack + 1 + k] + row * pitch.row;
      const int64_t step = down ? pitch.row : pitch.column, length = selector.length, stride = selector.stride * size_;
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) {
        const int64_t index = *reinterpret_cast<const int64_t*>(first + i * step);
        offsets[i] += (index + (length & index >> 63)) * stride;
      }
    }
  }

  void run_tile(const Frame& frame, const Grid::Walk& walk) const {
    const auto [rows, columns] = tiling_.tile_at(walk[Tiling::kRowTrack], walk[Tiling::kColumnTrack]);
    std::byte* table = frame.address(kernel_.table) + walk[kTableTrack];
    std::byte* values = frame.address(kernel_.values) + walk[kValuesTrack];
    const Pitch table_pitch = tiling_.pitch_of(kernel_.table), pitch = tiling_.pitch_of(kernel_.values);
    int64_t offsets[kTileSize];
    if (!selects_rows_) {
      for (int64_t row = 0; row < rows; ++row) {
        find_offsets(offsets, frame, walk, row, false, columns);
        transfer_(table, offsets, values + row * pitch.row, pitch.column, columns);
      }
      return;
    }
    find_offsets(offsets, frame, walk, 0, true, rows);
    if (columns <= 8 || kernel_.action == Action::add) {
      for (int64_t column = 0; column < columns; ++column) {
        transfer_(table + column * table_pitch.column, offsets, values + column * pitch.column, pitch.row, rows);
      }
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      std::byte *entry = table + offsets[row], *value = values + row * pitch.row;
      if (kernel_.action == Action::gather) {
        moves_->copy(value, pitch, entry, table_pitch, 1, columns, size_);
      } else {
        moves_->copy(entry, table_pitch, value, pitch, 1, columns, size_);
      }
    }
  }

  const Moves* moves_ = &moves();
  IndexedKernel kernel_;
  Tiling tiling_;
  Transfer transfer_;
  int size_;
  // Whether a row runs along the table while the selectors stand still, so that its columns never collide.
  bool selects_rows_;
  std::vector<RangeCheck> checks_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const IndexedKernel& kernel) { return std::make_unique<Indexed>(kernel); }

}  // namespace suanzi::cpu
