#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.hpp"

// Row-block fusion. Where a graph multiplies many independent points by small shared weights, all its work on one
// block of points, the backward pass included, is done while that block is in the cache.
namespace suanzi {

// What a `blocks` node computes. Its operands are the body's inputs, and its parts the body's results.
struct Region {
  int64_t points;
  int64_t block;   // points in each block but the last
  int64_t shares;  // runs of blocks, each of which adds up its own sums over the points
  // For a whole block, and for the last if that is shorter. After the operands come the sums so far, as inputs.
  ir::Computation body;
  ir::Computation last_body;
  // The axis of the points in each operand and each result. An operand without one is shared by all blocks, and a
  // result without one is a sum: its part has a leading axis for the shares.
  std::vector<int> input_axes;
  std::vector<int> result_axes;
};

// The lengths of the axes that look like points, among nodes that have not been simplified.
std::vector<int64_t> find_point_counts(const ir::Graph& graph, const std::vector<int>& live);

// Moves the work on points of a simplified graph into regions, which it appends to `regions`.
ir::Computation fuse_row_blocks(const ir::Computation& computation, const std::vector<int64_t>& point_counts,
                                std::vector<Region>& regions);

}  // namespace suanzi
