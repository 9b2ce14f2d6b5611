#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "core/layout.hpp"
#include "cpu/element_size.hpp"
#include "cpu/executables.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/simd/prefetch.hpp"
#include "cpu/simd/steps.hpp"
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
      if (stride_ == 1 && are_in_range(indices)) continue;
      for (int64_t i = 0; i < count_; ++i) {
        const int64_t index = indices[i * stride_];
        if (index < -length_ || index >= length_) refuse_index(index, length_);
      }
    }
  }

 private:
  bool are_in_range(const int64_t* indices) const {
    std::atomic<bool> all = true;
    parallel_ranges(count_, 0.08 * static_cast<double>(count_), [&](int64_t begin, int64_t end) {
      if (!moves_->are_in_range(indices + begin, end - begin, length_)) all = false;
    });
    return all;
  }

  const Moves* moves_ = &moves();
  Access access_;
  int64_t length_, count_ = 1, stride_ = 0;
  Grid rows_;
};

// Moves `count` elements between table + offsets[i] and values + i * pitch.
using Transfer = void (*)(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count);

// In a large table, each element is asked for this many steps early.
constexpr int64_t kLead = 32;

template <int kSize, bool kGathers, bool kPrefetches>
void move_elements(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (kPrefetches) prefetch(table, offsets[std::min(i + kLead, count - 1)]);
    std::byte *entry = table + offsets[i], *value = values + i * pitch;
    std::memcpy(kGathers ? value : entry, kGathers ? entry : value, kSize);
  }
}

// The same for dense rows of kPiece to twice as many bytes, in two pieces that may overlap. Where the rows
// are evenly spaced, `ahead` is the distance to those of the next call.
using RowTransfer = void (*)(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count,
                             int64_t bytes, int64_t ahead);

template <int kPiece, bool kGathers>
void move_rows(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count, int64_t bytes,
               int64_t ahead) {
  for (int64_t i = 0; i < count; ++i) {
    prefetch(table, ahead != 0 ? offsets[i] + ahead : offsets[std::min(i + kLead / 2, count - 1)]);
    std::byte *entry = table + offsets[i], *value = values + i * pitch;
    prefetch(value, count * pitch);
    std::byte *to = kGathers ? value : entry, *from = kGathers ? entry : value;
    std::memcpy(to, from, kPiece);
    std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
  }
}

// Null for a longer row than two of the widest pieces.
template <int kPiece = 2>
RowTransfer row_transfer_of(Action action, int64_t bytes) {
  if (bytes >= kPiece && bytes <= 2 * kPiece)
    return action == Action::gather ? move_rows<kPiece, true> : move_rows<kPiece, false>;
  if constexpr (kPiece < 64) return row_transfer_of<2 * kPiece>(action, bytes);
  return nullptr;
}

template <class T, int kParts, bool kPrefetches>
void add_elements(std::byte* table, const int64_t* offsets, std::byte* values, int64_t pitch, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (kPrefetches) prefetch(table, offsets[std::min(i + kLead, count - 1)]);
    for (int part = 0; part < kParts; ++part) {
      reinterpret_cast<T*>(table + offsets[i])[part] += reinterpret_cast<const T*>(values + i * pitch)[part];
    }
  }
}

template <bool kPrefetches>
Transfer transfer_of(Action action, DType dtype) {
  if (action != Action::add) {
    return with_element_size(size_of(dtype), [&](auto size) -> Transfer {
      return action == Action::gather ? move_elements<size(), true, kPrefetches>
                                      : move_elements<size(), false, kPrefetches>;
    });
  }
  if (real_type(dtype) == DType::float32)
    return dtype == DType::float32 ? add_elements<float, 1, kPrefetches> : add_elements<float, 2, kPrefetches>;
  if (real_type(dtype) == DType::float64)
    return dtype == DType::float64 ? add_elements<double, 1, kPrefetches> : add_elements<double, 2, kPrefetches>;
  if (size_of(dtype) <= 2)
    return size_of(dtype) == 1 ? add_elements<uint8_t, 1, kPrefetches> : add_elements<uint16_t, 1, kPrefetches>;
  return size_of(dtype) == 4 ? add_elements<uint32_t, 1, kPrefetches> : add_elements<uint64_t, 1, kPrefetches>;
}

// Whether a row runs along the table while the selectors stand still, so that its columns never collide.
bool selects_rows(const IndexedKernel& kernel) {
  const auto stands_still = [](const IndexedKernel::Selector& selector) { return selector.access.strides.back() == 0; };
  return kernel.table.strides.back() != 0 && std::ranges::all_of(kernel.selectors, stands_still);
}

// Writes to the table keep their order. A gather need not, so its rows run along the longest axis if they would be few.
Tiling choose_tiling(const IndexedKernel& kernel) {
  Tiling tiling = row_major_tiling(kernel.shape, kTileSize);
  // A row that is only copied needs no offsets for its columns.
  if (kernel.action == Action::gather && selects_rows(kernel))
    tiling.full.columns = std::min(kernel.shape.back(), 8 * kTileSize);
  if (kernel.action != Action::gather || tiling.row_axis < 1 || tiling.full.size() >= 64) return tiling;
  tiling.row_axis =
      static_cast<int>(std::max_element(kernel.shape.begin(), kernel.shape.end() - 1) - kernel.shape.begin());
  tiling.full.rows = std::min(tiling.total_rows(), kTileSize / 4 / tiling.full.columns);
  return tiling;
}

class Indexed final : public Executable {
 public:
  explicit Indexed(const IndexedKernel& kernel)
      : kernel_(kernel),
        tiling_(choose_tiling(kernel)),
        size_(size_of(kernel.table.dtype)),
        selects_rows_(selects_rows(kernel)) {
    std::vector<Access> accesses{kernel.table, kernel.values};
    double selectable_bytes = size_;
    for (const IndexedKernel::Selector& selector : kernel.selectors) {
      selectable_bytes *= static_cast<double>(selector.length);
      accesses.push_back(selector.access);
      checks_.emplace_back(kernel.shape, selector);
    }
    grid_ = tiling_.grid(accesses);
    if (kernel.action != Action::add && kernel.table.strides.back() == 1 && kernel.values.strides.back() == 1)
      row_transfer_ = row_transfer_of(kernel.action, kernel.shape.back() * size_);
    transfer_ = (selectable_bytes > kCoreCacheBytes ? transfer_of<true> : transfer_of<false>)(kernel.action,
                                                                                              kernel.table.dtype);
  }

  void run(const Frame& frame) const override {
    for (const RangeCheck& check : checks_) check.run(frame);
    const auto run_tiles = [&](int64_t begin, int64_t end, Share share) {
      Grid::Walk walk(grid_, begin);
      for (int64_t index = begin; index < end; ++index, walk.next()) run_tile(frame, walk, share);
    };
    const bool has_long_rows = selects_rows_ && kernel_.shape.back() > 8;
    const double nanoseconds = (has_long_rows ? 0.02 * size_ : 0.6) * static_cast<double>(element_count(kernel_.shape));
    if (kernel_.action == Action::gather) {
      return parallel_ranges(grid_.size(), nanoseconds, [&](int64_t begin, int64_t end) { run_tiles(begin, end, {}); });
    }
    // Writes to the table may collide, so they keep their order. Threads can still each take some of its rows.
    const bool is_shared = has_long_rows && kernel_.shape.back() * size_ >= 512 && nanoseconds > 20000;
    const auto shares = is_shared ? std::bit_floor<uint64_t>(std::min(available_threads(), 8)) : 1;
    parallel_for(static_cast<int64_t>(shares),
                 [&](int64_t share) { run_tiles(0, grid_.size(), {static_cast<uint64_t>(share), shares - 1}); });
  }

 private:
  static constexpr int kTableTrack = Tiling::kFirstAccessTrack, kValuesTrack = kTableTrack + 1;

  // Stripes of the table's memory. A row belongs to the one where it starts.
  struct Share {
    uint64_t number = 0, mask = 0;

    bool has(int64_t offset) const { return (static_cast<uint64_t>(offset) >> 15 & mask) == number; }
  };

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
      if (step == 8) {
        moves_->add_indices(offsets, reinterpret_cast<const int64_t*>(first), count, length, stride);
        continue;
      }
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) {
        const int64_t index = *reinterpret_cast<const int64_t*>(first + i * step);
        offsets[i] += (index + (length & index >> 63)) * stride;
      }
    }
  }

  void run_tile(const Frame& frame, const Grid::Walk& walk, Share share) const {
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
    if (row_transfer_ != nullptr)
      return row_transfer_(table, offsets, values, pitch.row, rows, columns * size_, rows * table_pitch.row);
    if (kernel_.shape.back() <= 8) {
      for (int64_t column = 0; column < columns; ++column) {
        transfer_(table + column * table_pitch.column, offsets, values + column * pitch.column, pitch.row, rows);
      }
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      if (!share.has(offsets[row])) continue;
      std::byte *entry = table + offsets[row], *value = values + row * pitch.row;
      if (kernel_.action == Action::gather) {
        moves_->copy(value, pitch, entry, table_pitch, 1, columns, size_);
      } else if (kernel_.action == Action::assign) {
        moves_->copy(entry, table_pitch, value, pitch, 1, columns, size_);
      } else {
        add_row(entry, table_pitch.column, value, pitch.column, columns);
      }
    }
  }

  void add_row(std::byte* entry, int64_t entry_pitch, std::byte* value, int64_t pitch, int64_t count) const {
    if (entry_pitch == size_ && (pitch == size_ || pitch == 0) && count * size_ >= 128) {
      const void* const operands[] = {entry, value};
      return add_(entry, operands, pitch == 0 ? 2 : 0, count);
    }
    int64_t offsets[kTileSize];
    moves_->count_up(offsets, 0, entry_pitch, count);
    transfer_(entry, offsets, value, pitch, count);
  }

  const Moves* moves_ = &moves();
  IndexedKernel kernel_;
  Tiling tiling_;
  Transfer transfer_;
  RowTransfer row_transfer_ = nullptr;
  Step add_ = kernel_.action == Action::add ? elementwise_step(Opcode::add, kernel_.table.dtype) : nullptr;
  int size_;
  bool selects_rows_;
  std::vector<RangeCheck> checks_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const IndexedKernel& kernel) { return std::make_unique<Indexed>(kernel); }

}  // namespace suanzi::cpu
