// Multiplies one matrix of the batch at a time, as its Blocking says.
#include <algorithm>

#include "cpu/matmul/blocking.hpp"
#include "cpu/matmul/tasks.hpp"
#include "cpu/simd/steps.hpp"

namespace suanzi::cpu::matmul {
namespace {

class Blocked final : public Method {
 public:
  Blocked(const Problem& problem, Lanes lanes)
      : problem_(problem),
        steps_(*problem.steps),
        add_(elementwise_step(Opcode::add, problem.c.dtype)),
        cut_(problem, lanes),
        blocks_per_matrix_(cut_.splits * cut_.down * cut_.across),
        tasks_(problem.batch_size() * blocks_per_matrix_, cut_.cycles, cut_.memory_bytes) {}

  double cycles() const override { return cut_.cycles; }
  size_t scratch_bytes() const override {
    return tasks_.scratch_bytes() + (cut_.splits > 1 ? cut_.splits * problem_.batch_size() * c_bytes() : 0);
  }

  void run(const Frame& frame) const override {
    const Product first = problem_.first_product(frame);
    auto* const scratch = static_cast<std::byte*>(frame.scratch);
    std::byte* const partial_sums = scratch + tasks_.scratch_bytes();
    tasks_.run(scratch, [&](int64_t item, int64_t end, std::byte* memory) {
      for (; item < end; ++item) {
        multiply_block(blocks_per_matrix_ == 1 ? problem_.product_at(first, item) : block_at(first, item, partial_sums),
                       memory);
      }
    });
    if (cut_.splits > 1) add_partial_sums(first, partial_sums);
  }

 private:
  int64_t c_bytes() const { return problem_.shape.m * problem_.shape.n * cut_.size; }
  Matrix dense_rows(std::byte* memory, int64_t length) const { return {memory, length * cut_.size, cut_.size}; }

  Product block_at(const Product& first, int64_t item, std::byte* partial_sums) const {
    const int64_t j = item % cut_.across * cut_.width, i = item / cut_.across % cut_.down * cut_.height;
    const int64_t part = item / (cut_.across * cut_.down), p = part % cut_.splits * cut_.split_depth;
    Product whole = problem_.product_at(first, part / cut_.splits);
    if (cut_.splits > 1) whole.c = dense_rows(partial_sums + part * c_bytes(), whole.n);
    return whole.rows(i, cut_.height).columns(j, cut_.width).stretch(p, cut_.split_depth);
  }

  void multiply_block(const Product& block, std::byte* memory) const {
    const Matrix c = cut_.buffers_c ? dense_rows(memory + cut_.c_offset, cut_.width) : block.c;
    // Rows of b cannot be read past their end, so a last panel that ends within a vector is always packed.
    const bool ragged = !cut_.dots && (block.n & (cut_.lanes - 1)) != 0;
    const int64_t in_place = cut_.packs_b ? 0 : ragged ? block.n - block.n % cut_.panel_columns() : block.n;
    const int64_t packed = block.n - in_place;
    const int64_t rows = cut_.packs_a || (in_place > 0 && packed > 0) ? Blocking::kPackedRowsOfA : block.m;
    for (int64_t p = 0; p < block.k; p += cut_.depth) {
      const int64_t k = std::min(block.k - p, cut_.depth);
      const Matrix b = packed > 0 ? pack_b(block.b.from(p, in_place), k, packed, memory) : Matrix{};
      for (int64_t i = 0; i < block.m; i += rows) {
        const int64_t m = std::min(block.m - i, rows);
        const Matrix a = cut_.packs_a ? pack_a(block.a.from(i, p), m, k, memory + cut_.a_offset) : block.a.from(i, p);
        if (in_place > 0) multiply({a, block.b.from(p, 0), c.from(i, 0), m, in_place, k, p > 0}, 1);
        if (packed > 0) multiply({a, b, c.from(i, in_place), m, packed, k, p > 0}, k);
      }
    }
    if (cut_.buffers_c) steps_.copy(block.c, c, block.m, block.n, false);
  }

  // Panels of b start `panel_rows` of their own rows apart.
  void multiply(const Product& product, int64_t panel_rows) const {
    if (cut_.dots) return steps_.by_dots(product);
    steps_.by_columns(product, {cut_.panel_vectors, panel_rows * cut_.panel_columns() * cut_.size});
  }

  Matrix pack_rows(const Matrix& matrix, int64_t rows, int64_t columns, std::byte* memory) const {
    const Matrix dense = {memory, cut_.packed_bytes(columns), cut_.size};
    steps_.copy(dense, matrix, rows, columns, true);
    return dense;
  }

  Matrix pack_a(const Matrix& a, int64_t m, int64_t k, std::byte* memory) const {
    return cut_.keeps_columns_of_a ? pack_rows(a.transposed(), k, m, memory).transposed() : pack_rows(a, m, k, memory);
  }

  // As dense columns for dot products, or else as one dense panel after another. Returns the first.
  Matrix pack_b(const Matrix& b, int64_t k, int64_t n, std::byte* memory) const {
    if (cut_.dots) return pack_rows(b.transposed(), n, k, memory).transposed();
    const int64_t width = cut_.panel_columns();
    const Matrix panels = dense_rows(memory, width);
    const int64_t rows = b.column == cut_.size && n > width ? Blocking::kStreams : k;
    for (int64_t p = 0; p < k; p += rows) {
      for (int64_t next = p + rows; next < std::min(k, p + 2 * rows); ++next)
        prefetch_run(b.from(next, 0).data, n * cut_.size);
      for (int64_t j = 0, first_row = p; j < n; j += width, first_row += k) {
        steps_.copy(panels.from(first_row, 0), b.from(p, j), std::min(k - p, rows), std::min(n - j, width), true);
      }
    }
    return panels;
  }

  // Pairwise.
  void add_partial_sums(const Product& first, std::byte* sums) const {
    for (int64_t matrix = 0; matrix < problem_.batch_size(); ++matrix, sums += cut_.splits * c_bytes()) {
      for (int64_t left = cut_.splits; left > 1; left -= left / 2) {
        const void* const halves[] = {sums, sums + (left - left / 2) * c_bytes()};
        add_(sums, halves, 0, left / 2 * first.m * first.n);
      }
      steps_.copy(problem_.product_at(first, matrix).c, dense_rows(sums, first.n), first.m, first.n, false);
    }
  }

  const Problem problem_;
  const MatmulSteps& steps_;
  const Step add_;
  const Blocking cut_;
  const int64_t blocks_per_matrix_;
  const Tasks tasks_;
};

}  // namespace

std::unique_ptr<Method> blocked_method(const Problem& problem, Lanes lanes) {
  return std::make_unique<Blocked>(problem, lanes);
}

}  // namespace suanzi::cpu::matmul
