// Each status, from each kind of cause.

#include <string.h>

#include "check.h"

static void type_mismatch(suanzi_tensor x) {
  suanzi_tensor narrow = GET(astype, x, SUANZI_FLOAT32), integers = GET(astype, x, SUANZI_INT32);
  REFUSED(TYPE_MISMATCH, "b is float32, but must be float64", add, x, narrow);
  REFUSED(TYPE_MISMATCH, "b is int32", matmul, x, integers);
  REFUSED(TYPE_MISMATCH, "parts[1] is float32", concat, TENSORS(x, narrow), 0);
  REFUSED(TYPE_MISMATCH, "operands[1] is float32", einsum, "ij,ij", TENSORS(x, narrow));
  REFUSED(TYPE_MISMATCH, "bias is float32", scale, x, x, narrow);
  REFUSED(TYPE_MISMATCH, "high is float32", clip, x, nullptr, narrow);
  REFUSED(TYPE_MISMATCH, "condition is float64", where, x, x, x);
  REFUSED(TYPE_MISMATCH, "int32", elu, integers, 1, 1, 1);
  REFUSED(TYPE_MISMATCH, "float64", bitwise_and, x, x);
  REFUSED(TYPE_MISMATCH, "float64", take, x, x, 0);
  REFUSED(TYPE_MISMATCH, "int8", random_uniform, INTS(2), 0, 1, nullptr, SUANZI_INT8, CPU);
  CHECK(suanzi_assign(narrow, NONE, x) == SUANZI_STATUS_TYPE_MISMATCH);
}

static void dimensions_mismatch(suanzi_tensor x) {
  suanzi_tensor pair = VECTOR(1, 2);
  REFUSED(DIMENSIONS_MISMATCH, "broadcast", add, x, pair);
  REFUSED(DIMENSIONS_MISMATCH, "3", matmul, x, x);
  REFUSED(DIMENSIONS_MISMATCH, "equal length", matrix_power, x, 2);
  REFUSED(DIMENSIONS_MISMATCH, "shape", concat, TENSORS(x, pair), 0);
  REFUSED(DIMENSIONS_MISMATCH, "shape", reshape, x, INTS(4));
  REFUSED(DIMENSIONS_MISMATCH, "broadcast", broadcast_to, x, INTS(2, 4));
  REFUSED(DIMENSIONS_MISMATCH, "axis", squeeze, x, INTS(0));
  REFUSED(DIMENSIONS_MISMATCH, "shape", permute_dims, x, INTS(0));
  REFUSED(DIMENSIONS_MISMATCH, "shape", slice, x, ARRAY(0), ARRAY(1), nullptr, 1);
  REFUSED(DIMENSIONS_MISMATCH, "2", as_complex, x);
  REFUSED(DIMENSIONS_MISMATCH, "3", einsum, "ij,j", TENSORS(x, pair));
  REFUSED(DIMENSIONS_MISMATCH, "16", zeros, INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), SUANZI_BOOL, CPU);
}

static void uninitialized_object(suanzi_tensor x) {
  suanzi_tensor stale = nullptr;
  int rank = 0;
  CHECK_OK(suanzi_copy(x, &stale));
  CHECK_OK(suanzi_destroy(stale));
  GET(copy, x);  // takes over its slot
  REFUSED(UNINITIALIZED_OBJECT, "b is null", add, x, nullptr);
  REFUSED(UNINITIALIZED_OBJECT, "x has been destroyed", tanh, stale);
  REFUSED(UNINITIALIZED_OBJECT, "is not a tensor", tanh, (suanzi_tensor)&rank);
  REFUSED(UNINITIALIZED_OBJECT, "parts[1] is null", stack, TENSORS(x, nullptr), 0);
  CHECK(suanzi_get_rank(stale, &rank) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
  CHECK(suanzi_destroy(stale) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
  CHECK_OK(suanzi_destroy(nullptr));
}

static void invalid_argument(suanzi_tensor x) {
  const double data[6] = {0};
  REFUSED(INVALID_ARGUMENT, "data is null", create, nullptr, SUANZI_FLOAT64, INTS(2), nullptr, CPU);
  REFUSED(INVALID_ARGUMENT, "shape is null", create, data, SUANZI_FLOAT64, nullptr, 1, nullptr, CPU);
  REFUSED(INVALID_ARGUMENT, "axis", create, data, SUANZI_FLOAT64, INTS(2, 3), ARRAY(1, 1), CPU);
  REFUSED(INVALID_ARGUMENT, "negative", zeros, INTS(-2), SUANZI_FLOAT64, CPU);
  REFUSED(INVALID_ARGUMENT, "overflow", zeros, INTS(INT64_MAX, 4), SUANZI_FLOAT64, CPU);
  REFUSED(INVALID_ARGUMENT, "the length of shape is -1", zeros, ARRAY(2), -1, SUANZI_FLOAT64, CPU);
  REFUSED(INVALID_ARGUMENT, "dtype is 16", astype, x, SUANZI_STRING + 1);
  REFUSED(INVALID_ARGUMENT, "type is 2", to_device, x, ((suanzi_device){SUANZI_GPU + 1, 0}));
  REFUSED(INVALID_ARGUMENT, "mode is 5", pad, x, ARRAY(0, 0), INTS(0, 0), SUANZI_PAD_WRAP + 1, nullptr);
  REFUSED(INVALID_ARGUMENT, "alpha", celu, x, 0);
  REFUSED(INVALID_ARGUMENT, "-1", matrix_power, GET(eye, 2, 2, 0, SUANZI_FLOAT64, CPU), -1);
  REFUSED(INVALID_ARGUMENT, "step", slice, x, ARRAY(0, 0), ARRAY(1, 1), INTS(1, 0));
  REFUSED(INVALID_ARGUMENT, "equation is null", einsum, nullptr, TENSORS(x));
  REFUSED(INVALID_ARGUMENT, "", concat, NONE, 0);
  CHECK(suanzi_sin(x, nullptr) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_assign(VECTOR(1), NONE, GET(broadcast_to, x, INTS(2, 2, 3))) == SUANZI_STATUS_INVALID_ARGUMENT);
}

static void out_of_range(suanzi_tensor x) {
  const suanzi_subscript past_the_end = {SUANZI_SUBSCRIPT_INTEGER, .start = 2};
  int64_t length = 0;
  REFUSED(OUT_OF_RANGE, "axis 2", sum, x, INTS(2), false);
  REFUSED(OUT_OF_RANGE, "2", index, x, &past_the_end, 1);
  REFUSED(OUT_OF_RANGE, "3", take, x, GET(astype, VECTOR(3), SUANZI_INT64), 1);
  REFUSED(OUT_OF_RANGE, "shape [2, 3]", slice, x, ARRAY(0, 2), ARRAY(1, 2), nullptr, 2);
  REFUSED(OUT_OF_RANGE, "capacity is 1", unstack, x, 0, 1);
  REFUSED(OUT_OF_RANGE, "index is 1", to_device, x, ((suanzi_device){SUANZI_CPU, 1}));
  CHECK(suanzi_get_shape(x, 1, &length) == SUANZI_STATUS_OUT_OF_RANGE && length == 0);
}

void test_statuses(void) {
  suanzi_tensor x = tensor(INTS(2, 3), VALUES(0, 1, 2, 3, 4, 5));
  suanzi_device missing = {SUANZI_GPU, 0};
  CHECK_OK(suanzi_device_count(SUANZI_GPU, &missing.index));
  CHECK(strcmp(suanzi_status_name(SUANZI_STATUS_SUCCESS), "STATUS_SUCCESS") == 0);
  type_mismatch(x);
  dimensions_mismatch(x);
  uninitialized_object(x);
  invalid_argument(x);
  out_of_range(x);
  REFUSED(ALLOC_FAILED, "bytes", empty, INTS(INT64_C(1) << 60), SUANZI_INT8, CPU);
  REFUSED(ALLOC_FAILED, "bytes", copy, GET(broadcast_to, x, INTS(INT64_C(1) << 54, 2, 3)));
  REFUSED(INTERNAL_ERROR, "cuda", zeros, INTS(2), SUANZI_FLOAT32, missing);
  EXPECT(x, INTS(2, 3), VALUES(0, 1, 2, 3, 4, 5));
}
