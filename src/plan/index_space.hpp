#pragma once

#include <vector>

#include "plan/kernel.hpp"

namespace suanzi {

// A shape and the accesses that stride over it, which it rewrites to visit the same elements with fewer axes.
struct IndexSpace {
  Dims shape;
  std::vector<Access*> accesses;
  // Only axes with equal tags merge. A tag follows its axis.
  Dims tags = Dims::filled(shape.size(), 0);

  // Puts the axes in the order of `strides`, widest first.
  void sort_by(const Dims& strides);
  // Reverses the axes along which `access` goes backwards.
  void go_forwards_in(const Access& access);
  // Drops axes of length 1 and joins neighbours that every access strides over evenly. One axis always remains.
  void merge();
};

}  // namespace suanzi
