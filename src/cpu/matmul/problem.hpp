#pragma once

#include <memory>
#include <vector>

#include "cpu/simd/matmul_steps.hpp"
#include "plan/backend.hpp"

namespace suanzi::cpu::matmul {

// A length, and the bytes that a step along it moves in each matrix.
struct Axis {
  int64_t length;
  int64_t a, b, c;
};

// A MatmulKernel whose batch axes are folded into m or n where strides allow.
struct Problem {
  explicit Problem(const MatmulKernel& kernel);

  // The same results, as c^T = b^T a^T.
  Problem transposed() const;
  int64_t batch_size() const;

  // The product at the start of the batch, and the one `index` places after `first` in row-major order.
  Product first_product(const Frame& frame) const;
  Product product_at(Product first, int64_t index) const {
    for (size_t i = batch.size(); i-- != 0;) {
      const int64_t position = i == 0 ? index : index % batch[i].length;
      if (i != 0) index /= batch[i].length;
      first.a.data += position * batch[i].a;
      first.b.data += position * batch[i].b;
      first.c.data += position * batch[i].c;
    }
    return first;
  }

  // Rough processor cycles, by which ways to multiply are compared.
  double multiply_cycles(double vector_products) const;
  // For copying `matrix` to or from dense rows.
  double copy_cycles(const Matrix& matrix, int64_t rows, int64_t columns) const;

  const MatmulSteps* steps;
  Access a, b, c;
  // Holds no addresses.
  Product shape;
  std::vector<Axis> batch;
};

// What it costs to start on a block.
inline constexpr double kSetUpCycles = 60;

// One way to multiply.
class Method : public Executable {
 public:
  // Depends on the problem alone, so that the number of threads never changes which method is chosen.
  virtual double cycles() const = 0;
};

// Null unless the kernel accumulates, or is part of one thread's work and needs no blocking.
std::unique_ptr<Executable> direct_product(const MatmulKernel& kernel);
// One matrix at a time, in blocks that fit the caches, with the columns of c or else k in the lanes.
enum class Lanes : uint8_t { columns, dots };
std::unique_ptr<Method> blocked_method(const Problem& problem, Lanes lanes);
// With batch axis `axis` in the lanes.
std::unique_ptr<Method> across_batch_method(const Problem& problem, size_t axis);

}  // namespace suanzi::cpu::matmul
