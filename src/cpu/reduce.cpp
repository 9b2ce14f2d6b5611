#include <bit>
#include <cstring>
#include <optional>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/simd/folds.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tile_program.hpp"

namespace suanzi::cpu {
namespace {

// One tile gives this many bytes of results at most.
constexpr int64_t kResultBytes = 8192;

// Combines rows of partial results in a tree with four branches at each node.
class Cascade {
 public:
  Cascade(Fold down_columns, int64_t width) : down_columns_(down_columns), width_(width) {}

  void add(Fold fold, const std::byte* in, int64_t pitch, Tile tile, bool prefetches = false) {
    for (int level = 0; level + 1 < kLevels && counts_[level] == 4; ++level) carry(level);
    fold(rows_[0], in, pitch, tile.rows, tile.columns, counts_[0]++ > 0, prefetches);
  }

  const std::byte* total() {
    for (int level = 0; level < top_; ++level) {
      if (counts_[level] > 0) carry(level);
    }
    return rows_[top_];
  }

 private:
  static constexpr int kLevels = 12;

  void carry(int level) {
    down_columns_(rows_[level + 1], rows_[level], 0, 1, width_, counts_[level + 1]++ > 0, false);
    counts_[level] = 0;
    top_ = std::max(top_, level + 1);
  }

  Fold down_columns_;
  int64_t width_;
  int top_ = 0;
  int64_t counts_[kLevels] = {};
  alignas(64) std::byte rows_[kLevels][kResultBytes];
};

bool sums_halves(const ReduceKernel& kernel) {
  const std::vector<Instruction>& code = kernel.program.instructions;
  return kernel.combine == Opcode::add && code.size() == 2 && is_half(code[0].dtype) &&
         code[1].kind == Instruction::Kind::cast && code[1].dtype == DType::float32;
}

// Whether the terms are memory that is dense along `axis`, which a fold then reads where it lies.
bool is_read_in_place(const ReduceKernel& kernel, int axis) {
  const Program& program = kernel.program;
  return (program.instructions.size() == 1 || sums_halves(kernel)) && !program.loads.empty() &&
         program.loads[0].buffer != kPositions && program.loads[0].strides[axis] == 1;
}

// Whether the last two axes are both reduced, and have rows short enough to be gathered and folded as one.
bool joins_rows(const ReduceKernel& kernel) {
  const Dims& shape = kernel.program.shape;
  const int last = shape.size() - 1;
  return last > 0 && has_axis(kernel.axes, last) && has_axis(kernel.axes, last - 1) && shape[last] < 256 &&
         shape[last] * shape[last - 1] >= 256 && shape[last] <= TileProgram::capacity(kernel.program, 0);
}

// Otherwise, of a tile's two axes one is reduced and the other kept.
Tiling choose_tiling(const ReduceKernel& kernel) {
  const Dims& shape = kernel.program.shape;
  if (joins_rows(kernel)) return row_major_tiling(shape, TileProgram::capacity(kernel.program, 0));
  const int64_t size = size_of(kernel.out.dtype);
  const auto partner_of = [&](int axis) {
    int partner = shape.size() - 1;
    while (partner >= 0 && has_axis(kernel.axes, partner) == has_axis(kernel.axes, axis)) --partner;
    return partner;
  };
  Tiling tiling{shape, partner_of(shape.size() - 1), shape.size() - 1};
  // Gathering along a long axis beats a horizontal sum of a few elements, or tiles of a few dozen.
  const bool has_short_sums = has_axis(kernel.axes, tiling.column_axis) && shape.back() < 8;
  if (has_short_sums || tiling.total_rows() * shape.back() < 64) {
    tiling.column_axis = static_cast<int>(std::max_element(shape.begin(), shape.end()) - shape.begin());
    tiling.row_axis = partner_of(tiling.column_axis);
  }

  const bool in_place = is_read_in_place(kernel, tiling.column_axis);
  const int64_t capacity =
      in_place ? kFoldedBytes / size : std::min(TileProgram::capacity(kernel.program, 0), kFoldedBytes / size);
  const int64_t length = tiling.total_columns();
  int64_t rows, columns;
  if (has_axis(kernel.axes, tiling.column_axis)) {
    columns = std::min(length, capacity);
    const auto is_sliced = [&](const Access& load) { return tiling.row_stride(load) != length; };
    const bool goes_singly = !in_place && length >= 512 && std::ranges::any_of(kernel.program.loads, is_sliced);
    rows = goes_singly ? 1 : std::min(capacity / columns, kResultBytes / size);
  } else {
    // A single row is evaluated without being gathered, which a long one is worth.
    const int64_t fewest_rows = in_place || length * size >= 1024 ? 1 : std::min<int64_t>(tiling.total_rows(), 4);
    const bool is_strided = tiling.column_axis != shape.size() - 1;
    columns = std::min({length, kResultBytes / size,
                        capacity / (is_strided ? std::min<int64_t>(tiling.total_rows(), 8) : fewest_rows)});
    // Tiles of about equal width share the work evenly.
    columns = std::min(columns, round_up(ceil_divide(length, ceil_divide(length, columns)), 64 / size));
    const bool is_packed = !in_place || tiling.row_stride(kernel.program.loads[0]) == columns;
    rows = is_packed && columns == length && columns * size < 64 ? capacity / columns
                                                                 : std::min(capacity / columns, kFoldedRows);
    // More rows at once are more streams than the processor follows.
    if (in_place && columns * size >= 512) rows = 8;
  }
  tiling.full = {std::min(rows, tiling.total_rows()), columns};
  return tiling;
}

class Reduce final : public Executable {
 public:
  explicit Reduce(const ReduceKernel& kernel)
      : tiling_(choose_tiling(kernel)),
        program_(kernel.program, tiling_),
        folds_(find_folds(kernel.combine, kernel.out.dtype)),
        out_(kernel.out),
        size_(size_of(out_.dtype)),
        along_rows_(has_axis(kernel.axes, tiling_.column_axis)),
        joins_rows_(joins_rows(kernel)),
        in_place_(!joins_rows_ && is_read_in_place(kernel, tiling_.column_axis)) {
    std::vector<Access> accesses = kernel.program.loads;
    reduced_ = tiling_.grid(accesses, kernel.axes);
    out_track_ = Tiling::kFirstAccessTrack + accesses.size();
    accesses.push_back(out_);
    kept_ = tiling_.grid(accesses, ~kernel.axes);
    out_pitch_ = size_ * (along_rows_ ? tiling_.row_stride(out_) : out_.strides[tiling_.column_axis]);
    part_pitch_ = round_up(width_of(tiling_.full) * size_, 64);

    const auto count = static_cast<double>(element_count(tiling_.shape));
    nanoseconds_ = TileProgram::nanoseconds_each(kernel.program) * count +
                   10.0 * static_cast<double>(kept_.size() * reduced_.size());
    // With few results, threads share each one's terms. A part is far larger than its result, and the shape alone
    // says how many there are.
    const double bytes_per_result = count * size_ / static_cast<double>(kept_.size());
    const auto worthwhile = static_cast<int64_t>(bytes_per_result / std::max(128.0 * part_pitch_, 65536.0));
    const auto parts = static_cast<uint64_t>(std::min({kFoldedRows / kept_.size(), reduced_.size(), worthwhile + 1}));
    parts_ = worthwhile < 3 ? 1 : std::max<int64_t>(std::bit_floor(parts), 1);
    prefetches_ = count * size_ > kFoldedBytes && !TileProgram::reads_main_memory(kernel.program);
    is_lone_fold_ =
        in_place_ && kept_.size() * reduced_.size() == 1 && (out_pitch_ == size_ || width_of(tiling_.full) == 1);
    if (out_.dtype == DType::boolean && std::popcount(kernel.axes) == tiling_.shape.size() && count > 16384)
      decider_ = kernel.combine == Opcode::maximum;
    if (in_place_) {
      in_ = kernel.program.loads[0];
      in_pitch_ = tiling_.pitch_of(in_).row;
    }
    const Folds of_terms = in_place_ && sums_halves(kernel) ? find_half_sums(in_.dtype) : folds_;
    fold_ = along_rows_ ? of_terms.along_rows : of_terms.down_columns;
  }

  size_t scratch_bytes() const override { return parts_ > 1 ? kept_.size() * parts_ * part_pitch_ : 0; }

  void run(const Frame& frame) const override {
    if (is_lone_fold_) {
      return fold_(frame.address(out_), frame.address(in_), in_pitch_, tiling_.full.rows, tiling_.full.columns, false,
                   false);
    }
    if (decider_ && is_decided_early(frame)) return;
    parallel_ranges(kept_.size() * parts_, nanoseconds_,
                    [&](int64_t begin, int64_t end) { run_parts(frame, begin, end); });
    if (parts_ == 1) return;
    Grid::Walk kept(kept_, 0);
    for (int64_t index = 0; index < kept_.size(); ++index, kept.next()) {
      alignas(64) std::byte total[kResultBytes];
      folds_.down_columns(total, part_result(frame, index * parts_), part_pitch_, parts_, width_at(kept), false, false);
      write(frame, kept, total);
    }
  }

 private:
  int64_t width_of(Tile tile) const { return joins_rows_ ? 1 : along_rows_ ? tile.rows : tile.columns; }
  int64_t width_at(const Grid::Walk& kept) const {
    return width_of(tiling_.tile_at(kept[Tiling::kRowTrack], kept[Tiling::kColumnTrack]));
  }
  std::byte* part_result(const Frame& frame, int64_t index) const {
    return static_cast<std::byte*>(frame.scratch) + index * part_pitch_;
  }
  void write(const Frame& frame, const Grid::Walk& kept, const std::byte* results) const {
    moves_->copy(frame.address(out_) + kept[out_track_], {0, out_pitch_}, results, {0, size_}, 1, width_at(kept),
                 size_);
  }

  // One truth value is often settled by the first few terms. If so, this writes it.
  bool is_decided_early(const Frame& frame) const {
    TileProgram::Run run(program_, frame);
    const Tile first{1, std::min<int64_t>(tiling_.full.columns, 1024)};
    const std::byte* terms = run.evaluate([](size_t) { return 0; }, first, nullptr);
    std::byte result{};
    folds_.along_rows(&result, terms, 0, 1, first.columns, false, false);
    if ((result != std::byte{0}) != decider_) return false;
    *frame.address(out_) = std::byte{*decider_};
    return true;
  }

  void run_parts(const Frame& frame, int64_t begin, int64_t end) const {
    TileProgram::Run run(program_, frame);
    const int part_bits = std::countr_zero(static_cast<uint64_t>(parts_));
    const auto start_of = [&](int64_t part) { return (reduced_.size() * part) >> part_bits; };
    Grid::Walk kept(kept_, begin >> part_bits), reduced(reduced_, start_of(begin & (parts_ - 1)));
    const auto track = [&](size_t index) { return kept[index] + reduced[index]; };
    const auto offset_of = [&](size_t load) { return track(Tiling::kFirstAccessTrack + load); };

    for (int64_t index = begin; index < end; ++index) {
      const int64_t part = index & (parts_ - 1);
      Cascade cascade(folds_.down_columns, width_at(kept));
      for (int64_t left = start_of(part + 1) - start_of(part); left > 0; --left, reduced.next()) {
        if (left % 4096 == 0) allow_interrupt();
        const Tile tile = tiling_.tile_at(track(Tiling::kRowTrack), track(Tiling::kColumnTrack));
        if (in_place_) {
          cascade.add(fold_, run.address(0, offset_of(0)), in_pitch_, tile, prefetches_);
        } else {
          cascade.add(fold_, run.evaluate(offset_of, tile, nullptr), tile.columns * size_,
                      joins_rows_ ? Tile{1, tile.size()} : tile);
        }
      }
      if (parts_ == 1) {
        write(frame, kept, cascade.total());
      } else {
        std::memcpy(part_result(frame, index), cascade.total(), width_at(kept) * size_);
      }
      if (part + 1 == parts_) kept.next();
    }
  }

  const Moves* moves_ = &moves();
  Tiling tiling_;
  TileProgram program_;
  Folds folds_;
  Fold fold_;  // of a tile's terms
  Access out_, in_ = {};
  int size_;
  bool along_rows_, joins_rows_, in_place_, prefetches_, is_lone_fold_;
  std::optional<bool> decider_;  // a term that settles the result
  Grid kept_, reduced_;
  size_t out_track_;
  int64_t in_pitch_ = 0, out_pitch_, part_pitch_;
  int64_t parts_;  // a power of two
  double nanoseconds_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const ReduceKernel& kernel) { return std::make_unique<Reduce>(kernel); }

}  // namespace suanzi::cpu
