#include "check.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { kMaxTensors = 1024, kMaxValues = 64 };

_Thread_local suanzi_tensor latest;
static _Thread_local suanzi_tensor made[kMaxTensors];
static _Thread_local int made_count;
static atomic_int checks, failures;

void check(bool passed, const char* what, const char* file, int line) {
  ++checks;
  if (passed) return;
  ++failures;
  printf("%s:%d: failed: %s\n  latest message: %s\n", file, line, what, suanzi_error_message());
}

suanzi_tensor result_of(suanzi_status status, const char* name, const char* file, int line) {
  const bool passed = status == SUANZI_STATUS_SUCCESS && made_count < kMaxTensors;
  check(passed, name, file, line);
  return passed ? (made[made_count++] = latest) : nullptr;
}

void destroy_all(void) {
  while (made_count > 0) CHECK_OK(suanzi_destroy(made[--made_count]));
}

suanzi_tensor tensor(const int64_t* shape, int rank, const double* values, int count) {
  int64_t size = 1;
  for (int axis = 0; axis < rank; ++axis) size *= shape[axis];
  CHECK(size == count);
  return GET(create, values, SUANZI_FLOAT64, shape, rank, nullptr, CPU);
}

suanzi_dtype dtype_of(suanzi_tensor x) {
  suanzi_dtype dtype = SUANZI_BOOL;
  CHECK_OK(suanzi_get_dtype(x, &dtype));
  return dtype;
}

bool holds(suanzi_tensor x, const int64_t* shape, int rank, const double* values, int count) {
  union {
    bool bools[kMaxValues];
    int64_t integers[kMaxValues];
    float floats[kMaxValues];
    double doubles[kMaxValues];
  } read;
  int64_t lengths[SUANZI_MAX_RANK], size = 0;
  int found_rank = 0;
  const suanzi_dtype dtype = dtype_of(x);
  if (suanzi_get_rank(x, &found_rank) || suanzi_get_shape(x, SUANZI_MAX_RANK, lengths) || suanzi_get_size(x, &size) ||
      suanzi_read(x, nullptr, sizeof read, &read)) {
    return false;
  }
  if (found_rank != rank || (rank > 0 && memcmp(lengths, shape, rank * sizeof *shape) != 0)) return false;
  if (size * (dtype == SUANZI_COMPLEX128 ? 2 : 1) != count) return false;
  for (int i = 0; i < count; ++i) {
    const double value = dtype == SUANZI_BOOL      ? read.bools[i]
                         : dtype == SUANZI_INT64   ? (double)read.integers[i]
                         : dtype == SUANZI_FLOAT32 ? read.floats[i]
                                                   : read.doubles[i];
    const bool near = isfinite(values[i]) && fabs(value - values[i]) <= 1e-14 * fabs(values[i]);
    if (near || value == values[i] || (isnan(value) && isnan(values[i]))) continue;
    printf("value %d is %.17g, not %.17g\n", i, value, values[i]);
    return false;
  }
  return true;
}

int main(void) {
  void (*const tests[])(void) = {test_tensors,  test_statuses,    test_elementwise, test_operators, test_fourier,
                                 test_backward, test_derivatives, test_science,     test_kinds};
  for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
    tests[i]();
    destroy_all();
  }
  printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}
