// What CUDA provides to device code, for the host's compiler. The emulator runs each thread as a fiber.
#pragma once

#include <stdint.h>
#include <string.h>

#include "thread_state.hpp"

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define threadIdx (emulated->thread)
#define blockIdx (emulated->block)

// <math.h> would bring overloads that device code does not have.
#define DECLARE_MATHS(T, suffix)                                                                                 \
  extern "C" T fma##suffix(T, T, T), sqrt##suffix(T), fabs##suffix(T), copysign##suffix(T, T), floor##suffix(T), \
      ceil##suffix(T), rint##suffix(T);
DECLARE_MATHS(float, f)
DECLARE_MATHS(double, )

inline ThreadState* emulated;

inline void __syncthreads() { emulated->wait_for_block(); }
inline uint32_t __shfl_xor_sync(unsigned /*all lanes*/, uint32_t value, int distance) {
  return emulated->shuffle(value, distance);
}
inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return __uint128_t{a} * b >> 64; }

#ifdef __aarch64__
using Half = __fp16;
#else
using Half = _Float16;
#endif
inline uint16_t round_to_half(float x) { return __builtin_bit_cast(uint16_t, static_cast<Half>(x)); }
inline float widen_half(uint16_t bits) { return __builtin_bit_cast(Half, bits); }

inline unsigned char* shared_memory() { return emulated->shared_memory; }

template <class Words>
void run_thread(void (*kernel)(Words), ThreadState* state, const int64_t* words) {
  emulated = state;
  kernel(*reinterpret_cast<const Words*>(words));
}

#define EXPORT_KERNEL(name)                                                                             \
  extern "C" [[gnu::visibility("default")]] void run_##name(ThreadState* state, const int64_t* words) { \
    run_thread(name, state, words);                                                                     \
  }
