#pragma once

#include "lapack/lapack.hpp"

namespace suanzi::cpu {

// Overwrites the transpose of b with that of the solution, given getrf's results. A vector holds a part of one of b's
// rows, so the lead of `b_transposed` is whole cache lines, and the numbers that fill them up are overwritten too.
template <class T>
using Substitute = void (*)(int n, int columns, lapack::Columns<T> lu, const int* pivots,
                            lapack::Columns<T> b_transposed);

// For float and double, on the best target that this processor runs.
template <class T>
Substitute<T> substitute_step();

}  // namespace suanzi::cpu
