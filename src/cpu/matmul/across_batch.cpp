#include <algorithm>
#include <cstdlib>

#include "core/layout.hpp"
#include "cpu/matmul/problem.hpp"
#include "cpu/matmul/tasks.hpp"

// Multiplies as many matrices at once as a vector has lanes. It suits tiny matrices, and batches that are dense in
// memory, such as the modes of a spectral convolution.
namespace suanzi::cpu::matmul {
namespace {

constexpr int64_t kMostSide = 64;
constexpr int64_t kMostDepth = 32;

// A block of one operand, for a vector's worth of the batch. Its rows are the axis with the longer stride.
struct Operand {
  Operand(const Matrix& matrix, int64_t rows, int64_t columns, int64_t lane)
      : turned(columns == 1 || (rows > 1 && std::abs(matrix.row) < std::abs(matrix.column))),
        matrix(turned ? matrix.transposed() : matrix),
        rows(turned ? columns : rows),
        columns(turned ? rows : columns),
        lane(lane) {
    merged = this->matrix.row == this->matrix.column * this->columns;
  }

  // Runs of elements that one stride walks. Each is a matrix with a column for each lane.
  int64_t run_count() const { return merged ? 1 : rows; }
  int64_t run_length() const { return merged ? rows * columns : columns; }
  Matrix run(int64_t index) const { return {matrix.from(index, 0).data, matrix.column, lane}; }

  // The block as whole vectors in `memory`.
  Matrix packed(std::byte* memory, int64_t vector_bytes) const {
    const Matrix dense = {memory, columns * vector_bytes, vector_bytes};
    return turned ? dense.transposed() : dense;
  }

  bool turned;
  Matrix matrix;
  int64_t rows, columns, lane;
  bool merged;
};

class AcrossBatch final : public Method {
 public:
  AcrossBatch(const Problem& problem, size_t axis)
      : problem_(problem),
        steps_(*problem.steps),
        lane_(problem.batch[axis]),
        vector_bytes_(steps_.lanes * steps_.element_bytes),
        groups_(ceil_divide(lane_.length, steps_.lanes)) {
    problem_.batch.erase(problem_.batch.begin() + axis);
    const auto& [a, b, c, m, n, k, accumulate] = problem_.shape;
    height_ = std::min(m, kMostSide);
    width_ = std::min(n, kMostSide);
    depth_ = std::min(k, kMostDepth);
    down_ = ceil_divide(m, height_);
    across_ = ceil_divide(n, width_);

    const double stretch = copy_cycles({a, height_, depth_, lane_.a}) + copy_cycles({b, depth_, width_, lane_.b});
    const double block = kSetUpCycles + stretch * k / depth_ + copy_cycles({c, height_, width_, lane_.c});
    const double groups = problem_.batch_size() * groups_;
    cycles_ = groups * (block * m / height_ * n / width_ + problem_.multiply_cycles(1.2 * m * n * k));
    tasks_ = Tasks(problem_.batch_size() * groups_ * down_ * across_, cycles_,
                   (height_ * width_ + (height_ + width_) * depth_) * vector_bytes_);
  }

  double cycles() const override { return cycles_; }
  size_t scratch_bytes() const override { return tasks_.scratch_bytes(); }

  void run(const Frame& frame) const override {
    const Product first = problem_.first_product(frame);
    tasks_.run(static_cast<std::byte*>(frame.scratch), [&](int64_t item, int64_t end, std::byte* memory) {
      while (item < end) {
        const int64_t group = item % groups_, block = item / groups_, count = std::min(end - item, groups_ - group);
        const int64_t j = block % across_ * width_, i = block / across_ % down_ * height_;
        const Product part = problem_.product_at(first, block / (across_ * down_)).rows(i, height_).columns(j, width_);
        for (int64_t next = group; next < group + count; ++next) multiply_group(part, next * steps_.lanes, memory);
        item += count;
      }
    });
  }

 private:
  double copy_cycles(const Operand& operand) const {
    return operand.run_count() * problem_.copy_cycles(operand.run(0), operand.run_length(), steps_.lanes);
  }

  Matrix packed_run(const Operand& operand, int64_t index, std::byte* memory) const {
    return {memory + index * operand.run_length() * vector_bytes_, vector_bytes_, steps_.element_bytes};
  }

  Matrix pack(const Operand& operand, int64_t lanes, std::byte* memory) const {
    for (int64_t i = 0; i < operand.run_count(); ++i) {
      steps_.copy(packed_run(operand, i, memory), operand.run(i), operand.run_length(), lanes, true);
    }
    return operand.packed(memory, vector_bytes_);
  }

  void multiply_group(Product block, int64_t first_lane, std::byte* memory) const {
    const int64_t lanes = std::min<int64_t>(lane_.length - first_lane, steps_.lanes);
    block.a.data += first_lane * lane_.a;
    block.b.data += first_lane * lane_.b;
    block.c.data += first_lane * lane_.c;
    std::byte* const a_memory = memory + height_ * width_ * vector_bytes_;
    std::byte* const b_memory = a_memory + height_ * depth_ * vector_bytes_;
    const Operand c(block.c, block.m, block.n, lane_.c);
    for (int64_t p = 0; p < block.k; p += depth_) {
      const int64_t k = std::min(block.k - p, depth_);
      steps_.by_batch({pack({block.a.from(0, p), block.m, k, lane_.a}, lanes, a_memory),
                       pack({block.b.from(p, 0), k, block.n, lane_.b}, lanes, b_memory),
                       c.packed(memory, vector_bytes_), block.m, block.n, k, p > 0});
    }
    for (int64_t i = 0; i < c.run_count(); ++i) {
      steps_.copy(c.run(i), packed_run(c, i, memory), c.run_length(), lanes, false);
    }
  }

  // Without the axis in the lanes.
  Problem problem_;
  const MatmulSteps& steps_;
  const Axis lane_;
  const int64_t vector_bytes_;
  const int64_t groups_;
  int64_t height_, width_, depth_, down_, across_;
  double cycles_;
  Tasks tasks_;
};

}  // namespace

std::unique_ptr<Method> across_batch_method(const Problem& problem, size_t axis) {
  return std::make_unique<AcrossBatch>(problem, axis);
}

}  // namespace suanzi::cpu::matmul
