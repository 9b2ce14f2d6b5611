// A large map with a transposed load. That load alone is gathered, a panel at a time, and the rest stay in place.
#include <algorithm>
#include <bit>
#include <utility>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/simd/prefetch.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tile_program.hpp"

namespace suanzi::cpu {
namespace {

constexpr int64_t kLine = 64, kPanelBytes = 64 << 10;
// For each element, over all the staged loads. The panels then have at most 128 rows, each with under two lines of
// padding.
constexpr int kMostStagedBytes = 16, kPaddingBytes = 16 << 10;

bool is_staged(const Access& load) { return load.strides.back() != 0 && load.strides.back() != 1; }

int staged_bytes(const Program& program) {
  int bytes = 0;
  for (const Access& load : program.loads) bytes += is_staged(load) ? size_of(load.dtype) : 0;
  return bytes;
}

// As few rows as fill a cache line of a transposed load, so that the other accesses have long runs.
Tiling choose_tiling(const Program& program, int row_axis) {
  const int bytes = staged_bytes(program);
  const int64_t rows = std::max<int64_t>(std::bit_floor<uint64_t>(kLine / bytes), 8), length = program.shape.back();
  const int64_t widest = std::min(kPanelBytes / bytes / rows, TileProgram::capacity(program, 0));
  const int64_t columns = std::min({length, widest, round_up(ceil_divide(length, ceil_divide(length, widest)), 32)});
  return {program.shape, row_axis, program.shape.size() - 1, 1, {std::min(program.shape[row_axis], rows), columns}};
}

// The program on one row of a tile, once the staged loads are dense.
TileProgram row_program(Program program, const Tiling& tiling) {
  for (Access& load : program.loads) {
    if (!is_staged(load)) continue;
    load.strides = Dims::filled(load.strides.size(), 0);
    load.strides.back() = 1;
  }
  return {program, {tiling.shape, -1, tiling.column_axis, 1, {1, tiling.full.columns}}};
}

class PanelMap final : public Executable {
 public:
  PanelMap(const MapKernel& kernel, int row_axis)
      : tiling_(choose_tiling(kernel.program, row_axis)),
        program_(row_program(kernel.program, tiling_)),
        out_(kernel.out) {
    std::vector<Access> accesses = kernel.program.loads;
    int64_t used = 0;
    for (const Access& load : accesses) {
      Source& source = sources_.emplace_back(load, tiling_.pitch_of(load).row);
      if (!is_staged(load)) continue;
      source.mover.emplace(tiling_, load);
      // An odd number of lines, so that the rows share no cache sets.
      source.pitch = round_up(tiling_.full.columns * size_of(load.dtype), kLine) | kLine;
      source.panel = std::exchange(used, used + source.pitch * tiling_.full.rows);
    }
    accesses.push_back(out_);
    grid_ = tiling_.grid(accesses);
    // The cache is shared with other work, so a pass of half its size already waits on main memory.
    prefetches_ = outgrows_cache(2 * bytes_moved(kernel));
    nanoseconds_ = TileProgram::nanoseconds_each(kernel.program) * static_cast<double>(element_count(tiling_.shape));
  }

  void run(const Frame& frame) const override {
    parallel_ranges(grid_.size(), nanoseconds_, [&](int64_t begin, int64_t end) { run_tiles(frame, begin, end); });
  }

 private:
  struct Source {
    Access access;
    // Between the rows that the program reads, which are the panel's if the load is staged.
    int64_t pitch;
    std::optional<TileMover> mover = {};
    int64_t panel = 0;
  };

  Tile tile_at(const Grid::Walk& walk) const {
    return tiling_.tile_at(walk[Tiling::kRowTrack], walk[Tiling::kColumnTrack]);
  }

  void run_tiles(const Frame& frame, int64_t begin, int64_t end) const {
    alignas(kLine) std::byte panels[kPanelBytes + kPaddingBytes];
    TileProgram::Run run(program_, frame);
    const int64_t out_pitch = tiling_.pitch_of(out_).row;
    Grid::Walk walk(grid_, begin), next(grid_, begin);
    for (int64_t index = begin; index < end; ++index, walk.next()) {
      next.next();
      const Tile tile = tile_at(walk);
      for (size_t load = 0; load < sources_.size(); ++load) {
        const Source& source = sources_[load];
        const std::byte* from = frame.address(source.access) + walk[Tiling::kFirstAccessTrack + load];
        if (source.mover) source.mover->gather(panels + source.panel, source.pitch, from, tile);
        run.rebase(load, source.mover ? panels + source.panel : from);
      }
      std::byte* const to = frame.address(out_) + walk[Tiling::kFirstAccessTrack + sources_.size()];
      for (int64_t row = 0; row < tile.rows; ++row) {
        if (prefetches_) prefetch_share(frame, next, row, tile.rows);
        run.evaluate([&](size_t load) { return row * sources_[load].pitch; }, {1, tile.columns}, to + row * out_pitch);
      }
    }
  }

  // Asks for one of `shares` parts of a tile's transposed loads, which are no stream that the processor follows.
  [[gnu::always_inline]] void prefetch_share(const Frame& frame, const Grid::Walk& walk, int64_t share,
                                             int64_t shares) const {
    const auto [rows, columns] = tile_at(walk);
    const int64_t first = share * columns / shares, last = (share + 1) * columns / shares;
    for (size_t load = 0; load < sources_.size(); ++load) {
      const Access& access = sources_[load].access;
      if (!is_staged(access) || tiling_.row_stride(access) != 1) continue;
      const std::byte* from = frame.address(access) + walk[Tiling::kFirstAccessTrack + load];
      const Pitch pitch = tiling_.pitch_of(access);
      for (int64_t column = first; column < last; ++column) {
        for (int64_t at = rows * pitch.row - 1; at >= 0; at -= kLine) prefetch(from, column * pitch.column + at);
      }
    }
  }

  Tiling tiling_;
  TileProgram program_;
  Access out_;
  std::vector<Source> sources_;
  Grid grid_;
  double nanoseconds_;
  bool prefetches_;
};

}  // namespace

std::unique_ptr<Executable> make_panel_map(const MapKernel& kernel) {
  const Program& program = kernel.program;
  const int axis = transposed_axis(program);
  // Within the caches a whole tile at once is quicker, and a plain copy has no other access to spare.
  if (axis < 0 || !outgrows_cache(4 * bytes_moved(kernel)) || program.instructions.size() == 1 ||
      program.shape[axis] < 8 || program.shape.back() < 128 || kernel.out.strides.back() != 1 ||
      staged_bytes(program) > kMostStagedBytes || std::ranges::contains(program.loads, kPositions, &Access::buffer)) {
    return nullptr;
  }
  return std::make_unique<PanelMap>(kernel, axis);
}

}  // namespace suanzi::cpu
