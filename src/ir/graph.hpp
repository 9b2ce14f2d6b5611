#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi::ir {

// Beside each is what its node's `code` and `attributes` hold. primitives.hpp says what it computes.
enum class Primitive : uint8_t {
  input,      // code: its position among the inputs
  parameter,  // code: the same, for an input that is a number on the host
  constant,   // code: the dtype of its Scalar; attributes: that Scalar's two words, then 1 for `nothing`
  iota,
  broadcast,
  permute,  // attributes: the axes
  slice,    // attributes: the starts, then the steps
  diagonal,
  reshape,
  elementwise,  // code: the Opcode. The operands have the node's shape.
  cast,
  reduce,          // code: the Opcode; attributes: the mask of axes
  cumulative_sum,  // code: the axis
  matmul,
  pad,          // code: the PadMode; attributes: the widths before; operands: x, fill
  unpad,        // code and attributes: those of the padding
  concat,       // code: the axis
  gather,       // code: the first axis; operands: x, indices...
  scatter_set,  // code: the first axis; operands: x, indices..., updates
  scatter_add,
  nonzero,
  routine,  // code: the Routine, which says what the attributes are

  // Only transforms make these, and simplifying removes them.
  contract,     // code: the Opcode of the product; attributes: the mask of axes
  placeholder,  // code: its own position, so that no two are equal
  variable,     // code: the same
  stop_gradient,

  // Only row-block fusion makes these.
  blocks,  // code: the position of its Region
  part,    // code: which result of its operand, a `blocks` node, it is
};

constexpr bool is_view(Primitive primitive) {
  return primitive >= Primitive::broadcast && primitive <= Primitive::reshape;
}

struct Node {
  Primitive primitive;
  DType dtype;
  Dims shape;
  std::vector<int> operands;
  int64_t code = 0;
  std::vector<int64_t> attributes;

  // The index-th list among the attributes, where each has an entry for each axis.
  Dims per_axis(int index) const {
    return std::span(attributes).subspan(static_cast<size_t>(index) * shape.size(), shape.size());
  }
  uint32_t axis_mask() const { return static_cast<uint32_t>(attributes[0]); }
  Scalar literal() const { return Scalar::load(static_cast<DType>(code), attributes.data()); }

  bool operator==(const Node&) const = default;
};

// Nodes come after their operands and refer to them by position, so no walk of a graph needs recursion.
// A reference to a node lasts as long as the graph.
class Graph {
 public:
  // Returns the position of an equal node if there is one.
  int add(Node node);

  int size() const { return static_cast<int>(nodes_.size()); }
  const Node& operator[](int id) const { return nodes_[id]; }

  // The roots and all that they depend on, in order. The walk includes a node that `is_leaf`, but goes no further.
  std::vector<int> ancestors(std::span<const int> roots, FunctionRef<bool(int)> is_leaf) const;
  std::vector<int> ancestors(std::span<const int> roots) const;

 private:
  struct Slot {
    uint32_t hash;
    int id = -1;
  };

  std::deque<Node> nodes_;
  // Open addressing, at most half full. A node-based table took most of the time of large graphs, in cache misses.
  std::vector<Slot> slots_;
};

// Some of a graph's nodes, as the results of its inputs.
struct Computation {
  std::shared_ptr<const Graph> graph;
  std::vector<int> results;
};

}  // namespace suanzi::ir
