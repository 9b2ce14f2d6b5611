// Shared by the generator and the kernels.
#pragma once

namespace suanzi::cuda {

// Every kernel runs in one-dimensional blocks of this many threads.
constexpr int kLog2Threads = 8;
constexpr int kThreads = 1 << kLog2Threads;
constexpr int kWarpSize = 32;
// The widest load or store, in bytes.
constexpr int kWidestAccess = 16;

}  // namespace suanzi::cuda
