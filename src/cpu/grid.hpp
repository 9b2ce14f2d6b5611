#pragma once

#include <cstdint>
#include <vector>

#include "core/small_vector.hpp"
#include "suanzi/dims.hpp"

namespace suanzi::cpu {

// A box of indices, and tracks that each move a fixed distance for a step along each axis.
class Grid {
 public:
  Grid() = default;
  Grid(const Dims& shape, const std::vector<Dims>& tracks) : track_count_(tracks.size()) {
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (shape[axis] == 1) continue;
      lengths_.push_back(shape[axis]);
      size_ *= shape[axis];
      for (const Dims& track : tracks) steps_.push_back(track[axis]);
    }
  }

  int64_t size() const { return size_; }

  // Visits the indices in row-major order from the `start`-th, and knows how far each track has moved.
  class Walk {
   public:
    Walk(const Grid& grid, int64_t start) : grid_(grid), offsets_(grid.track_count_) {
      for (int64_t& offset : offsets_) offset = 0;
      for (int axis = 0; axis < grid.lengths_.size(); ++axis) {
        index_[axis] = 0;
        if (start == 0) continue;
        move(axis, start % grid.lengths_[axis]);
        start /= grid.lengths_[axis];
      }
    }

    int64_t operator[](size_t track) const { return offsets_[track]; }

    // After the last index comes the first.
    void next() {
      for (int axis = 0; axis < grid_.lengths_.size(); ++axis) {
        if (index_[axis] + 1 < grid_.lengths_[axis]) return move(axis, 1);
        move(axis, -index_[axis]);
      }
    }

   private:
    void move(int axis, int64_t distance) {
      index_[axis] += distance;
      const size_t tracks = grid_.track_count_;
      const int64_t* steps = &grid_.steps_[axis * tracks];
      for (size_t track = 0; track < tracks; ++track) offsets_[track] += distance * steps[track];
    }

    const Grid& grid_;
    SmallVector<int64_t, 12> offsets_;
    int64_t index_[kMaxRank];
  };

 private:
  size_t track_count_ = 0;
  int64_t size_ = 1;
  // Innermost axis first, without those of length 1.
  Dims lengths_;
  std::vector<int64_t> steps_;
};

}  // namespace suanzi::cpu
