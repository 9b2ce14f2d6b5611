// Products that one thread does within its caches, as in a block of points. They go straight to the SIMD steps.
#include <algorithm>

#include "core/layout.hpp"
#include "cpu/matmul/problem.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu::matmul {
namespace {

class Direct final : public Executable {
 public:
  // The rows of c are dense.
  explicit Direct(const Problem& problem) : steps_(*problem.steps), shape_(problem.shape) {
    for (int i = 0; const Access* access : {&problem.a, &problem.b, &problem.c}) {
      buffers_[i] = access->buffer;
      offsets_[i++] = access->offset * steps_.element_bytes;
    }
    const auto& [a, b, c, m, n, k, accumulate] = shape_;
    const int64_t lanes = steps_.lanes, size = steps_.element_bytes, ragged = n % lanes;
    // Dot products need no packing, and take the few columns that would leave a vector nearly empty.
    const bool has_dots = a.column == size && b.row == size;
    columns_ = !has_dots ? n : std::min(m, n) <= 2 ? 0 : ragged * 4 <= lanes ? n - ragged : n;
    const int64_t vectors = std::max<int64_t>(ceil_divide(columns_, lanes), 1);
    panel_vectors_ = static_cast<int>(ceil_divide(vectors, ceil_divide(vectors, steps_.most_panel_vectors)));
    packs_ = b.column != size || columns_ % lanes != 0;
  }

  size_t scratch_bytes() const override { return packs_ ? shape_.k * panel_bytes() : 0; }

  void run(const Frame& frame) const override {
    Product whole = shape_;
    for (int i = 0; Matrix* matrix : {&whole.a, &whole.b, &whole.c}) {
      matrix->data = static_cast<std::byte*>(frame.buffers[buffers_[i]]) + offsets_[i];
      ++i;
    }
    const auto columns = [&](int64_t first, int64_t most) {
      Product part = whole.columns(first, most);
      part.accumulate = whole.accumulate;
      return part;
    };
    const int64_t width = int64_t{panel_vectors_} * steps_.lanes;
    for (int64_t j = 0; j < columns_; j += width) {
      Product panel = columns(j, std::min(width, columns_ - j));
      if (packs_) {
        const Matrix packed{static_cast<std::byte*>(frame.scratch), panel_bytes(), steps_.element_bytes};
        steps_.copy(packed, panel.b, panel.k, panel.n, true);
        panel.b = packed;
      }
      steps_.by_columns(panel, {panel_vectors_, 0});
    }
    if (columns_ < whole.n) steps_.by_dots(columns(columns_, whole.n));
  }

 private:
  int64_t panel_bytes() const { return int64_t{panel_vectors_} * steps_.lanes * steps_.element_bytes; }

  const MatmulSteps& steps_;
  Product shape_;
  int64_t offsets_[3];
  int64_t columns_;  // those in the lanes; the rest are dot products
  int buffers_[3];
  int panel_vectors_;
  bool packs_;
};

}  // namespace

std::unique_ptr<Executable> direct_product(const MatmulKernel& kernel) {
  constexpr int64_t kMostDepth = 512;
  Problem problem(kernel);
  if (problem.shape.c.column != problem.steps->element_bytes) problem = problem.transposed();
  const auto& [a, b, c, m, n, k, accumulate] = problem.shape;
  const bool has_dense_rows = c.column == problem.steps->element_bytes && b.column == c.column;
  const bool suits = is_single_threaded() && problem.batch.empty() && has_dense_rows && k <= kMostDepth &&
                     n % problem.steps->lanes == 0;
  problem.shape.accumulate = kernel.accumulates;
  return kernel.accumulates || suits ? std::make_unique<Direct>(problem) : nullptr;
}

}  // namespace suanzi::cpu::matmul
