#include <bit>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/streamer.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tile_program.hpp"

namespace suanzi::cpu {
namespace {

// Rows this long make a tile by themselves, so that broadcast and sliced operands are read where they lie.
constexpr int64_t kLongRow = 256;
// Trailing axes with fewer elements than this are taken together.
constexpr int64_t kShortBlock = 128;

// Whether rows this far apart compete for the same few lines of the L1 cache.
bool shares_cache_sets(int64_t pitch) { return pitch != 0 && pitch % 4096 == 0; }

// Whether every access is dense or one row repeated. Such a row is gathered once, and serves tiles of many rows.
bool only_repeats_rows(const MapKernel& kernel) {
  const Dims& shape = kernel.program.shape;
  const auto suits = [&](const Access& load) { return load.strides[0] == 0 || load.strides == kernel.out.strides; };
  return shape.size() == 2 && kernel.out.strides == Dims{shape[1], 1} &&
         std::ranges::all_of(kernel.program.loads, suits);
}

Tiling choose_tiling(const MapKernel& kernel) {
  const Dims& shape = kernel.program.shape;
  const int last = shape.size() - 1;
  int64_t capacity = TileProgram::capacity(kernel.program, 0);
  const int size = size_of(kernel.out.dtype);
  // In short tiles, the next one's loads are under way while this one streams out.
  const int64_t longest =
      outgrows_cache(bytes_moved(kernel)) ? std::min<int64_t>(capacity, std::max(1024 / size, 256)) : capacity;
  Tiling tiling{shape, -1, last, 1, {1, std::min(shape[last], longest)}};
  if (last == 0) return tiling;

  int64_t columns = shape[last];
  while (tiling.column_axis > 1 && columns * shape[tiling.column_axis - 1] <= std::min(kShortBlock, capacity)) {
    columns *= shape[--tiling.column_axis];
    ++tiling.column_axis_count;
  }
  const int transposed = transposed_axis(kernel.program);
  if (transposed >= 0 && transposed < tiling.column_axis) {
    // As few rows as a transposition takes at once, so that the other accesses have long runs.
    tiling.row_axis = transposed;
    const int64_t side = std::max(size == 1 ? 16 : 8, moves().shuffle_bytes / 4);
    if (shape[transposed] >= side) capacity *= 2;
    const auto widest = static_cast<int64_t>(std::bit_floor<uint64_t>(capacity / std::min(shape[transposed], side)));
    if (tiling.column_axis_count == 1) columns = std::min(columns, widest);
  } else if (columns >= std::min(kLongRow, capacity) && tiling.column_axis_count == 1 &&
             !(4 * columns <= capacity && only_repeats_rows(kernel))) {
    return tiling;
  } else {
    tiling.row_axis = tiling.column_axis - 1;
  }
  const auto tallest = static_cast<int64_t>(std::bit_floor<uint64_t>(capacity / columns));
  tiling.full = {std::min(tiling.total_rows(), tallest), columns};
  return tiling;
}

class Map final : public Executable {
 public:
  explicit Map(const MapKernel& kernel)
      : tiling_(choose_tiling(kernel)),
        program_(kernel.program, tiling_),
        out_mover_(tiling_, kernel.out),
        accesses_(kernel.program.loads) {
    const Dims& shape = tiling_.shape;
    accesses_.push_back(kernel.out);
    grid_ = tiling_.grid(accesses_);
    nanoseconds_ = TileProgram::nanoseconds_each(kernel.program) * static_cast<double>(element_count(shape)) +
                   10.0 * static_cast<double>(grid_.size());
    may_stream_ = out_mover_.is_dense() && tiling_.full.size() * size_of(kernel.out.dtype) >= 1024 &&
                  outgrows_cache(bytes_moved(kernel));
    const TileMover* only_load = program_.only_load();
    const bool rows_compete = tiling_.full.rows > 8 && shares_cache_sets(out_mover_.row_pitch());
    if (out_mover_.has_dense_rows() && !rows_compete) direct_load_ = only_load;
    is_lone_copy_ = grid_.size() == 1 && only_load != nullptr && (direct_load_ != nullptr || only_load->is_dense());
  }

  void run(const Frame& frame) const override {
    if (is_lone_copy_) return copy_tile(frame.address(accesses_[1]), frame.address(accesses_[0]), tiling_.full);
    const auto run_range = may_stream_ && !is_in_place(frame) ? &Map::stream_tiles : &Map::run_tiles;
    parallel_ranges(grid_.size(), nanoseconds_,
                    [&](int64_t begin, int64_t end) { (this->*run_range)(frame, begin, end); });
  }

 private:
  // Then the output's cache lines have just been read, and an ordinary store costs no more than a streaming one.
  bool is_in_place(const Frame& frame) const {
    return std::any_of(accesses_.begin(), accesses_.end() - 1, [&](const Access& load) {
      return load.buffer != kPositions && frame.address(load) == frame.address(accesses_.back());
    });
  }

  Tile tile_at(const Grid::Walk& walk) const {
    return tiling_.tile_at(walk[Tiling::kRowTrack], walk[Tiling::kColumnTrack]);
  }
  static auto load_offsets(const Grid::Walk& walk) {
    return [&walk](size_t load) { return walk[Tiling::kFirstAccessTrack + load]; };
  }
  int64_t out_offset(const Grid::Walk& walk) const { return walk[Tiling::kFirstAccessTrack + accesses_.size() - 1]; }

  // One side at least has dense rows.
  void copy_tile(std::byte* to, const std::byte* from, Tile tile) const {
    if (direct_load_ == nullptr) return out_mover_.scatter(to, from, tile);
    const int64_t row_bytes = tile.columns * size_of(accesses_.back().dtype);
    direct_load_->gather(to, out_mover_.is_dense() ? row_bytes : out_mover_.row_pitch(), from, tile);
  }

  void run_tiles(const Frame& frame, int64_t begin, int64_t end) const {
    TileProgram::Run run(program_, frame);
    std::byte* const out = frame.address(accesses_.back());
    Grid::Walk walk(grid_, begin);
    for (int64_t index = begin; index < end; ++index, walk.next()) {
      std::byte* to = out + out_offset(walk);
      const Tile tile = tile_at(walk);
      if (direct_load_ != nullptr) {
        copy_tile(to, run.address(0, load_offsets(walk)(0)), tile);
      } else if (out_mover_.is_dense()) {
        run.evaluate(load_offsets(walk), tile, to);
      } else {
        out_mover_.scatter(to, run.evaluate(load_offsets(walk), tile, nullptr), tile);
      }
    }
  }

  // The two halves of the range take turns, as one stream cannot draw all of main memory's bandwidth.
  void stream_tiles(const Frame& frame, int64_t begin, int64_t end) const {
    TileProgram::Run run(program_, frame);
    std::byte* const out = frame.address(accesses_.back());
    Grid::Walk first(grid_, begin), second(grid_, (begin + end + 1) / 2);
    Streamer streamers[] = {Streamer(*moves_), Streamer(*moves_)};
    for (int64_t turn = 0; turn < end - begin; ++turn) {
      Grid::Walk& walk = turn % 2 == 0 ? first : second;
      const Tile tile = tile_at(walk);
      streamers[turn % 2].write(out + out_offset(walk), run.evaluate(load_offsets(walk), tile, nullptr),
                                tile.size() * size_of(accesses_.back().dtype));
      walk.next();
    }
  }

  const Moves* moves_ = &moves();
  Tiling tiling_;
  TileProgram program_;
  TileMover out_mover_;
  std::vector<Access> accesses_;  // the loads, then the output
  Grid grid_;
  double nanoseconds_;
  bool may_stream_, is_lone_copy_;
  // Set where a copy goes straight to the output's rows.
  const TileMover* direct_load_ = nullptr;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const MapKernel& kernel) { return std::make_unique<Map>(kernel); }

}  // namespace suanzi::cpu
