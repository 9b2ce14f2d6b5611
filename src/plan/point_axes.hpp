#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.hpp"

namespace suanzi {

// The only axis that is `points` long, or -1.
int point_axis(const Dims& shape, int64_t points);

// How a node treats the points of its operands.
struct PointUse {
  enum class Kind : uint8_t {
    none,      // it has none, or mixes them
    separate,  // each point of the result comes from that point of the operands
    summed,    // it is a sum over the points
  };

  Kind kind = Kind::none;
  int64_t points = 0;
};

// A length stands for points wherever it occurs. That may be chance, but a node is `separate` or `summed` only if it
// really can be computed one block at a time along those axes.
PointUse point_use(const ir::Graph& graph, int id, const std::vector<int64_t>& point_counts);

}  // namespace suanzi
