// Stands in for the parts of OpenBLAS's and Fortran's run times that would affect the whole process, and tunes LAPACK.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace {

// OpenBLAS's BUFFER_SIZE and some pages more. A call touches only as much as its matrices need.
constexpr size_t kBufferBytes = size_t{129} << 20;
constexpr std::align_val_t kPage{4096};

struct Release {
  void operator()(void* buffer) const { operator delete(buffer, kPage); }
};

// OpenBLAS's own pool of buffers has a lock that a forked child could inherit, and exits when memory runs out.
struct Buffers {
  std::vector<std::unique_ptr<void, Release>> all;
  size_t in_use = 0;
};
thread_local Buffers buffers;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker and Fortran choose the names.
extern "C" {

// Read when the library loads. With one thread it starts no pool.
int __wrap_openblas_num_threads_env() { return 1; }

void* __wrap_blas_memory_alloc(int /*position*/) {
  if (buffers.in_use == buffers.all.size()) {
    buffers.all.push_back(std::unique_ptr<void, Release>(operator new(kBufferBytes, kPage)));
  }
  return buffers.all[buffers.in_use++].get();
}

// Buffers come back in the reverse order.
void __wrap_blas_memory_free(void* /*buffer*/) { --buffers.in_use; }

using Iparmq = int(const int*, const char*, const char*, const int*, const int*, const int*, const int*, size_t,
                   size_t);
Iparmq __real_iparmq_;

// The QR algorithm's settings. LAPACK's own leave much of the work to its scalar loops. These move more of it into
// matrix products, and deflate with smaller windows.
int __wrap_iparmq_(const int* setting, const char* name, const char* options, const int* n, const int* low,
                   const int* high, const int* work, size_t name_length, size_t options_length) {
  enum : uint8_t { kMostUnblocked = 12, kWindow, kPercentThatSkipsSweep, kShifts, kUsesProducts };
  constexpr int kMostTuned = 590;
  const int order = *high - *low + 1;
  const int shifts = 2 * std::max(1, static_cast<int>(0.55 * std::sqrt(std::max(order, 0))));
  // For a real matrix, the unblocked algorithm is the engine's own.
  if (*setting == kMostUnblocked && (name[0] == 'S' || name[0] == 'D')) return kMostTuned;
  if (*setting == kUsesProducts) return 1;
  if (*setting == kPercentThatSkipsSweep) return 60;
  if (*setting == kShifts && order < kMostTuned) return shifts;
  if (*setting == kWindow && order < kMostTuned) return shifts * 4 / 3;
  return __real_iparmq_(setting, name, options, n, low, high, work, name_length, options_length);
}

// Fortran's `a // b`, which is all that these routines need of libgfortran.
void _gfortran_concat_string(size_t length, char* joined, size_t a_length, const char* a, size_t b_length,
                             const char* b) {
  const size_t from_a = std::min(length, a_length);
  std::memset(joined, ' ', length);
  std::memcpy(joined, a, from_a);
  std::memcpy(joined + from_a, b, std::min(length - from_a, b_length));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
