#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/layout.hpp"
#include "cpu/matmul/problem.hpp"
#include "cpu/matmul/tasks.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/simd/steps.hpp"

// A task takes a block of c. For each stretch of k it keeps a block of b in the second-level cache, and passes a few
// rows of a at a time over it. Only the cuts along k change how a sum rounds, and they follow from the shape alone.
namespace suanzi::cpu::matmul {
namespace {

// Of the second-level cache, which is larger where vectors are wider.
constexpr int64_t kBlockVectors = 8192;
constexpr int64_t kFirstCacheBytes = 32 * 1024;
// Interrupts are noticed between blocks.
constexpr double kLongestBlockCycles = 1e8;
// A multiple of every tile's height.
constexpr int64_t kPackedRowsOfA = 48;
// Memory prefetchers follow this many rows at once.
constexpr int64_t kStreams = 16;
// Up to this many rows of a, packing b costs more than it saves.
constexpr int64_t kFewRows = 16;

// The length of the fewest equal parts that are at most about `most` long.
int64_t even_part(int64_t length, int64_t most, int64_t multiple) {
  return std::min(round_up(ceil_divide(length, ceil_divide(length, most)), multiple), length);
}

// GCC drops calls to a function that only prefetches, unless it is inlined.
[[gnu::always_inline]] inline void prefetch(const Matrix& matrix, int64_t rows, int64_t row_bytes) {
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t at = 0; at < row_bytes; at += kLineBytes) __builtin_prefetch(matrix.from(i, 0).data + at, 0, 2);
  }
}

class Blocked final : public Method {
 public:
  Blocked(const Problem& problem, Lanes lanes)
      : problem_(problem),
        steps_(*problem.steps),
        size_(steps_.element_bytes),
        dots_(lanes == Lanes::dots),
        matrices_(problem.batch_size()) {
    const Product& shape = problem_.shape;
    panel_vectors_ = even_part(ceil_divide(shape.n, steps_.lanes), steps_.most_panel_vectors, 1);
    pack_b_ = (dots_ ? shape.b.row : shape.b.column) != size_;
    // Columns of a that lie far apart would fall in the same cache sets, and be fetched again for each panel.
    pack_a_ = shape.a.column != size_ &&
              (dots_ || (std::abs(shape.a.column) * shape.k > kFirstCacheBytes && std::abs(shape.a.column) > 256));
    buffer_c_ = !dots_ && shape.c.column != size_;
    cycles_ = matrices_ * matrix_cycles();
    streams_b_ = !dots_ && !pack_b_ && shape.m <= kFewRows && shape.n > panel_columns() &&
                 std::abs(shape.b.row) * shape.k > 8 * kFirstCacheBytes;
    cut_k();
    // While b streams, c is updated so often that threads must not share its cache lines. Partial sums are dense.
    buffer_c_ = streams_b_ || (buffer_c_ && splits_ == 1);
    cut_c();
    if (!dots_ && shape.m > kFewRows && std::abs(shape.b.row) * depth_ > kFirstCacheBytes) pack_b_ = true;
    lay_out_memory();
  }

  double cycles() const override { return cycles_; }
  size_t scratch_bytes() const override {
    return tasks_.scratch_bytes() + (splits_ > 1 ? splits_ * matrices_ * c_bytes() : 0);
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
    if (splits_ > 1) add_partial_sums(first, partial_sums);
  }

 private:
  int64_t panel_columns() const { return panel_vectors_ * steps_.lanes; }
  int64_t c_bytes() const { return problem_.shape.m * problem_.shape.n * size_; }
  int64_t packed_bytes(int64_t elements) const { return round_up(elements, steps_.lanes) * size_; }
  // Dense columns stay columns, which saves transposing them, unless dot products need rows.
  bool packs_columns_of_a() const { return !dots_ && problem_.shape.a.row == size_; }

  double matrix_cycles() const {
    const auto& [a, b, c, m, n, k, accumulate] = problem_.shape;
    const double rows = m, vectors = ceil_divide(n, steps_.lanes);
    double cycles = 60;
    if (dots_) {
      const double loads_per_product = 1.0 / std::min<int64_t>(m, 4) + 1.0 / std::min<int64_t>(n, 4);
      cycles += problem_.multiply_cycles(rows * n * (ceil_divide(k, steps_.lanes) * (1 + loads_per_product) + 14));
    } else {
      // With fewer than eight sums in progress, each waits for its last addition.
      const double step = std::max(problem_.multiply_cycles(rows * (vectors + 0.25)), vectors * 4 / panel_vectors_);
      cycles += step * k + 2 * rows * vectors;
    }
    if (pack_a_)
      cycles += packs_columns_of_a() ? problem_.copy_cycles(a.transposed(), k, m) : problem_.copy_cycles(a, m, k);
    if (pack_b_) cycles += dots_ ? problem_.copy_cycles(b.transposed(), n, k) : problem_.copy_cycles(b, k, n);
    if (buffer_c_) cycles += 2 * problem_.copy_cycles(c, m, n);
    return cycles;
  }

  // Where c is too small to share out, parts of a long k go to separate tasks.
  void cut_k() {
    const auto& [a, b, c, m, n, k, accumulate] = problem_.shape;
    const int64_t results = matrices_ * m * n;
    const double most = std::min({cycles_ / matrices_ / 4000, 64.0 / matrices_, 0x1p18 / results,
                                  k / (streams_b_ ? 128.0 * m : 8.0 * std::max<int64_t>({m, n, 16}))});
    splits_ = std::bit_floor(static_cast<uint64_t>(std::max(most, 1.0)));
    split_depth_ = round_up(ceil_divide(k, splits_), steps_.lanes);
    splits_ = ceil_divide(k, split_depth_);

    const int64_t depth = dots_ ? (pack_a_ || n > 1 ? 4096 : 16384) / size_ : streams_b_ ? kStreams : 384;
    depth_ = even_part(std::min(split_depth_, k), depth, std::min<int64_t>(depth, steps_.lanes));
  }

  // Into blocks that fit the cache, and then into as many more as keep every thread equally busy.
  void cut_c() {
    const int64_t m = problem_.shape.m, n = problem_.shape.n;
    const int64_t block_elements = kBlockVectors * steps_.lanes;
    const int64_t multiple = dots_ ? MatmulSteps::kDotGroup : panel_columns();
    const int64_t widest = even_part(n, std::min(block_elements / depth_, 8192 / size_), multiple);
    int64_t across = ceil_divide(n, widest);
    int64_t down = ceil_divide(m, buffer_c_ ? block_elements / 2 / widest : 2048);
    const int threads = threads_for(cycles_);
    for (;;) {
      const int64_t blocks = matrices_ * splits_ * down * across;
      const bool interruptible = cycles_ / blocks < kLongestBlockCycles || blocks >= 64;
      if (interruptible && (blocks % threads == 0 || blocks >= 8 * threads)) break;
      const bool can_narrow = n / across >= 2 * multiple, can_lower = m / down >= 2 * MatmulSteps::kDotGroup;
      if (!can_narrow && !can_lower) break;
      ++(can_narrow && (!can_lower || n / across >= m / down) ? across : down);
    }
    height_ = round_up(ceil_divide(m, down), MatmulSteps::kDotGroup);
    width_ = round_up(ceil_divide(n, across), multiple);
    down_ = ceil_divide(m, height_);
    across_ = ceil_divide(n, width_);
    blocks_per_matrix_ = splits_ * down_ * across_;
  }

  // A task's memory holds packed b, packed a and buffered c.
  void lay_out_memory() {
    const bool ragged = !dots_ && problem_.shape.n % steps_.lanes != 0;
    const int64_t packed_columns = pack_b_ ? width_ : ragged ? panel_columns() : 0;
    a_offset_ = packed_columns * (dots_ ? packed_bytes(depth_) : depth_ * size_);
    c_offset_ =
        a_offset_ + (pack_a_ ? round_up(std::min(height_, kPackedRowsOfA), steps_.lanes) * packed_bytes(depth_) : 0);
    tasks_ = Tasks(matrices_ * blocks_per_matrix_, cycles_, c_offset_ + (buffer_c_ ? height_ * width_ * size_ : 0));
  }

  Product block_at(const Product& first, int64_t item, std::byte* partial_sums) const {
    const int64_t j = item % across_ * width_, i = item / across_ % down_ * height_;
    const int64_t part = item / (across_ * down_), p = part % splits_ * split_depth_;
    Product whole = problem_.product_at(first, part / splits_);
    if (splits_ > 1) whole.c = {partial_sums + part * c_bytes(), whole.n * size_, size_};
    return {whole.a.from(i, p),
            whole.b.from(p, j),
            whole.c.from(i, j),
            std::min(whole.m - i, height_),
            std::min(whole.n - j, width_),
            std::min(whole.k - p, split_depth_)};
  }

  void multiply_block(const Product& block, std::byte* memory) const {
    const Matrix c = buffer_c_ ? Matrix{memory + c_offset_, width_ * size_, size_} : block.c;
    // Unpacked rows of b cannot be read past their end, so their last panel is packed.
    const bool ragged = !dots_ && (block.n & (steps_.lanes - 1)) != 0;
    const int64_t in_place = pack_b_ ? 0 : ragged ? block.n - block.n % panel_columns() : block.n;
    for (int64_t p = 0, turn = 1; p < block.k; p += depth_, ++turn) {
      if (turn % 16 == 0) allow_interrupt();
      const Product whole = {
          block.a.from(0, p), block.b.from(p, 0), c, block.m, block.n, std::min(block.k - p, depth_), p > 0};
      const Matrix packed =
          in_place < whole.n ? pack_b(whole.b.from(0, in_place), whole.k, whole.n - in_place, memory) : Matrix{};
      const int64_t rows = pack_a_ || (0 < in_place && in_place < whole.n) ? kPackedRowsOfA : whole.m;
      for (int64_t i = 0; i < whole.m; i += rows) {
        Product strip = {whole.a.from(i, 0), whole.b, c.from(i, 0), std::min(whole.m - i, rows),
                         in_place,           whole.k, p > 0};
        if (pack_a_) {
          strip.a = pack_a(strip.a, strip.m, strip.k, memory + a_offset_);
        }
        if (in_place > 0) multiply(strip, panel_columns() * size_);
        if (in_place == whole.n) continue;
        multiply({strip.a, packed, strip.c.from(0, in_place), strip.m, whole.n - in_place, strip.k, p > 0},
                 strip.k * packed.row);
      }
    }
    if (buffer_c_) steps_.copy(block.c, c, block.m, block.n, false);
  }

  void multiply(const Product& product, int64_t panel_stride) const {
    if (dots_) return steps_.by_dots(product);
    steps_.by_columns(product, {panel_vectors_, panel_stride});
  }

  Matrix pack_a(const Matrix& a, int64_t m, int64_t k, std::byte* memory) const {
    if (packs_columns_of_a()) return pack_rows(a.transposed(), k, m, memory).transposed();
    return pack_rows(a, m, k, memory);
  }

  Matrix pack_rows(const Matrix& matrix, int64_t rows, int64_t columns, std::byte* memory) const {
    const Matrix dense = {memory, packed_bytes(columns), size_};
    steps_.copy(dense, matrix, rows, columns, true);
    return dense;
  }

  // As dense columns for dot products, or else as one dense panel after another. Returns the first.
  Matrix pack_b(const Matrix& b, int64_t k, int64_t n, std::byte* memory) const {
    if (dots_) return pack_rows(b.transposed(), n, k, memory).transposed();
    const int64_t width = panel_columns();
    const Matrix panels = {memory, width * size_, size_};
    const int64_t rows = b.column == size_ && n > width ? kStreams : k;
    for (int64_t p = 0; p < k; p += rows) {
      if (rows < k) prefetch(b.from(p + rows, 0), std::min(k - p - rows, rows), n * size_);
      for (int64_t j = 0, first_row = p; j < n; j += width, first_row += k) {
        steps_.copy(panels.from(first_row, 0), b.from(p, j), std::min(k - p, rows), std::min(n - j, width), true);
      }
    }
    return panels;
  }

  void add_partial_sums(const Product& first, std::byte* sums) const {
    for (int64_t matrix = 0; matrix < matrices_; ++matrix, sums += splits_ * c_bytes()) {
      for (int64_t left = splits_; left > 1; left -= left / 2) {
        const void* const halves[] = {sums, sums + (left - left / 2) * c_bytes()};
        add_(sums, halves, 0, left / 2 * first.m * first.n);
      }
      steps_.copy(problem_.product_at(first, matrix).c, {sums, first.n * size_, size_}, first.m, first.n, false);
    }
  }

  const Problem problem_;
  const MatmulSteps& steps_;
  const Step add_ = elementwise_step(Opcode::add, problem_.c.dtype);
  const int64_t size_;
  const bool dots_;
  const int64_t matrices_;
  bool pack_a_, pack_b_, streams_b_, buffer_c_;
  int panel_vectors_;
  double cycles_;
  // k is cut into splits, which tasks sum apart, and each of those into stretches of depth_.
  int64_t splits_, split_depth_, depth_;
  int64_t height_, width_, down_, across_, blocks_per_matrix_;
  int64_t a_offset_, c_offset_;
  Tasks tasks_;
};

}  // namespace

std::unique_ptr<Method> blocked_method(const Problem& problem, Lanes lanes) {
  return std::make_unique<Blocked>(problem, lanes);
}

}  // namespace suanzi::cpu::matmul
