#pragma once

#include <functional>
#include <string>

// The emulator stands in for NVIDIA's driver and libraries, under their file names, so that the product runs unchanged.
namespace suanzi::cuda::emulator {

// All streams are one queue, which runs only when the host waits for it. So a reader that does not wait sees old
// values, and one run of the host's compiler takes all the kernels loaded meanwhile.
void enqueue(std::function<void()> work);
void drain();

// Ends the process if the product broke a rule of the real library.
void require(bool condition, const std::string& complaint);
void require_context();

}  // namespace suanzi::cuda::emulator
