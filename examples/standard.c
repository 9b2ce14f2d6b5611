// The standard's C interface: tanh(a @ x) of a column-major matrix, then a refused call. Build it against an install:
//
//   cc -std=c11 standard.c $(pkg-config --cflags --libs suanzi)

#include <stdio.h>
#include <stdlib.h>

#include "suanzi/suanzi.h"

static void check(suanzi_status status) {
  if (status == SUANZI_STATUS_SUCCESS) return;
  fprintf(stderr, "%s\n", suanzi_error_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  const suanzi_device cpu = {SUANZI_CPU, 0};
  const double columns[] = {1, 0, 2, 1, 0, -1}, vector[] = {0.5, 0.25, 1};
  const int64_t shape[] = {2, 3}, rows_fastest[] = {0, 1};
  suanzi_tensor a, x, product, y;
  double values[2];

  check(suanzi_create(columns, SUANZI_FLOAT64, shape, 2, rows_fastest, cpu, &a));
  check(suanzi_create(vector, SUANZI_FLOAT64, shape + 1, 1, NULL, cpu, &x));
  check(suanzi_matmul(a, x, &product));
  check(suanzi_tanh(product, &y));
  check(suanzi_read(y, NULL, sizeof values, values));
  printf("tanh(a @ x) = %g %g\n", values[0], values[1]);

  suanzi_tensor sum = NULL;
  const suanzi_status status = suanzi_add(x, y, &sum);
  printf("%s: %s\n", suanzi_status_name(status), suanzi_error_message());

  check(suanzi_destroy(y));
  check(suanzi_destroy(product));
  check(suanzi_destroy(x));
  check(suanzi_destroy(a));
}
