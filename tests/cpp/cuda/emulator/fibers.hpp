#pragma once

#include <cstddef>
#include <cstdint>

#include "stand_in/thread_state.hpp"

namespace suanzi::cuda::emulator {

using ThreadBody = void (*)(ThreadState*, const int64_t* words);

// Runs a grid of blocks on the calling thread. Each warp runs on alone until it meets a block's barrier, and blocks
// run last to first, so a kernel that relies on any other order gives wrong results.
void run_grid(ThreadBody body, unsigned blocks, size_t shared_bytes, const int64_t* words);

}  // namespace suanzi::cuda::emulator
