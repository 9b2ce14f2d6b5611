#pragma once

#include <cstddef>
#include <cstdint>

#include "suanzi/dtype.hpp"

// Linear algebra on as many small matrices at once as a vector has lanes. Each number is a vector, with a lane for each
// matrix. A matrix is stored by rows, with all its real parts and then, if it is complex, all its imaginary parts.
// What happens in one lane does not depend on the others.
namespace suanzi::cpu {

struct LaneSteps {
  static constexpr int kMostOrder = 48;
  static constexpr int64_t eig_work_vectors(int n) { return 4 * n * n + 3 * n; }

  int lanes;

  // Overwrites a [n, n]. The complex `result` is laid out as the routine's is, except that column j still has to move
  // to the position in places[j]. Returns a bit for each lane that it leaves to LAPACK: one that is not finite, has an
  // eigenvalue that an exchange of rows lays bare, spans too wide a range, does not converge, or has a large residual.
  uint64_t (*eig)(int n, bool vectors, void* a, void* result, void* places, void* work);
  // Turns [a, b], of `width` columns, into [LU, x]. Returns a bit for each lane whose a is singular or not finite.
  uint64_t (*solve)(int n, int width, void* system);
  // Of `count` real numbers, side by side.
  bool (*all_finite)(const void* numbers, int64_t count);
};

// For float32, float64 and their complex dtypes, on the best target that this processor runs.
const LaneSteps& lane_steps(DType dtype);

}  // namespace suanzi::cpu
