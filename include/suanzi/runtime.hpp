#pragma once

#include <string_view>

#include "suanzi/device.hpp"
#include "suanzi/export.hpp"

namespace suanzi {

SUANZI_API std::string_view version();

// Threads that CPU operators use, the caller's included: SUANZI_NUM_THREADS, or else what the affinity mask and the
// cgroup's quota allow.
SUANZI_API int thread_count();

// The instruction set that new CPU plans use, such as "AVX2".
SUANZI_API std::string_view simd_target();

// 1 for the CPU; 0 for CUDA where there is no driver or no GPU.
SUANZI_API int device_count(DeviceType type);

// GPU operators return once queued on the device's default stream. This waits for them.
SUANZI_API void synchronize(Device device);

// Makes later work on a foreign `stream` of `device` wait for the operators queued so far.
SUANZI_API void order_before_stream(Device device, void* stream);

// `check` is called several times a second, on the calling thread, while a long CPU operator runs. If it throws,
// the operator stops with that exception and its output is left part written.
SUANZI_API void set_interrupt_check(void (*check)());

}  // namespace suanzi
