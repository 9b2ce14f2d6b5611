#pragma once

#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

// The parts of NVIDIA's driver and libraries that we call. They are loaded at run time and declared here, so that
// building needs no toolkit. A test compares these declarations with the toolkit's headers.
namespace suanzi::cuda {

using Handle = void*;
using DeviceAddress = unsigned long long;
// An array on the device, with the address of each matrix of a batch.
using Addresses = void* const*;

inline DeviceAddress address_of(const void* pointer) { return reinterpret_cast<DeviceAddress>(pointer); }

// Each row has our name, the exported symbol and its parameters. Every function returns a status, 0 for success.
// clang-format off
#define SUANZI_DRIVER_FUNCTIONS(X)                                                                        \
  X(init, cuInit, unsigned)                                                                               \
  X(device_count, cuDeviceGetCount, int*)                                                                 \
  X(device, cuDeviceGet, int*, int)                                                                       \
  X(device_name, cuDeviceGetName, char*, int, int)                                                        \
  X(device_attribute, cuDeviceGetAttribute, int*, int, int)                                               \
  X(retain_primary_context, cuDevicePrimaryCtxRetain, Handle*, int)                                       \
  X(current_context, cuCtxGetCurrent, Handle*)                                                            \
  X(push_context, cuCtxPushCurrent_v2, Handle)                                                            \
  X(pop_context, cuCtxPopCurrent_v2, Handle*)                                                             \
  X(synchronize_context, cuCtxSynchronize)                                                                \
  X(memory_info, cuMemGetInfo_v2, size_t*, size_t*)                                                       \
  X(allocate, cuMemAlloc_v2, DeviceAddress*, size_t)                                                      \
  X(free, cuMemFree_v2, DeviceAddress)                                                                    \
  X(allocate_pinned, cuMemHostAlloc, void**, size_t, unsigned)                                            \
  X(free_pinned, cuMemFreeHost, void*)                                                                    \
  X(copy, cuMemcpyAsync, DeviceAddress, DeviceAddress, size_t, Handle)                                    \
  X(fill, cuMemsetD8Async, DeviceAddress, unsigned char, size_t, Handle)                                  \
  X(create_stream, cuStreamCreate, Handle*, unsigned)                                                     \
  X(destroy_stream, cuStreamDestroy_v2, Handle)                                                           \
  X(query_stream, cuStreamQuery, Handle)                                                                  \
  X(synchronize_stream, cuStreamSynchronize, Handle)                                                      \
  X(wait_for_event, cuStreamWaitEvent, Handle, Handle, unsigned)                                          \
  X(create_event, cuEventCreate, Handle*, unsigned)                                                       \
  X(destroy_event, cuEventDestroy_v2, Handle)                                                             \
  X(record_event, cuEventRecord, Handle, Handle)                                                          \
  X(query_event, cuEventQuery, Handle)                                                                    \
  X(synchronize_event, cuEventSynchronize, Handle)                                                        \
  X(elapsed_time, cuEventElapsedTime, float*, Handle, Handle)                                             \
  X(load_module, cuModuleLoadData, Handle*, const void*)                                                  \
  X(unload_module, cuModuleUnload, Handle)                                                                \
  X(find_function, cuModuleGetFunction, Handle*, Handle, const char*)                                     \
  X(launch, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    Handle, void**, void**)

#define SUANZI_NVRTC_FUNCTIONS(X)                                                                               \
  X(create_program, nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*,             \
    const char* const*)                                                                                         \
  X(destroy_program, nvrtcDestroyProgram, Handle*)                                                              \
  X(compile, nvrtcCompileProgram, Handle, int, const char* const*)                                              \
  X(log_size, nvrtcGetProgramLogSize, Handle, size_t*)                                                          \
  X(log, nvrtcGetProgramLog, Handle, char*)                                                                     \
  X(cubin_size, nvrtcGetCUBINSize, Handle, size_t*)                                                             \
  X(cubin, nvrtcGetCUBIN, Handle, char*)

#define SUANZI_CUBLAS_FUNCTIONS(X)                                                                              \
  X(create, cublasCreate_v2, Handle*)                                                                           \
  X(destroy, cublasDestroy_v2, Handle)                                                                          \
  X(set_stream, cublasSetStream_v2, Handle, Handle)                                                             \
  X(multiply, cublasGemmStridedBatchedEx_64, Handle, int, int, int64_t, int64_t, int64_t, const void*,          \
    const void*, int, int64_t, long long, const void*, int, int64_t, long long, const void*, void*, int,        \
    int64_t, long long, int64_t, int, int)                                                                      \
  SUANZI_BATCHED_LU(X, float32, S)                                                                              \
  SUANZI_BATCHED_LU(X, float64, D)                                                                              \
  SUANZI_BATCHED_LU(X, complex64, C)                                                                            \
  SUANZI_BATCHED_LU(X, complex128, Z)

#define SUANZI_BATCHED_LU(X, dtype, letter)                                                                     \
  X(factor_##dtype, cublas##letter##getrfBatched, Handle, int, Addresses, int, int*, int*, int)                 \
  X(solve_##dtype, cublas##letter##getrsBatched, Handle, int, int, int, Addresses, int, const int*, Addresses,  \
    int, int*, int)

#define SUANZI_CUFFT_FUNCTIONS(X)                                                                               \
  X(create, cufftCreate, int*)                                                                                  \
  X(destroy, cufftDestroy, int)                                                                                 \
  X(set_auto_allocation, cufftSetAutoAllocation, int, int)                                                      \
  X(make_plan, cufftXtMakePlanMany, int, int, long long*, long long*, long long, long long, int, long long*,    \
    long long, long long, int, long long, size_t*, int)                                                         \
  X(set_work_area, cufftSetWorkArea, int, void*)                                                                \
  X(set_stream, cufftSetStream, int, Handle)                                                                    \
  X(execute, cufftXtExec, int, void*, void*, int)

#define SUANZI_CUSOLVER_FUNCTIONS(X)                                                                            \
  X(create, cusolverDnCreate, Handle*)                                                                          \
  X(destroy, cusolverDnDestroy, Handle)                                                                         \
  X(set_stream, cusolverDnSetStream, Handle, Handle)                                                            \
  X(factor_bytes, cusolverDnXgetrf_bufferSize, Handle, Handle, int64_t, int64_t, int, const void*, int64_t,     \
    int, size_t*, size_t*)                                                                                      \
  X(factor, cusolverDnXgetrf, Handle, Handle, int64_t, int64_t, int, void*, int64_t, int64_t*, int, void*,      \
    size_t, void*, size_t, int*)                                                                                \
  X(solve, cusolverDnXgetrs, Handle, Handle, int, int64_t, int64_t, int, const void*, int64_t, const int64_t*,  \
    int, void*, int64_t, int*)                                                                                  \
  X(eig_bytes, cusolverDnXgeev_bufferSize, Handle, Handle, int, int, int64_t, int, const void*, int64_t, int,   \
    const void*, int, const void*, int64_t, int, const void*, int64_t, int, size_t*, size_t*)                   \
  X(eig, cusolverDnXgeev, Handle, Handle, int, int, int64_t, int, void*, int64_t, int, void*, int, void*,       \
    int64_t, int, void*, int64_t, int, void*, size_t, void*, size_t, int*)

// Our name, the toolkit's, and the value.
#define SUANZI_CUDA_CONSTANTS(X)                                             \
  X(kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                               \
  X(kNotReady, CUDA_ERROR_NOT_READY, 600)                                    \
  X(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)      \
  X(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)      \
  X(kBlockingStream, CU_STREAM_DEFAULT, 0)                                   \
  X(kTimedEvent, CU_EVENT_DEFAULT, 0)                                        \
  X(kUntimedEvent, CU_EVENT_DISABLE_TIMING, 2)                               \
  X(kPinnedForAllDevices, CU_MEMHOSTALLOC_PORTABLE, 1)                       \
  X(kCublasOutOfMemory, CUBLAS_STATUS_ALLOC_FAILED, 3)                       \
  X(kCufftOutOfMemory, CUFFT_ALLOC_FAILED, 2)                                \
  X(kCusolverOutOfMemory, CUSOLVER_STATUS_ALLOC_FAILED, 2)                   \
  X(kWithoutVectors, CUSOLVER_EIG_MODE_NOVECTOR, 0)                          \
  X(kWithVectors, CUSOLVER_EIG_MODE_VECTOR, 1)                               \
  X(kNegativeExponent, CUFFT_FORWARD, -1)                                    \
  X(kPositiveExponent, CUFFT_INVERSE, 1)                                     \
  X(kAsStored, CUBLAS_OP_N, 0)                                               \
  X(kTransposed, CUBLAS_OP_T, 1)                                             \
  X(kReal32, CUDA_R_32F, 0)                                                  \
  X(kReal64, CUDA_R_64F, 1)                                                  \
  X(kComplex32, CUDA_C_32F, 4)                                               \
  X(kComplex64, CUDA_C_64F, 5)                                               \
  X(kCompute32, CUBLAS_COMPUTE_32F, 68)                                      \
  X(kCompute64, CUBLAS_COMPUTE_64F, 70)                                      \
  X(kDefaultAlgorithm, CUBLAS_GEMM_DEFAULT, -1)
// clang-format on

#define SUANZI_CONSTANT(name, theirs, value) inline constexpr int name = value;
SUANZI_CUDA_CONSTANTS(SUANZI_CONSTANT)
#undef SUANZI_CONSTANT

// Throws the error for a status other than 0.
using Refusal = void (*)(const char* symbol, int status);

template <class Signature>
struct Entry;

// A loaded function. Calling it checks the status.
template <class... Parameters>
struct Entry<int(Parameters...)> {
  void operator()(Parameters... arguments) const { check(unchecked(arguments...)); }
  void check(int status) const {
    if (status != 0) refuse(symbol, status);
  }

  int (*unchecked)(Parameters...);
  const char* symbol;
  Refusal refuse;
};

#define SUANZI_ENTRY(name, symbol, ...) Entry<int(__VA_ARGS__)> name;
struct Driver {
  SUANZI_DRIVER_FUNCTIONS(SUANZI_ENTRY)
};
struct Nvrtc {
  SUANZI_NVRTC_FUNCTIONS(SUANZI_ENTRY)
};
struct Cublas {
  SUANZI_CUBLAS_FUNCTIONS(SUANZI_ENTRY)
};
struct Cufft {
  SUANZI_CUFFT_FUNCTIONS(SUANZI_ENTRY)
};
struct Cusolver {
  SUANZI_CUSOLVER_FUNCTIONS(SUANZI_ENTRY)
};
#undef SUANZI_ENTRY

// Each loads its library on first use, or throws an error that says what is missing.
const Driver& driver();
const Nvrtc& nvrtc();
const Cublas& cublas();
const Cufft& cufft();
const Cusolver& cusolver();

// The libraries' name for float32, float64 or their complex.
constexpr int library_type(DType dtype) {
  const bool is_single = real_type(dtype) == DType::float32;
  if (kind_of(dtype) == Kind::complex) return is_single ? kComplex32 : kComplex64;
  return is_single ? kReal32 : kReal64;
}

// Runs clean-up that has no caller to report to. A device that has failed stays so, and the next call says why.
template <class Body>
void clean_up(const Body& body) noexcept {
  try {
    body();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

// Makes a context current for a scope, and then restores the thread's own.
class ContextScope {
 public:
  explicit ContextScope(Handle context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  bool pushed_;
};

}  // namespace suanzi::cuda
