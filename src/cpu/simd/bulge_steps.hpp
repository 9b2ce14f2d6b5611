#pragma once

#include <cstdint>

#include "lapack/lapack.hpp"

// The double-shift QR sweep on one real Hessenberg matrix, which chases a bulge down the diagonal with a chain of
// reflectors. Each acts on three neighbouring rows or columns, one further on than the one before.
namespace suanzi::cpu {

// Takes x to x - weights (x[0] + second x[1] + third x[2]).
template <class T>
struct Reflector {
  T second, third;
  T weights[3];
};

template <class T>
struct BulgeSteps {
  // `reflect` is quickest on a multiple of so many rows.
  int strip;

  // Makes chain[k] for k from `first` up to `end`, within the block that ends with row `last`. Each is applied only to
  // the rows from `first` on, and to the columns up to end + 1. `bulge` is the column that the first one aims along its
  // axis, or null to go on with the bulge that is in h.
  void (*chase)(lapack::Columns<T> h, int first, int end, int last, const T* bulge, Reflector<T>* chain);
  // Multiplies m by a chain from the right. With count + 1 columns, the last reflector acts on two.
  void (*reflect)(lapack::Columns<T> m, int rows, int columns, const Reflector<T>* chain, int count);
};

// For float and double, on the best target that this processor runs.
template <class T>
const BulgeSteps<T>& bulge_steps();

}  // namespace suanzi::cpu
