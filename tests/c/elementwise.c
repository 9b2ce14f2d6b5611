// Elementwise and complex operators, against the C library.

#include <math.h>

#include "check.h"

// `formula` is an expression in x.
#define UNARY(name, formula)                            \
  do {                                                  \
    double expected[] = {-1.5, 0.25, 2.5};              \
    suanzi_tensor input = tensor(INTS(3), expected, 3); \
    for (int i = 0; i < 3; ++i) {                       \
      const double x = expected[i];                     \
      expected[i] = formula;                            \
    }                                                   \
    EXPECT(GET(name, input), INTS(3), expected, 3);     \
  } while (0)

// `formula` is an expression in a and b, which are of `type`. A column meets a row, so both are broadcast.
#define BINARY(name, type, dtype, formula)                                                            \
  do {                                                                                                \
    const type column[] = {0, 7}, row[] = {2, 7};                                                     \
    double expected[4];                                                                               \
    for (int i = 0; i < 4; ++i) {                                                                     \
      const type a = column[i / 2], b = row[i % 2];                                                   \
      expected[i] = (double)(formula);                                                                \
    }                                                                                                 \
    suanzi_tensor left = GET(create, column, dtype, INTS(2, 1), nullptr, CPU);                        \
    EXPECT(GET(name, left, GET(create, row, dtype, INTS(2), nullptr, CPU)), INTS(2, 2), expected, 4); \
  } while (0)
#define REAL(name, formula) BINARY(name, double, SUANZI_FLOAT64, formula)
#define INTEGER(name, formula) BINARY(name, int64_t, SUANZI_INT64, formula)

static void of_one_tensor(void) {
  UNARY(negative, -x);
  UNARY(square, pow(x, 2));
  UNARY(abs, fabs(x));
  UNARY(sign, copysign(1, x));
  UNARY(is_positive, x > 0);
  UNARY(floor, floor(x));
  UNARY(ceil, ceil(x));
  UNARY(round, rint(x));
  UNARY(sqrt, sqrt(x));
  UNARY(exp, exp(x));
  UNARY(expm1, expm1(x));
  UNARY(log, log(x));
  UNARY(log1p, log1p(x));
  UNARY(sin, sin(x));
  UNARY(cos, cos(x));
  UNARY(tan, tan(x));
  UNARY(sinh, sinh(x));
  UNARY(cosh, cosh(x));
  UNARY(tanh, tanh(x));
  UNARY(atan, atan(x));
  UNARY(erf, erf(x));
  UNARY(gamma, tgamma(x));
  UNARY(lgamma, lgamma(x));
  UNARY(sigmoid, 1 / (1 + exp(-x)));
  UNARY(relu, fmax(x, 0));
  UNARY(softplus, log1p(exp(x)));
  UNARY(silu, x / (1 + exp(-x)));
  UNARY(gelu, erfc(-x / sqrt(2)) * x / 2);
  UNARY(selu, 1.0507009873554805 * (x > 0 ? x : 1.6732632423543772 * expm1(x)));
  UNARY(angle, atan2(0, x));
  suanzi_tensor special = VECTOR(0, NAN, INFINITY);
  EXPECT(GET(isnan, special), INTS(3), VALUES(0, 1, 0));
  EXPECT(GET(isfinite, special), INTS(3), VALUES(1, 0, 0));
  EXPECT(GET(logical_not, special), INTS(3), VALUES(1, 0, 0));
  EXPECT(GET(bitwise_invert, GET(astype, VECTOR(5), SUANZI_INT64)), INTS(1), VALUES(-6));
  CHECK(dtype_of(GET(is_positive, special)) == SUANZI_BOOL);
}

static void of_two_tensors(void) {
  REAL(add, a + b);
  REAL(subtract, a - b);
  REAL(multiply, b * a);
  REAL(divide, a / b);
  REAL(floor_divide, floor(a / b));
  REAL(remainder, fmod(a, b));
  REAL(pow, pow(a, b));
  REAL(atan2, atan2(a, b));
  REAL(maximum, fmax(a, b));
  REAL(minimum, fmin(a, b));
  REAL(equal, a == b);
  REAL(not_equal, a != b);
  REAL(less, a < b);
  REAL(less_equal, a <= b);
  REAL(greater, a > b);
  REAL(greater_equal, a >= b);
  INTEGER(logical_and, a != 0 && b != 0);
  INTEGER(logical_or, a != 0 || b != 0);
  INTEGER(logical_xor, !a != !b);
  INTEGER(bitwise_and, (a & b));
  INTEGER(bitwise_or, a | b);
  INTEGER(bitwise_xor, a ^ b);
  INTEGER(bitwise_left_shift, a << b);
  INTEGER(bitwise_right_shift, a >> b);
}

static void with_parameters(void) {
  suanzi_tensor x = VECTOR(-2, 3), two = tensor(NONE, VALUES(2));
  EXPECT(GET(where, GET(is_positive, x), x, two), INTS(2), VALUES(2, 3));
  EXPECT(GET(clip, x, nullptr, two), INTS(2), VALUES(-2, 2));
  EXPECT(GET(clip, x, VECTOR(0), two), INTS(2), VALUES(0, 2));
  EXPECT(GET(scale, x, two, VECTOR(1, 10)), INTS(2), VALUES(-3, 16));
  EXPECT(GET(elu, x, 2, 3, 0.5), INTS(2), VALUES(6 * expm1(-1), 9));
  EXPECT(GET(celu, x, 0.5), INTS(2), VALUES(0.5 * expm1(-4), 3));
  EXPECT(GET(power, x, 1.5, 2, 8), INTS(2), VALUES(8, pow(14, 1.5)));
}

static void complex_numbers(void) {
  suanzi_tensor z = GET(complex, VECTOR(3, 0), VECTOR(4, -2));
  EXPECT(z, INTS(2), VALUES(3, 4, 0, -2));
  EXPECT(GET(real, z), INTS(2), VALUES(3, 0));
  EXPECT(GET(imag, z), INTS(2), VALUES(4, -2));
  EXPECT(GET(conj, z), INTS(2), VALUES(3, -4, 0, 2));
  EXPECT(GET(abs, z), INTS(2), VALUES(5, 2));
  EXPECT(GET(angle, z), INTS(2), VALUES(atan2(4, 3), atan2(-2, 0)));
  EXPECT(GET(polar, VECTOR(2), VECTOR(1)), INTS(1), VALUES(2 * cos(1), 2 * sin(1)));
  EXPECT(GET(multiply, z, z), INTS(2), VALUES(-7, 24, -4, 0));
  EXPECT(GET(as_real, z), INTS(2, 2), VALUES(3, 4, 0, -2));
  EXPECT(GET(as_complex, VECTOR(1, 2)), NONE, VALUES(1, 2));
  EXPECT(GET(slice, z, ARRAY(1), ARRAY(1), nullptr, 1), INTS(1), VALUES(0, -2));
  EXPECT(GET(einsum, "i,i", TENSORS(z, z)), NONE, VALUES(-11, 24));
}

void test_elementwise(void) {
  of_one_tensor();
  of_two_tensors();
  with_parameters();
  complex_numbers();
}
