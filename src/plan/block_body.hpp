#pragma once

#include <vector>

#include "ir/graph.hpp"
#include "plan/row_blocks.hpp"

namespace suanzi {

// A region's nodes, the values that come in, and those that go out.
struct Cut {
  std::vector<int> nodes;
  std::vector<int> inputs;
  std::vector<int> results;
};

// What a node is to the sums over a region's points.
enum class Summing : uint8_t {
  none,
  term,    // it sums over the points
  joined,  // it adds or rearranges such sums, which nothing else uses
};

// Where many blocks add to one float32 sum, it is kept in float64.
DType accumulator_of(DType dtype, const Region& region);

// The cut as a graph of its own, for `block` of the region's points.
ir::Computation block_body(const ir::Graph& graph, const std::vector<Summing>& summing, const Cut& cut,
                           const Region& region, int64_t block);

}  // namespace suanzi
