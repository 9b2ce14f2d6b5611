#pragma once

namespace suanzi::cpu {

// Turns off the SIMD targets better than the one that SUANZI_SIMD names, if it is set. Only the first call does so.
void limit_simd_target();

}  // namespace suanzi::cpu
