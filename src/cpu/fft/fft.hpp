#pragma once

#include <memory>

#include "plan/backend.hpp"

namespace suanzi::cpu {

// For the routines fft, rfft and irfft.
std::unique_ptr<Executable> make_fourier(const RoutineKernel& kernel);

}  // namespace suanzi::cpu
