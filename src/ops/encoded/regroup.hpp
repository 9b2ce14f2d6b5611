#pragma once

#include "suanzi/tensor.hpp"

namespace suanzi::encoded {

// Puts entries in the order of their keys, and joins those with equal keys.
class Regrouping {
 public:
  // `keys` is a vector from new_indices, with values from 0 up to `bound`. It may be kept or overwritten.
  Regrouping(Tensor keys, int64_t bound);

  // Ascending, with no repeats.
  const Tensor& keys() const { return keys_; }
  // From a value for each given key to one for each of keys(). Where nothing moves, that is `values` itself.
  Tensor operator()(const Tensor& values) const;

 private:
  void group_by_table(int64_t bound);
  void sort(int64_t bound);
  void join_neighbours();

  Tensor keys_;
  // Values are picked from `sources_` and then summed at `targets_`. Either is undefined if it has nothing to do.
  Tensor sources_;
  Tensor targets_;
};

}  // namespace suanzi::encoded
