#include <algorithm>

#include "cpu/executables.hpp"
#include "cpu/tiling.hpp"

namespace suanzi::cpu {
namespace {

class Nonzero final : public Executable {
 public:
  explicit Nonzero(const NonzeroKernel& kernel)
      : kernel_(kernel),
        tiling_(row_major_tiling(kernel.shape, kTileSize)),
        mover_(tiling_, kernel.mask),
        grid_(tiling_.grid({&kernel.mask, 1})) {}

  void run(const Frame& frame) const override {
    const int64_t stride = kernel_.out.strides[0];
    int64_t position = 0, written = 0;
    Grid::Walk walk(grid_, 0);
    for (int64_t index = 0; index < grid_.size(); ++index, walk.next()) {
      const Tile tile = tiling_.tile_at(walk[Tiling::kRowTrack], walk[Tiling::kColumnTrack]);
      const std::byte* mask = frame.address(kernel_.mask) + walk[Tiling::kFirstAccessTrack];
      std::byte gathered[kTileSize];
      if (!mover_.is_dense()) {
        mover_.gather(gathered, tile.columns, mask, tile);
        mask = gathered;
      }
      int64_t found[kTileSize + 8];
      const int64_t count = std::min(moves_->find_true(found, mask, tile.size(), position), kernel_.count - written);
      if (count > 0) {
        moves_->copy(frame.address(kernel_.out) + 8 * written * stride, {0, 8 * stride},
                     reinterpret_cast<const std::byte*>(found), {0, 8}, 1, count, 8);
      }
      position += tile.size();
      written += count;
    }
  }

 private:
  static constexpr int64_t kTileSize = 2048;

  const Moves* moves_ = &moves();
  NonzeroKernel kernel_;
  Tiling tiling_;
  TileMover mover_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const NonzeroKernel& kernel) { return std::make_unique<Nonzero>(kernel); }

}  // namespace suanzi::cpu
