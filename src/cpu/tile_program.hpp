#pragma once

#include <array>
#include <vector>

#include "cpu/simd/steps.hpp"
#include "cpu/tiling.hpp"
#include "plan/backend.hpp"

namespace suanzi::cpu {

// The tile interpreter: runs a program on one tile at a time, as a list of precompiled SIMD steps whose values stay
// in the L1 cache. Dense operands are read where they lie, and the last step can write straight to the output.
class TileProgram {
  static constexpr int kSlotBytes = 64 << 10;
  struct Operation;

 public:
  // The elements of a tile that suits the L1 cache, with room left for `extra_bytes` of the caller's for each. A tile
  // may have twice as many.
  static int64_t capacity(const Program& program, int extra_bytes);
  // A rough time for one element on one thread.
  static double nanoseconds_each(const Program& program);

  // Whether the loads together outgrow the caches. Main memory is quickest when left to the processor's own prefetcher.
  static bool reads_main_memory(const Program& program);

  TileProgram(const Program& original, const Tiling& tiling);

  // Whether the program only loads memory, in which case this is how.
  const TileMover* only_load() const;

  // One thread's working state.
  class Run {
   public:
    Run(const TileProgram& program, const Frame& frame);

    // The address of a load's part of the tile, given its offset from the start.
    const std::byte* address(int load, int64_t offset) const { return bases_[load] + offset; }

    // Makes a load's offsets count from `base`.
    void rebase(size_t load, const std::byte* base) { bases_[load] = base; }

    // Computes the tile where `offset_of(load)` bytes say each load stands, and returns it as dense rows: at `target`
    // unless that is null. Otherwise it lasts until the next call.
    template <class OffsetOf>
    const std::byte* evaluate(const OffsetOf& offset_of, Tile tile, std::byte* target) {
      for (size_t load = 0; load < offsets_.size(); ++load) offsets_[load] = offset_of(load);
      return evaluate(tile, target);
    }

   private:
    const std::byte* evaluate(Tile tile, std::byte* target);
    void run_step(const Operation& operation, std::byte* result, int64_t count) const;

    const TileProgram& program_;
    SmallVector<const std::byte*, 8> bases_;
    SmallVector<int64_t, 8> offsets_;
    SmallVector<const void*, 16> values_;
    alignas(64) std::byte slots_[kSlotBytes];
  };

 private:
  struct Operation {
    enum class Kind : uint8_t { point, gather, positions, step, splat };

    Kind kind;
    int value;  // the one that it defines
    int size;   // of an element
    // Whether it is one element for the whole tile, and the same for each of its operands.
    bool is_uniform = false;
    unsigned uniform_operands = 0;
    int load = 0;
    Step step = nullptr;
    std::array<int, kMaxArity> operands = {};
    int slot = 0;  // in bytes
  };

  const Moves* moves_ = &moves();
  std::vector<Access> loads_;
  std::vector<TileMover> movers_;
  std::vector<std::pair<int, int>> parameters_;  // a value, and the parameter that it is
  std::vector<Operation> operations_;
  // Gathers that give every tile the same rows, and steps on parameters alone. They run once.
  std::vector<Operation> hoisted_;
  Tile full_;
  int value_count_;
};

}  // namespace suanzi::cpu
