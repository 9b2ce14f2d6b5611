#pragma once

#include <cstdint>

#include "core/layout.hpp"
#include "cpu/matmul/problem.hpp"

namespace suanzi::cpu::matmul {

// How each product of a batch is cut up. A task takes a block of c. For each stretch of k it keeps a block of b in the
// second-level cache, and passes a few rows of a at a time over it. Only the cuts along k change how a sum rounds, and
// they do not depend on the number of threads.
struct Blocking {
  // A multiple of every tile's height.
  static constexpr int64_t kPackedRowsOfA = 48;
  // Memory prefetchers follow this many rows at once.
  static constexpr int64_t kStreams = 16;

  Blocking(const Problem& problem, Lanes in_lanes);

  int64_t panel_columns() const { return panel_vectors * lanes; }
  // Of a row that is padded to whole vectors.
  int64_t packed_bytes(int64_t elements) const { return round_up(elements, lanes) * size; }

  int64_t size;  // of an element
  int lanes;
  bool dots;
  int panel_vectors;
  double cycles;  // for the whole batch

  bool packs_a, packs_b, buffers_c;
  // Dense columns of a stay columns when packed, which saves transposing them, unless dot products need rows.
  bool keeps_columns_of_a;
  // A large b that meets few rows of a is read once, where it lies, kStreams rows at a time.
  bool streams_b;

  // k is cut into splits, which tasks sum apart, and each of those into stretches of `depth`.
  int64_t splits, split_depth, depth;
  // c is cut into `down` by `across` blocks.
  int64_t height, width, down, across;
  // A task's memory holds packed b, then packed a, then buffered c.
  int64_t a_offset, c_offset, memory_bytes;

 private:
  double matrix_cycles(const Problem& problem) const;
  void cut_k(const Product& shape, int64_t matrices);
  void cut_c(const Product& shape, int64_t matrices);
  void lay_out_memory(const Product& shape);
};

}  // namespace suanzi::cpu::matmul
