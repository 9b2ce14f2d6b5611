// The backward calls, against gradients worked out by hand.

#include <math.h>

#include "check.h"

// Calls suanzi_NAME_backward with two more arguments, and keeps the gradients in `da` and `db`.
#define BOTH(name, ...) (CHECK_OK(suanzi_##name##_backward(__VA_ARGS__, &da, &db)), KEEP(da), KEEP(db))

static void arithmetic(void) {
  suanzi_tensor a = tensor(INTS(2, 2), VALUES(1, 2, 3, 4)), b = VECTOR(2, -4);
  suanzi_tensor g = tensor(INTS(2, 2), VALUES(1, 10, 100, 1000)), da = nullptr, db = nullptr;
  BOTH(add, g, a, b);
  EXPECT(da, INTS(2, 2), VALUES(1, 10, 100, 1000));
  EXPECT(db, INTS(2), VALUES(101, 1010));
  BOTH(subtract, g, b, a);
  EXPECT(da, INTS(2), VALUES(101, 1010));
  EXPECT(db, INTS(2, 2), VALUES(-1, -10, -100, -1000));
  BOTH(multiply, g, a, b);
  EXPECT(da, INTS(2, 2), VALUES(2, -40, 200, -4000));
  EXPECT(db, INTS(2), VALUES(301, 4020));
  BOTH(multiply, g, a, a);
  EXPECT(da, INTS(2, 2), VALUES(1, 20, 300, 4000));
  BOTH(divide, g, a, b);
  EXPECT(da, INTS(2, 2), VALUES(0.5, -2.5, 50, -250));
  EXPECT(db, INTS(2), VALUES(-301.0 / 4, -4020.0 / 16));
  EXPECT(GET(multiply_backward, g, a, b, nullptr), INTS(2), VALUES(301, 4020));

  suanzi_tensor factor = tensor(NONE, VALUES(3)), dbias = nullptr;
  CHECK_OK(suanzi_scale_backward(g, a, factor, b, &da, &db, &dbias));
  EXPECT(KEEP(da), INTS(2, 2), VALUES(3, 30, 300, 3000));
  EXPECT(KEEP(db), NONE, VALUES(4321));
  EXPECT(KEEP(dbias), INTS(2), VALUES(101, 1010));
}

static void functions(void) {
  suanzi_tensor x = VECTOR(0.5, -2), g = VECTOR(1, 3);
  EXPECT(GET(sin_backward, g, x), INTS(2), VALUES(cos(0.5), 3 * cos(2)));
  EXPECT(GET(cos_backward, g, x), INTS(2), VALUES(-sin(0.5), 3 * sin(2)));
  EXPECT(GET(tanh_backward, g, GET(tanh, x)), INTS(2), VALUES(pow(cosh(0.5), -2), 3 * pow(cosh(2), -2)));
  EXPECT(GET(sigmoid_backward, g, GET(sigmoid, x)), INTS(2),
         VALUES(0.25 * pow(cosh(0.25), -2), 0.75 * pow(cosh(1), -2)));
}

static void complex_numbers(void) {
  suanzi_tensor a = GET(complex, VECTOR(1), VECTOR(2)), b = GET(complex, VECTOR(3), VECTOR(-1));
  suanzi_tensor g = GET(complex, VECTOR(0), VECTOR(1)), da = nullptr, db = nullptr;
  BOTH(multiply, g, a, b);
  EXPECT(da, INTS(1), VALUES(-1, 3));
  EXPECT(db, INTS(1), VALUES(2, 1));
  EXPECT(GET(sigmoid_backward, g, a), INTS(1), VALUES(-2, 4));
  EXPECT(GET(astype_backward, b, VECTOR(7)), INTS(1), VALUES(3));
}

static void products(void) {
  suanzi_tensor a = tensor(INTS(2, 2), VALUES(1, 2, 3, 4)), g = tensor(INTS(2, 2), VALUES(1, 0, 10, 0));
  suanzi_tensor da = nullptr, db = nullptr;
  BOTH(matmul, g, a, tensor(INTS(2, 2), VALUES(5, 6, 7, 8)));
  EXPECT(da, INTS(2, 2), VALUES(5, 7, 50, 70));
  EXPECT(db, INTS(2, 2), VALUES(31, 0, 42, 0));
  BOTH(matmul, tensor(INTS(2, 1), VALUES(1, 10)), GET(reshape, a, INTS(2, 1, 2)), VECTOR(5, 7));
  EXPECT(da, INTS(2, 1, 2), VALUES(5, 7, 50, 70));
  EXPECT(db, INTS(2), VALUES(31, 42));
  EXPECT(GET(matrix_power_backward, g, a, 0), INTS(2, 2), VALUES(0, 0, 0, 0));
  EXPECT(GET(matrix_power_backward, g, a, 1), INTS(2, 2), VALUES(1, 0, 10, 0));
  EXPECT(GET(matrix_power_backward, g, a, 2), INTS(2, 2), VALUES(32, 3, 52, 30));
  EXPECT(GET(matrix_power_backward, g, a, 3), INTS(2, 2), VALUES(195, 108, 342, 276));
}

static void shapes(void) {
  suanzi_tensor g = tensor(INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6));
  suanzi_tensor row = GET(empty, INTS(1, 3), SUANZI_FLOAT64, CPU), tall = GET(empty, INTS(3, 2), SUANZI_FLOAT64, CPU);
  EXPECT(GET(copy_backward, g, g), INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(broadcast_to_backward, g, row), INTS(1, 3), VALUES(5, 7, 9));
  EXPECT(GET(reshape_backward, g, tall), INTS(3, 2), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(permute_dims_backward, g, tall, INTS(1, 0)), INTS(3, 2), VALUES(1, 4, 2, 5, 3, 6));
  EXPECT(GET(permute_dims_backward, GET(reshape, g, INTS(2, 3, 1)), GET(reshape, g, INTS(1, 2, 3)), INTS(1, 2, 0)),
         INTS(1, 2, 3), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(squeeze_backward, VECTOR(1, 2, 3), row, NONE), INTS(1, 3), VALUES(1, 2, 3));
  EXPECT(GET(expand_dims_backward, tensor(INTS(2, 1), VALUES(1, 2)), VECTOR(0, 0), -1), INTS(2), VALUES(1, 2));
  EXPECT(GET(slice_backward, tensor(INTS(1, 2), VALUES(7, 8)), g, ARRAY(1, 0), ARRAY(1, 3), ARRAY(1, 2), 2), INTS(2, 3),
         VALUES(0, 0, 0, 7, 0, 8));
  EXPECT(GET(sum_backward, VECTOR(1, 2), g, INTS(1), false), INTS(2, 3), VALUES(1, 1, 1, 2, 2, 2));
  EXPECT(GET(mean_backward, tensor(INTS(1, 3), VALUES(2, 4, 6)), g, INTS(0), true), INTS(2, 3),
         VALUES(1, 2, 3, 1, 2, 3));
  EXPECT(GET(mean_backward, tensor(NONE, VALUES(3)), g, NONE, false), INTS(2, 3), VALUES(0.5, 0.5, 0.5, 0.5, 0.5, 0.5));
  suanzi_tensor narrowed = GET(astype_backward, g, GET(astype, g, SUANZI_FLOAT32));
  CHECK(dtype_of(narrowed) == SUANZI_FLOAT32);
  EXPECT(narrowed, INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6));

  suanzi_tensor parts[3], none = GET(empty, INTS(2, 0), SUANZI_FLOAT64, CPU);
  suanzi_tensor column = GET(empty, INTS(2, 1), SUANZI_FLOAT64, CPU),
                square = GET(empty, INTS(2, 2), SUANZI_FLOAT64, CPU);
  CHECK_OK(suanzi_concat_backward(g, TENSORS(column, none, square), -1, parts));
  EXPECT(KEEP(parts[0]), INTS(2, 1), VALUES(1, 4));
  EXPECT(KEEP(parts[1]), INTS(2, 0), NONE);
  EXPECT(KEEP(parts[2]), INTS(2, 2), VALUES(2, 3, 5, 6));
  EXPECT(GET(sum_backward, VECTOR(1, 2), none, INTS(1), false), INTS(2, 0), NONE);
  REFUSED(DIMENSIONS_MISMATCH, "do not make", concat_backward, g, TENSORS(column), 1);
  REFUSED(DIMENSIONS_MISMATCH, "do not make", concat_backward, g, TENSORS(square, square), 1);
  REFUSED(DIMENSIONS_MISMATCH, "gradient has shape", concat_backward, g, TENSORS(row), 1);
}

static void refusals(void) {
  suanzi_tensor x = VECTOR(1, 2), integers = GET(astype, x, SUANZI_INT32);
  REFUSED(DIMENSIONS_MISMATCH, "the gradient has shape", sin_backward, VECTOR(1), x);
  REFUSED(DIMENSIONS_MISMATCH, "the gradient has shape", tanh_backward, VECTOR(1), x);
  REFUSED(DIMENSIONS_MISMATCH, "the gradient has shape", sum_backward, x, x, NONE, false);
  REFUSED(DIMENSIONS_MISMATCH, "broadcast", add_backward, x, x, VECTOR(1, 2, 3), nullptr);
  REFUSED(TYPE_MISMATCH, "b is int32", add_backward, x, x, integers, nullptr);
  REFUSED(TYPE_MISMATCH, "int32", add_backward, integers, integers, integers, nullptr);
  REFUSED(TYPE_MISMATCH, "int32", astype_backward, integers, x);
  REFUSED(TYPE_MISMATCH, "int32", sigmoid_backward, integers, integers);
  REFUSED(UNINITIALIZED_OBJECT, "gradient is null", cos_backward, nullptr, x);
  CHECK(suanzi_add_backward(x, x, x, nullptr, nullptr) == SUANZI_STATUS_INVALID_ARGUMENT);
}

void test_backward(void) {
  arithmetic();
  functions();
  complex_numbers();
  products();
  shapes();
  refusals();
}
