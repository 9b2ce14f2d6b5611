// Eigenproblems, integrals and fractional calculus.

#include "check.h"

static void matrices(void) {
  suanzi_tensor a = tensor(INTS(2, 2), VALUES(0, -4, 1, 0)), values = nullptr, vectors = nullptr;
  EXPECT(GET(eigvals, a), INTS(2), VALUES(0, -2, 0, 2));
  CHECK_OK(suanzi_eig(tensor(INTS(2, 2), VALUES(2, 0, 0, 1)), &values, &vectors));
  EXPECT(KEEP(values), INTS(2), VALUES(1, 0, 2, 0));
  EXPECT(KEEP(vectors), INTS(2, 2), VALUES(0, 0, 1, 0, 1, 0, 0, 0));
  EXPECT(GET(solve, a, VECTOR(8, 3)), INTS(2), VALUES(3, -2));
  EXPECT(GET(inv, a), INTS(2, 2), VALUES(0, 1, -0.25, 0));
  REFUSED(DIMENSIONS_MISMATCH, "equal length", eigvals, tensor(INTS(1, 2), VALUES(1, 2)));
  REFUSED(INVALID_ARGUMENT, "singular", inv, tensor(INTS(1, 1), VALUES(0)));
}

static suanzi_status squared(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  (void)context, (void)aux;
  return suanzi_square(x, y);
}

// Computes on the host, as a program with an integrand of its own would.
static suanzi_status inverse(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux) {
  (void)context, (void)aux;
  static double values[1 << 15];
  int64_t count = 0;
  CHECK_OK(suanzi_get_size(x, &count));
  const suanzi_status status = suanzi_read(x, nullptr, sizeof values, values);
  if (status != SUANZI_STATUS_SUCCESS) return status;
  for (int64_t i = 0; i < count; ++i) values[i] = 1 / values[i];
  return suanzi_create(values, SUANZI_FLOAT64, &count, 1, nullptr, CPU, y);
}

static double number_in(suanzi_tensor x) {
  double value = 0;
  CHECK_OK(suanzi_read(KEEP(x), nullptr, sizeof value, &value));
  return value;
}

static void integrals(void) {
  suanzi_tensor value = nullptr, error = nullptr, bounds = tensor(INTS(1, 2), VALUES(0, 3));
  CHECK_OK(suanzi_gauss(squared, nullptr, bounds, 2, 1e-8, 0, &value, nullptr));
  EXPECT(KEEP(value), INTS(1), VALUES(9));
  CHECK_OK(suanzi_gauss(inverse, nullptr, tensor(INTS(1, 2), VALUES(1, 2)), 0, 1e-12, 0, &value, &error));
  EXPECT(KEEP(value), NONE, VALUES(0.6931471805599453));
  CHECK(number_in(error) < 1e-12);
  CHECK(suanzi_gauss(inverse, nullptr, bounds, 0, 1e-8, 0, &value, nullptr) == SUANZI_STATUS_INTERNAL_ERROR);
  CHECK(strstr(suanzi_error_message(), "diverge"));

  for (int method = SUANZI_SAMPLING_PLAIN; method <= SUANZI_SAMPLING_SOBOL; ++method) {
    CHECK_OK(suanzi_monte_carlo(inverse, nullptr, tensor(INTS(1, 2), VALUES(1, 2)), 300000, &(suanzi_seed){1, 0},
                                method, &value, &error));
    const double miss = number_in(value) - 0.6931471805599453, spread = number_in(error);
    CHECK(miss * miss < 16 * spread * spread && spread < 1e-3);
  }

  EXPECT(GET(trapezoid, VECTOR(1, 3, 5), nullptr, 0.5, 0), NONE, VALUES(3));
  EXPECT(GET(cumulative_trapezoid, VECTOR(1, 3, 5), VECTOR(0, 1, 3), 0, 0, true), INTS(3), VALUES(0, 2, 10));
}

static void fractional(void) {
  const double gamma_of_two_and_a_half = 1.329340388179137;
  EXPECT(GET(fractional_derivative, squared, nullptr, VECTOR(0, 4), 0.5, 0, SUANZI_FRACTIONAL_CAPUTO, 0), INTS(2),
         VALUES(0, 16 / gamma_of_two_and_a_half));
  EXPECT(GET(fractional_integral, squared, nullptr, VECTOR(3), 1, 0, 0), INTS(1), VALUES(9));
  EXPECT(GET(fractional_derivative_sampled, VECTOR(1, 1, 1), 0.5, 1, 0, SUANZI_FRACTIONAL_GRUNWALD_LETNIKOV), INTS(3),
         VALUES(1, 0.5, 0.375));
  EXPECT(GET(fractional_integral_sampled, VECTOR(0, 1), 0.5, 1, 0), INTS(2), VALUES(0, 1 / gamma_of_two_and_a_half));
  REFUSED(INVALID_ARGUMENT, "alpha", fractional_integral_sampled, VECTOR(0, 1), 2, 1, 0);
}

void test_science(void) {
  matrices();
  integrals();
  fractional();
}
