#pragma once

#include <span>
#include <vector>

#include "ir/graph.hpp"
#include "math/opcode.hpp"
#include "suanzi/tensor.hpp"

// A sheet is what is left of a value when an index is fixed on each of its short axes. It is a traced tensor that has
// only the axes along which it varies, so broadcasts and permutations cost nothing, and work is never repeated along
// an axis that it does not depend on.
namespace suanzi {

struct Sheet {
  Tensor tensor;
  // For each axis of the tensor, which of the value's it is.
  Dims axes;
};

// Arithmetic on the sheets of values, recorded in the active trace, with constants folded and identities applied.
// In each function `shape` gives the lengths of the value's axes.
class SheetAlgebra {
 public:
  // Axes of these lengths are put last, where a kernel has them in its SIMD lanes.
  explicit SheetAlgebra(std::vector<int64_t> point_counts) : point_counts_(std::move(point_counts)) {}

  // The sheet as a tensor that has the value's `axes`, with length 1 along those that it lacks.
  static Tensor arranged(const Sheet& sheet, const Dims& axes);

  Sheet elementwise(Opcode opcode, std::vector<Sheet> operands, const Dims& shape) const;
  static Sheet cast(const Sheet& x, DType dtype);
  Sheet reduce(Opcode combine, const Sheet& x, const Dims& axes, const Dims& shape) const;
  Sheet contract(Opcode product, Sheet a, Sheet b, const Dims& axes, const Dims& shape) const;

 private:
  bool is_points(int64_t length) const;
  Dims in_order(Dims axes, const Dims& shape) const;
  Sheet simplified(Opcode opcode, const std::vector<Sheet>& operands, const Dims& shape) const;

  std::vector<int64_t> point_counts_;
};

}  // namespace suanzi
