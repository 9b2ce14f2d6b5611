// Shapes, padding, reductions and products.

#include <math.h>

#include "check.h"

static void views(suanzi_tensor x) {
  suanzi_tensor deep = GET(reshape, x, INTS(1, -1, 1));
  EXPECT(deep, INTS(1, 6, 1), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(squeeze, deep, NONE), INTS(6), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(squeeze, deep, INTS(-1)), INTS(1, 6), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(expand_dims, x, 1), INTS(2, 1, 3), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(broadcast_to, VECTOR(1, 2), INTS(2, 2)), INTS(2, 2), VALUES(1, 2, 1, 2));
  EXPECT(GET(permute_dims, x, INTS(1, 0)), INTS(3, 2), VALUES(1, 4, 2, 5, 3, 6));
  EXPECT(GET(moveaxis, deep, 1, 0), INTS(6, 1, 1), VALUES(1, 2, 3, 4, 5, 6));
  EXPECT(GET(flip, x, INTS(1)), INTS(2, 3), VALUES(3, 2, 1, 6, 5, 4));
  EXPECT(GET(diagonal, x, 1, 0, 1), INTS(2), VALUES(2, 6));
  // The size is a span of the input.
  EXPECT(GET(slice, x, ARRAY(1, 0), ARRAY(1, 3), INTS(1, 2)), INTS(1, 2), VALUES(4, 6));
}

static void parts(suanzi_tensor x) {
  suanzi_tensor part[7] = {};
  CHECK_OK(suanzi_split(x, 3, 1, part));
  EXPECT(part[2], INTS(2, 1), VALUES(3, 6));
  CHECK_OK(suanzi_split_at(x, INTS(1), 1, part + 3));
  EXPECT(part[4], INTS(2, 2), VALUES(2, 3, 5, 6));
  CHECK_OK(suanzi_unstack(x, 0, 2, part + 5));
  EXPECT(part[6], INTS(3), VALUES(4, 5, 6));
  EXPECT(GET(concat, TENSORS(part[4], part[3]), -1), INTS(2, 3), VALUES(2, 3, 1, 5, 6, 4));
  EXPECT(GET(stack, TENSORS(part[6], part[5]), 1), INTS(3, 2), VALUES(4, 1, 5, 2, 6, 3));
  for (int i = 0; i < 7; ++i) CHECK_OK(suanzi_destroy(part[i]));
}

static void copies(suanzi_tensor x) {
  suanzi_tensor original = VECTOR(1, 2), copy = GET(copy, original);
  CHECK_OK(suanzi_assign(VECTOR(0), NONE, original));
  EXPECT(copy, INTS(2), VALUES(1, 2));
  EXPECT(GET(astype, VECTOR(-1.9, NAN), SUANZI_INT64), INTS(2), VALUES(-1, 0));
  EXPECT(GET(roll, x, ARRAY(1), INTS(1)), INTS(2, 3), VALUES(3, 1, 2, 6, 4, 5));
  EXPECT(GET(roll, x, ARRAY(1), nullptr, 1), INTS(2, 3), VALUES(6, 1, 2, 3, 4, 5));
  EXPECT(GET(take, x, GET(astype, VECTOR(2, 0), SUANZI_INT32), 1), INTS(2, 2), VALUES(3, 1, 6, 4));
}

static void padding(void) {
  const double nine = 9;
  suanzi_tensor row = VECTOR(1, 2, 3);
#define PADDED(mode, value) GET(pad, row, ARRAY(2), INTS(1), SUANZI_PAD_##mode, value)
  EXPECT(PADDED(CONSTANT, nullptr), INTS(6), VALUES(0, 0, 1, 2, 3, 0));
  EXPECT(PADDED(CONSTANT, &nine), INTS(6), VALUES(9, 9, 1, 2, 3, 9));
  EXPECT(PADDED(REFLECT, nullptr), INTS(6), VALUES(3, 2, 1, 2, 3, 2));
  EXPECT(PADDED(SYMMETRIC, nullptr), INTS(6), VALUES(2, 1, 1, 2, 3, 3));
  EXPECT(PADDED(EDGE, nullptr), INTS(6), VALUES(1, 1, 1, 2, 3, 3));
  EXPECT(PADDED(WRAP, nullptr), INTS(6), VALUES(2, 3, 1, 2, 3, 1));
  EXPECT(GET(reflection_pad1d, GET(reshape, row, INTS(1, 3)), ARRAY(1, 0)), INTS(1, 4), VALUES(2, 1, 2, 3));
  EXPECT(GET(reflection_pad2d, GET(reshape, row, INTS(1, 3, 1)), ARRAY(0, 0, 0, 1)), INTS(1, 4, 1), VALUES(1, 2, 3, 2));
  EXPECT(GET(reflection_pad3d, GET(reshape, row, INTS(1, 3, 1, 1)), ARRAY(0, 0, 0, 0, 2, 0)), INTS(1, 5, 1, 1),
         VALUES(3, 2, 1, 2, 3));
}

static void reductions(suanzi_tensor x) {
  suanzi_tensor large = GET(greater, x, VECTOR(2));
  const double one = 1;
  EXPECT(GET(sum, x, NONE, false), NONE, VALUES(21));
  EXPECT(GET(sum, large, INTS(0, 1), true), INTS(1, 1), VALUES(4));
  EXPECT(GET(prod, x, INTS(0), false), INTS(3), VALUES(4, 10, 18));
  EXPECT(GET(mean, x, INTS(-1), true), INTS(2, 1), VALUES(2, 5));
  EXPECT(GET(max, x, INTS(1), false), INTS(2), VALUES(3, 6));
  EXPECT(GET(min, x, INTS(1), false), INTS(2), VALUES(1, 4));
  EXPECT(GET(any, large, INTS(1), false), INTS(2), VALUES(1, 1));
  EXPECT(GET(all, large, INTS(1), false), INTS(2), VALUES(0, 1));
  EXPECT(GET(var, x, NONE, false, 1), NONE, VALUES(3.5));
  EXPECT(GET(std, x, INTS(0), false, 0), INTS(3), VALUES(1.5, 1.5, 1.5));
  EXPECT(GET(norm, x, nullptr, NONE, false), NONE, VALUES(sqrt(91)));
  EXPECT(GET(norm, x, &one, INTS(1), false), INTS(2), VALUES(6, 15));
  EXPECT(GET(trace, x, 1, 0, 1), NONE, VALUES(8));
  EXPECT(GET(cumulative_sum, x, 1), INTS(2, 3), VALUES(1, 3, 6, 4, 9, 15));
}

static void products(suanzi_tensor x) {
  suanzi_tensor fibonacci = tensor(INTS(1, 2, 2), VALUES(1, 1, 1, 0));
  EXPECT(GET(matmul, x, GET(permute_dims, x, INTS(1, 0))), INTS(2, 2), VALUES(14, 32, 32, 77));
  EXPECT(GET(matrix_power, fibonacci, 10), INTS(1, 2, 2), VALUES(89, 55, 55, 34));
  EXPECT(GET(matrix_power, fibonacci, 0), INTS(1, 2, 2), VALUES(1, 0, 0, 1));
  EXPECT(GET(einsum, "ij,j->i", TENSORS(x, VECTOR(1, 0, -1))), INTS(2), VALUES(-2, -2));
}

static void linear_systems(suanzi_tensor wide) {
  suanzi_tensor a = tensor(INTS(2, 2), VALUES(0, -4, 1, 0)), values = nullptr, vectors = nullptr;
  EXPECT(GET(eigvals, a), INTS(2), VALUES(0, -2, 0, 2));
  EXPECT(GET(solve, a, VECTOR(8, 3)), INTS(2), VALUES(3, -2));
  EXPECT(GET(inv, a), INTS(2, 2), VALUES(0, 1, -0.25, 0));

  CHECK(suanzi_eig(wide, &values, &vectors) == SUANZI_STATUS_DIMENSIONS_MISMATCH);
  CHECK(suanzi_eig(tensor(INTS(2, 2), VALUES(1, NAN, 1, 0)), &values, &vectors) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_eig(a, &values, nullptr) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_inv(tensor(INTS(2, 2), VALUES(1, 2, 2, 4)), &values) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_solve(a, GET(astype, a, SUANZI_FLOAT32), &values) == SUANZI_STATUS_TYPE_MISMATCH);
  CHECK(values == nullptr && vectors == nullptr);

  const double root = sqrt(0.2);
  CHECK_OK(suanzi_eig(a, &values, &vectors));
  EXPECT(values, INTS(2), VALUES(0, -2, 0, 2));
  EXPECT(vectors, INTS(2, 2), VALUES(2 * root, 0, 2 * root, 0, 0, root, 0, -root));
  CHECK_OK(suanzi_destroy(values));
  CHECK_OK(suanzi_destroy(vectors));
}

void test_operators(void) {
  suanzi_tensor x = tensor(INTS(2, 3), VALUES(1, 2, 3, 4, 5, 6));
  views(x);
  parts(x);
  copies(x);
  padding();
  reductions(x);
  products(x);
  linear_systems(x);
}
