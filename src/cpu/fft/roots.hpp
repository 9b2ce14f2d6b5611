#pragma once

#include <cstdint>
#include <numbers>

namespace suanzi::cpu::fft {

struct Root {
  long double cosine;
  long double sine;
};

// exp(2 pi i k / n) for k >= 0, with an error far below a double's rounding, and exact on the axes. The angle is
// reduced in integers. It serves the constants in the butterflies too, so it calls no library function.
constexpr Root unit_root(int64_t k, int64_t n) {
  // The nearest quarter turn, and at most an eighth of a turn from there.
  const int64_t quarter = (8 * (k % n) + n) / (2 * n);
  const long double x = std::numbers::pi_v<long double> / 2 * (4 * (k % n) - quarter * n) / n;
  long double cosine = 1, sine = 1;
#pragma GCC unroll 9
  for (int power = 18; power > 0; power -= 2) {
    cosine = 1 - cosine * (x * x * (1.0L / (power * (power - 1))));
    sine = 1 - sine * (x * x * (1.0L / (power * (power + 1))));
  }
  sine *= x;
  const Root turned = quarter % 2 == 0 ? Root{cosine, sine} : Root{0 - sine, cosine};
  return quarter % 4 < 2 ? turned : Root{0 - turned.cosine, 0 - turned.sine};
}

}  // namespace suanzi::cpu::fft
