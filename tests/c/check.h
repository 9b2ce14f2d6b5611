// The little that the C tests need of a framework. Tensors that these make are destroyed by destroy_all().
#pragma once

#include <string.h>

#include "suanzi/suanzi.h"

#define COUNT_OF(type, ...) (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define ARRAY(...) ((const int64_t[]){__VA_ARGS__})
// Each of these is two arguments: an array and its length.
#define INTS(...) ARRAY(__VA_ARGS__), COUNT_OF(int64_t, __VA_ARGS__)
#define VALUES(...) (const double[]){__VA_ARGS__}, COUNT_OF(double, __VA_ARGS__)
#define TENSORS(...) (const suanzi_tensor[]){__VA_ARGS__}, COUNT_OF(suanzi_tensor, __VA_ARGS__)
#define NONE nullptr, 0

#define CPU ((suanzi_device){SUANZI_CPU, 0})

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == SUANZI_STATUS_SUCCESS)
// Calls suanzi_NAME with one more argument, and gives the tensor that it made.
#define GET(name, ...) result_of(suanzi_##name(__VA_ARGS__, &latest), #name, __FILE__, __LINE__)
// Takes a tensor, its shape as INTS or NONE, and its row-major VALUES, where a complex element is two.
#define EXPECT(tensor, ...) check(holds(tensor, __VA_ARGS__), #tensor, __FILE__, __LINE__)
#define VECTOR(...) tensor(INTS(COUNT_OF(double, __VA_ARGS__)), VALUES(__VA_ARGS__))

// Has destroy_all() destroy a tensor, and gives it.
#define KEEP(x) (latest = x, result_of(SUANZI_STATUS_SUCCESS, #x, __FILE__, __LINE__))

// The call gives that status and a message with `cause` in it, and leaves its output alone.
#define REFUSED(status, cause, name, ...)                                                                 \
  do {                                                                                                    \
    suanzi_tensor out = nullptr;                                                                          \
    const suanzi_status given = suanzi_##name(__VA_ARGS__, &out);                                         \
    CHECK(given == SUANZI_STATUS_##status && out == nullptr);                                             \
    CHECK(strcmp(suanzi_status_name(given), "STATUS_" #status) == 0);                                     \
    CHECK(strstr(suanzi_error_message(), "suanzi_" #name ": ") && strstr(suanzi_error_message(), cause)); \
  } while (0)

extern _Thread_local suanzi_tensor latest;

void check(bool passed, const char* what, const char* file, int line);
suanzi_tensor result_of(suanzi_status status, const char* name, const char* file, int line);
// Of float64.
suanzi_tensor tensor(const int64_t* shape, int rank, const double* values, int count);
bool holds(suanzi_tensor x, const int64_t* shape, int rank, const double* values, int count);
suanzi_dtype dtype_of(suanzi_tensor x);
void destroy_all(void);

void test_tensors(void);
void test_statuses(void);
void test_elementwise(void);
void test_fourier(void);
void test_operators(void);
void test_backward(void);
void test_derivatives(void);
void test_science(void);
void test_kinds(void);
