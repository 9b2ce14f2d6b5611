#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "suanzi/dims.hpp"
#include "suanzi/dtype.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi::ir {

// Beside each is what its node's `code` and `attributes` hold. primitives.hpp says what it computes.
enum class Primitive : uint8_t {
  input,      // code: its position among the inputs
  parameter,  // code: the same, for an input that is a number on the host
  constant,   // code: the dtype of its Scalar; attributes: that Scalar's two words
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
  concat,       // code: the axis
  gather,       // code: the first axis; operands: x, indices...
  scatter_set,  // code: the first axis; operands: x, indices..., updates
  scatter_add,
  nonzero,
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
  Scalar literal() const { return Scalar::load(static_cast<DType>(code), attributes.data()); }

  bool operator==(const Node&) const = default;
};

// Nodes come after their operands and refer to them by position, so no walk of a graph needs recursion.
class Graph {
 public:
  // Returns the position of an equal node if there is one.
  int add(Node node);

  int size() const { return static_cast<int>(nodes_.size()); }
  const Node& operator[](int id) const { return nodes_[id]; }

 private:
  std::vector<Node> nodes_;
  std::unordered_multimap<uint64_t, int> by_hash_;
};

}  // namespace suanzi::ir
