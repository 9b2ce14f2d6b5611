#pragma once

#include <memory>
#include <span>

#include "cpu/thread_pool.hpp"
#include "ops/encoded/indices.hpp"
#include "ops/encoded/once.hpp"
#include "ops/encoded/regroup.hpp"

namespace suanzi::encoded {

class Pattern;
using SharedPattern = std::shared_ptr<const Pattern>;

// Which elements a sparse tensor stores: their row-major positions, ascending, on the host. Tensors that differ in
// their values alone share one, and with it what has been derived from it.
class Pattern {
 public:
  // The CSR form of the matrix whose columns are the last axis. `columns` is int32 where that is wide enough.
  struct Rows {
    Tensor offsets;
    Tensor columns;
  };
  struct Permuted {
    SharedPattern pattern;
    Regrouping move;
  };

  Pattern(const Dims& shape, const Tensor& positions);

  const Dims& shape() const { return shape_; }
  const Tensor& positions() const { return positions_; }
  std::span<const int64_t> keys() const { return span_of(positions_); }
  int64_t count() const { return positions_.size(); }

  Rows rows(Device device) const;
  Permuted permuted_by(const Dims& axes) const;
  // With the last two axes swapped.
  const Permuted& transposed() const;
  uint64_t hash() const;
  bool operator==(const Pattern& other) const;

  // New indices: what `function` makes of the index of each entry from `first` up to `last`.
  template <class Function>
  Tensor map(int64_t first, int64_t last, const Function& function) const {
    Tensor results = new_indices(last - first);
    const int64_t* const position = keys().data() + first;
    int64_t* const result = span_of(results).data();
    cpu::parallel_ranges(last - first, 2.0 * shape_.size() * (last - first), [&](int64_t begin, int64_t end) {
      Dims index = shape_;
      for (int64_t i = begin; i < end; ++i) {
        int64_t rest = position[i];
        for (int axis = shape_.size() - 1; axis > 0; --axis) {
          index[axis] = rest % shape_[axis];
          rest /= shape_[axis];
        }
        index[0] = rest;
        result[i] = function(index);
      }
    });
    return results;
  }
  // New indices: `offset` plus the dot product of each entry's index and `weights`.
  Tensor weighted(const Dims& weights, int64_t offset = 0) const;
  Tensor coordinates(int axis) const;

 private:
  Rows compress() const;

  Dims shape_;
  Tensor positions_;
  Once<Rows> rows_;
  Once<Rows> rows_on_gpu_;
  Once<Permuted> transposed_;
  Once<uint64_t> hash_;
};

inline SharedPattern make_pattern(const Dims& shape, const Tensor& positions) {
  return std::make_shared<const Pattern>(shape, positions);
}

struct Union {
  SharedPattern pattern;
  // Where each entry of the two is in it. They are undefined if the two are equal.
  Tensor first_places, second_places;
};

// Of two patterns with one shape.
Union union_of(const SharedPattern& a, const SharedPattern& b);
SharedPattern intersection_of(const SharedPattern& a, const SharedPattern& b);

}  // namespace suanzi::encoded
