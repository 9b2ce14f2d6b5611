#include "cpu/matmul/blocking.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "cpu/matmul/tasks.hpp"

namespace suanzi::cpu::matmul {
namespace {

constexpr int64_t kFirstCacheBytes = 32 * 1024;
// A block's share of the second-level cache, which is larger where vectors are wider.
constexpr int64_t kBlockVectors = 8192;
// Up to this many rows of a, packing b costs more than it saves.
constexpr int64_t kFewRows = 16;

// The length of the fewest equal parts that are at most about `most` long.
int64_t even_part(int64_t length, int64_t most, int64_t multiple) {
  return std::min(round_up(ceil_divide(length, ceil_divide(length, most)), multiple), length);
}

}  // namespace

Blocking::Blocking(const Problem& problem, Lanes in_lanes)
    : size(problem.steps->element_bytes), lanes(problem.steps->lanes), dots(in_lanes == Lanes::dots) {
  const auto& [a, b, c, m, n, k, accumulate] = problem.shape;
  panel_vectors = even_part(ceil_divide(n, lanes), problem.steps->most_panel_vectors, 1);
  // Columns of a that lie far apart would fall in the same cache sets, and be fetched again for each panel.
  const bool scattered = std::abs(a.column) > std::max(4 * kLineBytes, kFirstCacheBytes / k);
  packs_a = a.column != size && (dots || scattered);
  keeps_columns_of_a = !dots && a.row == size;
  packs_b = (dots ? b.row : b.column) != size;
  streams_b = !dots && !packs_b && m <= kFewRows && n > panel_columns() && std::abs(b.row) > 8 * kFirstCacheBytes / k;
  buffers_c = !dots && c.column != size;
  cycles = problem.batch_size() * matrix_cycles(problem);

  cut_k(problem.shape, problem.batch_size());
  // A b that is used often is worth gathering, even where its rows are dense.
  if (!dots && m > kFewRows && std::abs(b.row) > kFirstCacheBytes / depth) packs_b = true;
  // While b streams, c is updated so often that threads must not share its cache lines. Partial sums are dense.
  buffers_c = streams_b || (buffers_c && splits == 1);
  cut_c(problem.shape, problem.batch_size());
  lay_out_memory(problem.shape);
}

double Blocking::matrix_cycles(const Problem& problem) const {
  const auto& [a, b, c, m, n, k, accumulate] = problem.shape;
  const double rows = m, vectors = ceil_divide(n, lanes);
  double total = kSetUpCycles;
  if (dots) {
    // In the time of one multiply-add of vectors.
    constexpr double kAddingUpLanes = 14;
    const auto shared_by = [](int64_t count) { return 1.0 / std::min<int64_t>(count, MatmulSteps::kDotGroup); };
    const double with_loads = 1 + shared_by(m) + shared_by(n);
    total += problem.multiply_cycles(rows * n * (ceil_divide(k, lanes) * with_loads + kAddingUpLanes));
  } else {
    // With few sums in progress, each waits for its last addition.
    constexpr double kLatency = 4, kStore = 2;
    const double step = std::max(problem.multiply_cycles(rows * (vectors + 0.25)), kLatency * vectors / panel_vectors);
    total += step * k + kStore * rows * vectors;
  }
  if (packs_a) total += keeps_columns_of_a ? problem.copy_cycles(a.transposed(), k, m) : problem.copy_cycles(a, m, k);
  if (packs_b) total += dots ? problem.copy_cycles(b.transposed(), n, k) : problem.copy_cycles(b, k, n);
  // Scattered writes cost more than scattered reads.
  if (buffers_c) total += 2 * problem.copy_cycles(c, m, n);
  return total;
}

// Where c is too small to share out, parts of a long k go to separate tasks.
void Blocking::cut_k(const Product& shape, int64_t matrices) {
  constexpr double kMostParts = 64, kMostPartialSums = 1 << 18, kLeastSplitCycles = 4000;
  const double least_depth = streams_b ? 128.0 * shape.m : 8.0 * std::max<int64_t>({shape.m, shape.n, 16});
  const double parts = std::min({kMostParts, kMostPartialSums / shape.m / shape.n, cycles / kLeastSplitCycles});
  splits = std::bit_floor(static_cast<uint64_t>(std::max(std::min(parts / matrices, shape.k / least_depth), 1.0)));
  split_depth = round_up(ceil_divide(shape.k, splits), lanes);
  splits = ceil_divide(shape.k, split_depth);

  // What is used again, a strip of a or a lone column of b, stays in the first-level cache.
  constexpr int64_t kTileDepth = 384;
  const int64_t dot_bytes = kFirstCacheBytes / 2 / (packs_a || shape.n > 1 ? MatmulSteps::kDotGroup : 1);
  const int64_t most = dots ? dot_bytes / size : streams_b ? kStreams : kTileDepth;
  depth = even_part(std::min(split_depth, shape.k), most, lanes);
}

// Into blocks that fit the cache, and then into as many more as keep every thread equally busy.
void Blocking::cut_c(const Product& shape, int64_t matrices) {
  constexpr int64_t kMostRows = 2048, kMostRowBytes = 8192;
  // Interrupts are noticed between blocks.
  constexpr double kLongestBlockCycles = 1e8;
  const int64_t m = shape.m, n = shape.n, block_elements = kBlockVectors * lanes;
  const int64_t multiple = dots ? MatmulSteps::kDotGroup : panel_columns();
  const int64_t widest = even_part(n, std::min(block_elements / depth, kMostRowBytes / size), multiple);
  across = ceil_divide(n, widest);
  down = ceil_divide(m, buffers_c ? block_elements / 2 / widest : kMostRows);
  for (const int threads = threads_for(cycles);;) {
    const int64_t blocks = matrices * splits * down * across;
    const bool interruptible = cycles / blocks < kLongestBlockCycles || blocks >= 64;
    if (interruptible && (blocks % threads == 0 || blocks >= 8 * threads)) break;
    const bool can_narrow = n / across >= 2 * multiple, can_lower = m / down >= 2 * MatmulSteps::kDotGroup;
    if (!can_narrow && !can_lower) break;
    ++(can_narrow && (!can_lower || n / across >= m / down) ? across : down);
  }
  height = round_up(ceil_divide(m, down), MatmulSteps::kDotGroup);
  width = round_up(ceil_divide(n, across), multiple);
  down = ceil_divide(m, height);
  across = ceil_divide(n, width);
}

void Blocking::lay_out_memory(const Product& shape) {
  const bool ragged = !dots && shape.n % lanes != 0;
  const int64_t packed_columns = packs_b ? width : ragged ? panel_columns() : 0;
  const int64_t packed_rows = packs_a ? round_up(std::min(height, kPackedRowsOfA), lanes) : 0;
  a_offset = packed_columns * (dots ? packed_bytes(depth) : depth * size);
  c_offset = a_offset + packed_rows * packed_bytes(depth);
  memory_bytes = c_offset + (buffers_c ? height * width * size : 0);
}

}  // namespace suanzi::cpu::matmul
