// cuBLAS and cuSOLVER by way of OpenBLAS, and cuFFT by the definition, each with the real one's demands.
#include <cublas_v2.h>
#include <cufftXt.h>
#include <cusolverDn.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <deque>
#include <mutex>
#include <numbers>
#include <vector>

#include "queue.hpp"

// Fortran's routines take addresses alone.
#define FORTRAN(name) extern "C" void s##name##_(...), d##name##_(...), c##name##_(...), z##name##_(...);
FORTRAN(gemm)
FORTRAN(getrf)
FORTRAN(getrs)
FORTRAN(geev)
#define FOR_TYPE(type, name) by_type(type, s##name##_, d##name##_, c##name##_, z##name##_)

using namespace suanzi::cuda::emulator;

namespace {

template <class T>
T by_type(cudaDataType type, T real32, T real64, T complex32, T complex64) {
  return type == CUDA_R_32F ? real32 : type == CUDA_R_64F ? real64 : type == CUDA_C_32F ? complex32 : complex64;
}

int64_t size_of(cudaDataType type) { return by_type(type, 4, 8, 8, 16); }
bool is_complex(cudaDataType type) { return by_type(type, false, false, true, true); }

char* element(const void* base, cudaDataType type, int64_t index = 0) {
  require(reinterpret_cast<uintptr_t>(base) % size_of(type) == 0, "a library was given a misaligned array");
  return static_cast<char*>(const_cast<void*>(base)) + index * size_of(type);
}

std::complex<double> read(const void* base, cudaDataType type, int64_t index) {
  const auto part = [&](int i) {
    const char* at = element(base, type, index);
    return by_type(type, true, false, true, false) ? reinterpret_cast<const float*>(at)[i]
                                                   : reinterpret_cast<const double*>(at)[i];
  };
  return {part(0), is_complex(type) ? part(1) : 0};
}

void write(void* base, cudaDataType type, int64_t index, std::complex<double> value) {
  const std::complex<float> narrow(value);
  const void* bytes = by_type<const void*>(type, &narrow, &value, &narrow, &value);
  std::copy_n(static_cast<const char*>(bytes), size_of(type), element(base, type, index));
}

// A negative outcome is LAPACK's word for a bad argument.
void factor(cudaDataType type, int n, void* a, int pitch, int* pivots, int* outcome) {
  FOR_TYPE(type, getrf)(&n, &n, element(a, type), &pitch, pivots, outcome);
  require(*outcome >= 0, "getrf refused an argument");
}

void solve(cudaDataType type, int n, int columns, const void* a, int a_pitch, const int* pivots, void* b, int b_pitch) {
  int outcome = 0;
  FOR_TYPE(type, getrs)("N", &n, &columns, element(a, type), &a_pitch, pivots, element(b, type), &b_pitch, &outcome);
  require(outcome == 0, "getrs refused an argument");
}

struct Transform {
  // Sums along one axis after another. `full` holds every frequency.
  void sum(std::vector<std::complex<double>>& full, int sign) const {
    int64_t inner = std::ssize(full);
    for (int64_t n : lengths) {
      inner /= n;
      const auto before = full;
      for (int64_t i = 0; i < std::ssize(full); ++i) {
        const int64_t k = i / inner % n;
        full[i] = 0;
        for (int64_t j = 0; j < n; ++j) {
          const double turns = static_cast<double>(sign * j * k % n) / static_cast<double>(n);
          full[i] += before[i + (j - k) * inner] * std::polar(1.0, 2 * std::numbers::pi * turns);
        }
      }
    }
  }

  int64_t mirror(int64_t i) const {
    int64_t image = 0, inner = 1;
    for (auto n = lengths.rbegin(); n != lengths.rend(); inner *= *n++) image += (*n - i / inner % *n) % *n * inner;
    return image;
  }

  void run(void* in, void* out, int sign) const {
    for (const void* array : {in, out}) element(array, is_complex(in_type) ? in_type : out_type);
    int64_t size = 1;
    for (int64_t length : lengths) size *= length;
    const int64_t n = lengths.back(), half = n / 2 + 1;
    std::vector<std::complex<double>> full(size);
    for (int64_t start = 0; start < batches * size; start += size) {
      const auto halved = [&](int64_t i) { return (start + i) / n * half + i % n; };
      for (int64_t i = 0; i < size; ++i) {
        if (is_complex(out_type)) {
          full[i] = read(in, in_type, start + i);
          continue;
        }
        full[i] = i % n < half ? read(in, in_type, halved(i)) : conj(read(in, in_type, halved(mirror(i))));
        if (i % n < half && mirror(i) % n < half) {
          require(!(abs(full[i] - conj(read(in, in_type, halved(mirror(i))))) > 0), "a spectrum is not Hermitian");
        }
      }
      sum(full, !is_complex(in_type) ? -1 : !is_complex(out_type) ? 1 : sign);
      for (int64_t i = 0; i < size; ++i) {
        if (is_complex(in_type) || i % n < half)
          write(out, out_type, is_complex(in_type) ? start + i : halved(i), full[i]);
      }
    }
    if (!is_complex(out_type)) write(in, in_type, 0, NAN);
  }

  std::vector<int64_t> lengths;
  int64_t batches;
  cudaDataType in_type, out_type;
};

std::mutex transforms_mutex;
auto& transforms = *new std::deque<Transform>;

Transform& transform_of(cufftHandle plan) {
  const std::lock_guard lock(transforms_mutex);
  return transforms.at(plan);
}

}  // namespace

struct cublasContext {};
struct cusolverDnContext {};

const char* cublasGetStatusString(cublasStatus_t) { return "an emulated failure"; }
cublasStatus_t cublasCreate(cublasHandle_t* handle) { return *handle = new cublasContext, CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t, cublasOperation_t a_form, cublasOperation_t b_form,
                                             int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                                             cudaDataType type, int64_t a_pitch, long long a_step, const void* b,
                                             cudaDataType, int64_t b_pitch, long long b_step, const void* beta, void* c,
                                             cudaDataType, int64_t c_pitch, long long c_step, int64_t batches,
                                             cublasComputeType_t, cublasGemmAlgo_t) {
  if (a_pitch < (a_form == CUBLAS_OP_N ? m : k) || b_pitch < (b_form == CUBLAS_OP_N ? k : n) || c_pitch < m) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  enqueue([=] {
    const int sizes[] = {int(m), int(n), int(k), int(a_pitch), int(b_pitch), int(c_pitch)};
    for (int64_t i = 0; i < batches; ++i) {
      FOR_TYPE(type, gemm)(&"NT"[a_form], &"NT"[b_form], sizes, sizes + 1, sizes + 2, alpha,
                           element(a, type, i * a_step), sizes + 3, element(b, type, i * b_step), sizes + 4, beta,
                           element(c, type, i * c_step), sizes + 5);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BATCHED_LU(letter, T, type)                                                                                   \
  cublasStatus_t cublas##letter##getrfBatched(cublasHandle_t, int n, T* const* a, int pitch, int* pivots,             \
                                              int* outcomes, int count) {                                             \
    for (int64_t i = 0; i < count; ++i) enqueue([=] { factor(type, n, a[i], pitch, pivots + i * n, outcomes + i); }); \
    return CUBLAS_STATUS_SUCCESS;                                                                                     \
  }                                                                                                                   \
  cublasStatus_t cublas##letter##getrsBatched(cublasHandle_t, cublasOperation_t, int n, int columns,                  \
                                              const T* const* a, int a_pitch, const int* pivots, T* const* b,         \
                                              int b_pitch, int*, int count) {                                         \
    for (int64_t i = 0; i < count; ++i) {                                                                             \
      enqueue([=] { solve(type, n, columns, a[i], a_pitch, pivots + i * n, b[i], b_pitch); });                        \
    }                                                                                                                 \
    return CUBLAS_STATUS_SUCCESS;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
BATCHED_LU(S, float, CUDA_R_32F)
BATCHED_LU(D, double, CUDA_R_64F)
BATCHED_LU(C, cuComplex, CUDA_C_32F)
BATCHED_LU(Z, cuDoubleComplex, CUDA_C_64F)

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return *handle = new cusolverDnContext, CUSOLVER_STATUS_SUCCESS;
}
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) { return delete handle, CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t, cudaStream_t) { return CUSOLVER_STATUS_SUCCESS; }

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, int64_t, int64_t, cudaDataType,
                                             const void*, int64_t, cudaDataType, size_t* on_device, size_t* on_host) {
  *on_device = *on_host = 0;
  return CUSOLVER_STATUS_SUCCESS;
}

// Only getrs reads the pivots, so they stay in LAPACK's form.
cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t, cusolverDnParams_t, int64_t, int64_t n, cudaDataType type,
                                  void* a, int64_t pitch, int64_t* pivots, cudaDataType, void*, size_t, void*, size_t,
                                  int* outcome) {
  enqueue([=] { factor(type, int(n), a, int(pitch), reinterpret_cast<int*>(pivots), outcome); });
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t, cusolverDnParams_t, cublasOperation_t, int64_t n, int64_t columns,
                                  cudaDataType type, const void* a, int64_t a_pitch, const int64_t* pivots,
                                  cudaDataType, void* b, int64_t b_pitch, int*) {
  const auto* narrow_pivots = reinterpret_cast<const int*>(pivots);
  enqueue([=] { solve(type, int(n), int(columns), a, int(a_pitch), narrow_pivots, b, int(b_pitch)); });
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXgeev_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                            cusolverEigMode_t, int64_t n, cudaDataType type, const void*, int64_t,
                                            cudaDataType, const void*, cudaDataType, const void*, int64_t, cudaDataType,
                                            const void*, int64_t, cudaDataType, size_t* on_device, size_t* on_host) {
  *on_device = *on_host = 4 * n * size_of(type);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXgeev(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t job,
                                 int64_t order, cudaDataType type, void* a, int64_t, cudaDataType value_type,
                                 void* values, cudaDataType, void*, int64_t, cudaDataType, void* vectors, int64_t,
                                 cudaDataType, void* work, size_t, void* parts, size_t, int* outcome) {
  enqueue([=] {
    const int n = int(order), work_size = 4 * n;
    const char* letter = job == CUSOLVER_EIG_MODE_VECTOR ? "V" : "N";
    const auto geev = FOR_TYPE(type, geev);
    if (is_complex(type))
      return geev("N", letter, &n, a, &n, values, nullptr, &n, vectors, &n, work, &work_size, parts, outcome);
    geev("N", letter, &n, a, &n, parts, element(parts, type, n), nullptr, &n, vectors, &n, work, &work_size, outcome);
    for (int i = 0; i < n; ++i)
      write(values, value_type, i, {read(parts, type, i).real(), read(parts, type, n + i).real()});
  });
  return CUSOLVER_STATUS_SUCCESS;
}

cufftResult cufftCreate(cufftHandle* plan) {
  const std::lock_guard lock(transforms_mutex);
  *plan = static_cast<int>(transforms.size());
  transforms.emplace_back();
  return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle) { return CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle, int) { return CUFFT_SUCCESS; }
cufftResult cufftSetWorkArea(cufftHandle, void*) { return CUFFT_SUCCESS; }
cufftResult cufftSetStream(cufftHandle, cudaStream_t) { return CUFFT_SUCCESS; }

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* lengths, long long*, long long, long long,
                                cudaDataType in_type, long long*, long long, long long, cudaDataType out_type,
                                long long batches, size_t* work_bytes, cudaDataType) {
  require_context();
  transform_of(plan) = {{lengths, lengths + rank}, batches, in_type, out_type};
  *work_bytes = 0;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtExec(cufftHandle plan, void* in, void* out, int sign) {
  enqueue([=] { transform_of(plan).run(in, out, sign); });
  return CUFFT_SUCCESS;
}
