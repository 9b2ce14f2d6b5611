// The lazy Jacobian and Hessian of a callback.

#include <math.h>
#include <string.h>

#include "check.h"

#define AT(i) {.kind = SUANZI_SUBSCRIPT_INTEGER, .start = i}
#define ALL {.kind = SUANZI_SUBSCRIPT_ALL}
#define SUBSCRIPTS(...) (const suanzi_subscript[]){__VA_ARGS__}, COUNT_OF(suanzi_subscript, __VA_ARGS__)

typedef struct {
  suanzi_tensor weights, kept;
  int calls;
} Context;

static int64_t passes_of(suanzi_derivative derivative) {
  int64_t passes = -1;
  CHECK_OK(suanzi_derivative_get_passes(derivative, &passes));
  return passes;
}

// weights @ x^2, with the sum of x and x itself beside it.
static suanzi_status weighted_squares(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  Context* given = context;
  ++given->calls;
  given->kept = GET(square, x);
  if (aux != nullptr) {
    CHECK_OK(suanzi_sum(x, NONE, false, &aux[0]));
    aux[1] = x;
  }
  return suanzi_matmul(given->weights, given->kept, y);
}

static suanzi_status cube(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  (void)context, (void)aux;
  return suanzi_multiply(GET(square, x), x, y);
}

static void jacobian(void) {
  Context context = {tensor(INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6))};
  suanzi_tensor x = VECTOR(1, -1, 2);
  suanzi_derivative j = nullptr;
  CHECK_OK(suanzi_jacobian(weighted_squares, &context, x, 2, false, &j));
  CHECK_OK(suanzi_assign(VECTOR(9), NONE, x));
  CHECK_OK(suanzi_assign(VECTOR(9), NONE, context.weights));

  int rank = 0;
  int64_t shape[2] = {0};
  suanzi_dtype dtype = SUANZI_BOOL;
  CHECK_OK(suanzi_derivative_get_rank(j, &rank));
  CHECK_OK(suanzi_derivative_get_shape(j, 2, shape));
  CHECK_OK(suanzi_derivative_get_dtype(j, &dtype));
  CHECK(rank == 2 && shape[0] == 2 && shape[1] == 3 && dtype == SUANZI_FLOAT64 && passes_of(j) == 0);
  EXPECT(GET(derivative_value, j), INTS(2), VALUES(15, 33));
  EXPECT(GET(derivative_aux, j, 0), NONE, VALUES(2));
  EXPECT(GET(derivative_aux, j, 1), INTS(3), VALUES(1, -1, 2));

  EXPECT(GET(derivative_index, j, SUBSCRIPTS(ALL, AT(2))), INTS(2), VALUES(12, 24));
  CHECK(passes_of(j) == 1);
  EXPECT(GET(derivative_index, j, SUBSCRIPTS(AT(-1))), INTS(3), VALUES(8, -10, 24));
  EXPECT(GET(derivative_index, j, SUBSCRIPTS(AT(1), {SUANZI_SUBSCRIPT_RANGE, 0, 3, 2})), INTS(2), VALUES(8, 24));
  CHECK(passes_of(j) == 2);
  EXPECT(GET(derivative_index, j, NONE), INTS(2, 3), VALUES(2, -4, 12, 8, -10, 24));
  CHECK(passes_of(j) == 3 && context.calls == 1);

  REFUSED(OUT_OF_RANGE, "2", derivative_index, j, SUBSCRIPTS(AT(2)));
  REFUSED(OUT_OF_RANGE, "position is 2", derivative_aux, j, 2);
  REFUSED(INVALID_ARGUMENT, "outside the call", sin, context.kept);
  CHECK(suanzi_derivative_get_shape(j, 1, shape) == SUANZI_STATUS_OUT_OF_RANGE);
  CHECK_OK(suanzi_derivative_destroy(j));
  REFUSED(UNINITIALIZED_OBJECT, "destroyed", derivative_value, j);
  REFUSED(UNINITIALIZED_OBJECT, "not one", derivative_value, (suanzi_derivative)x);
  CHECK(suanzi_derivative_destroy(j) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
  CHECK_OK(suanzi_derivative_destroy(nullptr));
}

static void hessian(void) {
  Context context = {tensor(INTS(2, 2), VALUES(1, 2, 3, 4))};
  suanzi_derivative h = nullptr;
  CHECK_OK(suanzi_hessian(weighted_squares, &context, VECTOR(5, 6), 0, false, &h));
  EXPECT(GET(derivative_index, h, SUBSCRIPTS(AT(1), AT(0))), INTS(2), VALUES(6, 0));
  EXPECT(GET(derivative_index, h, SUBSCRIPTS(AT(1), ALL, AT(0))), INTS(2), VALUES(6, 0));
  CHECK(passes_of(h) == 1);
  EXPECT(GET(derivative_index, h, NONE), INTS(2, 2, 2), VALUES(2, 0, 0, 4, 6, 0, 0, 8));
  CHECK_OK(suanzi_derivative_destroy(h));
}

static void holomorphic(void) {
  suanzi_tensor z = GET(complex, tensor(NONE, VALUES(1)), tensor(NONE, VALUES(2)));
  suanzi_derivative j = nullptr, h = nullptr;
  CHECK(suanzi_jacobian(cube, nullptr, z, 0, false, &j) == SUANZI_STATUS_TYPE_MISMATCH && j == nullptr);
  CHECK(suanzi_jacobian(cube, nullptr, VECTOR(1), 0, true, &j) == SUANZI_STATUS_TYPE_MISMATCH && j == nullptr);
  CHECK_OK(suanzi_jacobian(cube, nullptr, z, 0, true, &j));
  CHECK_OK(suanzi_hessian(cube, nullptr, z, 0, true, &h));
  EXPECT(GET(derivative_index, j, NONE), NONE, VALUES(-9, 12));
  EXPECT(GET(derivative_index, h, NONE), NONE, VALUES(6, 12));
  CHECK_OK(suanzi_derivative_destroy(j));
  CHECK_OK(suanzi_derivative_destroy(h));
}

// 6 x, from a Hessian of its own, times cos x, from a backward call.
static suanzi_status with_derivatives_inside(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  (void)context, (void)aux;
  suanzi_derivative h = nullptr;
  CHECK_OK(suanzi_hessian(cube, nullptr, x, 0, false, &h));
  suanzi_tensor second = GET(derivative_index, h, NONE);
  CHECK_OK(suanzi_derivative_destroy(h));
  return suanzi_sin_backward(second, x, y);
}

static void nested(void) {
  suanzi_derivative j = nullptr;
  CHECK_OK(suanzi_jacobian(with_derivatives_inside, nullptr, tensor(NONE, VALUES(2)), 0, false, &j));
  EXPECT(GET(derivative_index, j, NONE), NONE, VALUES(6 * cos(2) - 12 * sin(2)));
  CHECK_OK(suanzi_derivative_destroy(j));
}

typedef enum { kOwnStatus, kBadOperator, kReadsX, kAssigns, kNoResult, kNoAux } Mistake;

static suanzi_status mistaken(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  (void)aux;
  double values[2];
  const Mistake mistake = *(Mistake*)context;
  if (mistake == kNoResult) return SUANZI_STATUS_SUCCESS;
  CHECK_OK(suanzi_sin(x, y));
  latest = *y;
  switch (mistake) {
    case kOwnStatus:
      return SUANZI_STATUS_OUT_OF_RANGE;
    case kBadOperator:
      return suanzi_reshape(x, INTS(3), y);
    case kReadsX:
      return suanzi_read(x, nullptr, sizeof values, values);
    case kAssigns:
      return suanzi_assign(*y, NONE, x);
    default:
      return SUANZI_STATUS_SUCCESS;
  }
}

static void failing_callbacks(void) {
  const struct {
    Mistake mistake;
    suanzi_status status;
    const char* cause;
  } cases[] = {
      {kOwnStatus, SUANZI_STATUS_OUT_OF_RANGE, "suanzi_hessian: the function returned STATUS_OUT_OF_RANGE"},
      {kBadOperator, SUANZI_STATUS_DIMENSIONS_MISMATCH, "after suanzi_reshape: shape"},
      {kReadsX, SUANZI_STATUS_TYPE_MISMATCH, "lose its derivative"},
      {kAssigns, SUANZI_STATUS_INVALID_ARGUMENT, "after suanzi_assign"},
      {kNoResult, SUANZI_STATUS_UNINITIALIZED_OBJECT, "result is null"},
      {kNoAux, SUANZI_STATUS_UNINITIALIZED_OBJECT, "aux[0] is null"},
  };
  suanzi_tensor x = VECTOR(1, 2);
  suanzi_derivative h = nullptr;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    Mistake mistake = cases[i].mistake;
    latest = nullptr;
    CHECK(suanzi_hessian(mistaken, &mistake, x, 1, false, &h) == cases[i].status && h == nullptr);
    CHECK(strstr(suanzi_error_message(), cases[i].cause) != nullptr);
    CHECK(mistake != kOwnStatus || strstr(suanzi_error_message(), "after") == nullptr);
    CHECK(latest == nullptr || suanzi_destroy(latest) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
    EXPECT(GET(square, x), INTS(2), VALUES(1, 4));
  }
  CHECK(suanzi_jacobian(nullptr, nullptr, x, 0, false, &h) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_jacobian(cube, nullptr, x, -1, false, &h) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_jacobian(cube, nullptr, nullptr, 0, false, &h) == SUANZI_STATUS_UNINITIALIZED_OBJECT);
  CHECK(suanzi_jacobian(cube, nullptr, GET(astype, x, SUANZI_INT32), 0, false, &h) == SUANZI_STATUS_TYPE_MISMATCH);
}

void test_derivatives(void) {
  failing_callbacks();
  jacobian();
  hessian();
  holomorphic();
  nested();
}
