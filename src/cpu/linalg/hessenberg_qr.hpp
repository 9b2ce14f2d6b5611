#pragma once

#include "lapack/lapack.hpp"

namespace suanzi::cpu::linalg {

// Francis's double-shift QR algorithm, as a lapack::Iterate for float and double.
template <class T>
int iterate_qr(const lapack::Hessenberg<T>& problem);

}  // namespace suanzi::cpu::linalg
