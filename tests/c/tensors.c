// Creation, layout, shared memory, indexing and threads.

#include <math.h>
#include <string.h>
#include <threads.h>

#include "check.h"

static void axis_order(void) {
  const double stored[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  double read[12] = {0};
  suanzi_layout layout;
  // With order [0, 1], the elements in memory are [0, 0], [1, 0], [0, 1] and so on.
  EXPECT(GET(create, stored, SUANZI_FLOAT64, INTS(2, 3), ARRAY(0, 1), CPU), INTS(2, 3), VALUES(0, 2, 4, 1, 3, 5));
  suanzi_tensor x = GET(create, stored, SUANZI_FLOAT64, INTS(2, 3, 2), ARRAY(1, 2, 0), CPU);
  EXPECT(x, INTS(2, 3, 2), VALUES(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11));
  CHECK_OK(suanzi_get_layout(x, &layout));
  CHECK(layout.storage == SUANZI_DENSE && memcmp(layout.order, ARRAY(1, 2, 0), 24) == 0);
  CHECK(memcmp(layout.strides, ARRAY(6, 1, 3), 24) == 0);
  CHECK_OK(suanzi_read(x, layout.order, sizeof read, read));
  for (int i = 0; i < 12; ++i) CHECK(read[i] == stored[i]);

  CHECK_OK(suanzi_get_layout(GET(create, stored, SUANZI_FLOAT64, INTS(2, 1, 3, 1), nullptr, CPU), &layout));
  CHECK(memcmp(layout.order, ARRAY(3, 2, 1, 0), 32) == 0);
  CHECK_OK(suanzi_get_layout(GET(create, stored, SUANZI_FLOAT64, INTS(1, 3), ARRAY(0, 1), CPU), &layout));
  CHECK(memcmp(layout.order, ARRAY(0, 1), 16) == 0);
  EXPECT(GET(create, nullptr, SUANZI_FLOAT64, INTS(0, 3), ARRAY(0, 1), CPU), INTS(0, 3), NONE);
}

static void element_types(void) {
  const int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  for (suanzi_dtype dtype = SUANZI_BOOL; dtype <= SUANZI_COMPLEX128; ++dtype) {
    double element[2];
    bool is_complex = false;
    suanzi_tensor one = GET(ones, NONE, dtype, CPU);
    CHECK(dtype_of(one) == dtype);
    CHECK(suanzi_read(one, nullptr, sizes[dtype] - 1, element) == SUANZI_STATUS_OUT_OF_RANGE);
    CHECK_OK(suanzi_read(one, nullptr, sizes[dtype], element));
    EXPECT(GET(astype, GET(full, INTS(2), element, dtype, CPU), SUANZI_FLOAT64), INTS(2), VALUES(1, 1));
    CHECK_OK(suanzi_is_complex(one, &is_complex));
    CHECK(is_complex == (dtype >= SUANZI_COMPLEX64));
  }
}

static void devices(void) {
  int cpus = 0, gpus = -1;
  CHECK_OK(suanzi_device_count(SUANZI_CPU, &cpus));
  CHECK_OK(suanzi_device_count(SUANZI_GPU, &gpus));
  CHECK(cpus == 1 && gpus >= 0);
  const suanzi_device last = gpus > 0 ? (suanzi_device){SUANZI_GPU, gpus - 1} : CPU;
  suanzi_device found = {SUANZI_GPU, -1};
  suanzi_tensor made = GET(create, ((const double[]){1, 2}), SUANZI_FLOAT64, INTS(2), nullptr, last);
  suanzi_tensor sum = GET(add, made, GET(to_device, VECTOR(10, 20), last));
  CHECK_OK(suanzi_synchronize(last));
  CHECK_OK(suanzi_get_device(sum, &found));
  CHECK(found.type == last.type && found.index == last.index);
  EXPECT(sum, INTS(2), VALUES(11, 22));
}

static void count_release(void* releases) { ++*(int*)releases; }

static void callers_memory(void) {
  double memory[] = {1, 2, 3, 4, 5, 6};
  int releases = 0;
  suanzi_tensor x = nullptr, view = nullptr;
  CHECK(suanzi_wrap((char*)memory + 1, SUANZI_FLOAT64, INTS(2), nullptr, CPU, count_release, &releases, &x) ==
        SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK_OK(suanzi_wrap(memory + 4, SUANZI_FLOAT64, INTS(3), ARRAY(-2), CPU, count_release, &releases, &x));
  EXPECT(x, INTS(3), VALUES(5, 3, 1));
  CHECK_OK(suanzi_flip(x, NONE, &view));
  CHECK_OK(suanzi_destroy(x));
  CHECK_OK(suanzi_assign(VECTOR(7, 8, 9), NONE, view));
  CHECK(memory[0] == 7 && memory[1] == 2 && memory[2] == 8 && memory[4] == 9 && releases == 0);
  CHECK_OK(suanzi_destroy(view));
  CHECK(releases == 1);
  EXPECT(GET(wrap, memory, SUANZI_FLOAT64, INTS(2, 2), nullptr, CPU, nullptr, nullptr), INTS(2, 2), VALUES(7, 2, 8, 4));
}

static void indexing(void) {
  suanzi_tensor x = tensor(INTS(2, 3), VALUES(0, 1, 2, 3, 4, 5));
  const suanzi_subscript backwards[] = {{SUANZI_SUBSCRIPT_INTEGER, .start = -1},
                                        {SUANZI_SUBSCRIPT_NEW_AXIS},
                                        {SUANZI_SUBSCRIPT_RANGE, INT64_MAX, INT64_MIN, -2}};
  const suanzi_subscript columns[] = {{SUANZI_SUBSCRIPT_ELLIPSIS},
                                      {SUANZI_SUBSCRIPT_TENSOR, .tensor = GET(astype, VECTOR(2, 2), SUANZI_INT64)}};
  const suanzi_subscript middle[] = {{SUANZI_SUBSCRIPT_ALL}, {SUANZI_SUBSCRIPT_INTEGER, .start = 1}};
  EXPECT(GET(index, x, backwards, 3), INTS(1, 2), VALUES(5, 3));
  EXPECT(GET(index, x, columns, 2), INTS(2, 2), VALUES(2, 2, 5, 5));
  EXPECT(GET(at_add, x, columns, 2, VECTOR(10)), INTS(2, 3), VALUES(0, 1, 22, 3, 4, 25));
  EXPECT(GET(at_set, x, backwards, 3, VECTOR(8, 9)), INTS(2, 3), VALUES(0, 1, 2, 9, 4, 8));
  CHECK_OK(suanzi_assign(VECTOR(-1, -2), middle, 2, x));
  EXPECT(x, INTS(2, 3), VALUES(0, -1, 2, 3, -2, 5));
}

static void creation(void) {
  const suanzi_complex128 value = {1, -2};
  const int64_t large = INT64_MAX - 1;
  int64_t read = 0, size = 0;
  suanzi_tensor x = VECTOR(5, 6), grids[2];
  EXPECT(GET(zeros, INTS(2), SUANZI_COMPLEX128, CPU), INTS(2), VALUES(0, 0, 0, 0));
  EXPECT(GET(full, INTS(2), &value, SUANZI_COMPLEX128, CPU), INTS(2), VALUES(1, -2, 1, -2));
  CHECK_OK(suanzi_read(GET(full, NONE, &large, SUANZI_INT64, CPU), nullptr, sizeof read, &read));
  CHECK(read == large);
  CHECK_OK(suanzi_get_size(GET(empty_like, GET(empty, INTS(3, 4), SUANZI_INT8, CPU)), &size));
  CHECK(size == 12 && dtype_of(latest) == SUANZI_INT8);
  EXPECT(GET(zeros_like, x), INTS(2), VALUES(0, 0));
  EXPECT(GET(ones_like, x), INTS(2), VALUES(1, 1));
  EXPECT(GET(full_like, x, &value.imag), INTS(2), VALUES(-2, -2));
  EXPECT(GET(eye, 2, 3, 1, SUANZI_FLOAT32, CPU), INTS(2, 3), VALUES(0, 1, 0, 0, 0, 1));
  EXPECT(GET(arange, 7, 0, -3, SUANZI_INT64, CPU), INTS(3), VALUES(7, 4, 1));
  EXPECT(GET(arange, 0, 1, 0.5, SUANZI_FLOAT64, CPU), INTS(2), VALUES(0, 0.5));
  EXPECT(GET(linspace, 0, 1, 3, true, SUANZI_FLOAT64, CPU), INTS(3), VALUES(0, 0.5, 1));
  CHECK_OK(suanzi_meshgrid(TENSORS(x, VECTOR(7)), false, grids));
  EXPECT(grids[0], INTS(1, 2), VALUES(5, 6));
  EXPECT(grids[1], INTS(1, 2), VALUES(7, 7));
  CHECK(suanzi_destroy(grids[0]) == SUANZI_STATUS_SUCCESS && suanzi_destroy(grids[1]) == SUANZI_STATUS_SUCCESS);
}

static double item(suanzi_tensor x) {
  double value = NAN;
  CHECK_OK(suanzi_read(GET(astype, x, SUANZI_FLOAT64), nullptr, sizeof value, &value));
  return value;
}

static bool spans(suanzi_tensor x, double low, double high) {
  const double least = item(GET(min, x, NONE, false)), most = item(GET(max, x, NONE, false));
  return least >= low && least < low + 0.01 && most < high && most > high - 0.01;
}

static void random_numbers(void) {
  const suanzi_seed seed = {1, 2}, next = {1, 3};
#define DRAW(seed) GET(random_uniform, INTS(4000), 2, 3, seed, SUANZI_FLOAT32, CPU)
#define ALL_EQUAL(a, b) item(GET(all, GET(equal, a, b), NONE, false))
  CHECK(spans(DRAW(&seed), 2, 3));
  CHECK(ALL_EQUAL(DRAW(&seed), DRAW(&seed)) == 1);
  CHECK(ALL_EQUAL(DRAW(&seed), DRAW(&next)) == 0);
  CHECK(ALL_EQUAL(DRAW(nullptr), DRAW(nullptr)) == 0);
  const suanzi_complex128 low = {0, -5}, high = {1, -4};
  suanzi_tensor z = GET(random_uniform_complex, INTS(4000), low, high, &seed, SUANZI_COMPLEX64, CPU);
  CHECK(spans(GET(real, z), 0, 1) && spans(GET(imag, z), -5, -4));
  suanzi_tensor normal = GET(random_normal, INTS(10000), 5, 2, &seed, SUANZI_FLOAT64, CPU);
  CHECK(fabs(item(GET(mean, normal, NONE, false)) - 5) < 0.1 && fabs(item(GET(std, normal, NONE, false, 0)) - 2) < 0.1);
  suanzi_tensor shuffled = GET(random_permutation, 20, &seed, CPU);
  CHECK(item(GET(sum, GET(bitwise_left_shift, GET(ones_like, shuffled), shuffled), NONE, false)) == (1 << 20) - 1);
  EXPECT(GET(random_sobol, 3, 2, false, nullptr, SUANZI_FLOAT64, CPU), INTS(3, 2), VALUES(0, 0, 0.5, 0.5, 0.75, 0.25));
}

static int work_on(void* shared) {
  CHECK(*suanzi_error_message() == '\0');
  for (int round = 0; round < 200; ++round) {
    EXPECT(GET(matmul, shared, GET(add, VECTOR(round, 0), VECTOR(1))), NONE, VALUES(2 * round + 5));
    CHECK(suanzi_sin(nullptr, &latest) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
    CHECK(strcmp(suanzi_error_message(), "suanzi_sin: x is null") == 0);
    destroy_all();
  }
  return 0;
}

static void threads(void) {
  thrd_t workers[4];
  suanzi_tensor shared = VECTOR(2, 3);
  CHECK(suanzi_cos(nullptr, &latest) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
  for (int i = 0; i < 4; ++i) CHECK(thrd_create(&workers[i], work_on, shared) == thrd_success);
  for (int i = 0; i < 4; ++i) CHECK(thrd_join(workers[i], nullptr) == thrd_success);
  CHECK(strcmp(suanzi_error_message(), "suanzi_cos: x is null") == 0);
}

void test_tensors(void) {
  axis_order();
  element_types();
  devices();
  callers_memory();
  indexing();
  creation();
  random_numbers();
  threads();
}
