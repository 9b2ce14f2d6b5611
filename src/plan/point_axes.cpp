#include "plan/point_axes.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "math/opcode.hpp"
#include "plan/row_blocks.hpp"

namespace suanzi {
namespace {

using ir::Node;
using ir::Primitive;
using Use = PointUse::Kind;

// Whether an operand's points, along `from`, become the node's along `to`, one for one.
bool carries_points(const Node& node, size_t position, const Dims& operand, int from, int to) {
  switch (node.primitive) {
    case Primitive::elementwise:
    case Primitive::cast:
    case Primitive::broadcast:
    case Primitive::permute:
    case Primitive::reduce:
      return true;
    case Primitive::reshape:
      return element_count(operand.range(0, from)) == element_count(node.shape.range(0, to));
    case Primitive::slice:
      return from == to && node.per_axis(1)[to] == 1;
    case Primitive::pad:
    case Primitive::unpad:
      return from == to;
    case Primitive::concat:
    case Primitive::cumulative_sum:
      return from == to && to != node.code;
    case Primitive::matmul:
      return from == to && from != operand.size() - 1 - static_cast<int>(position);
    default:
      return false;
  }
}

Use use_of(const ir::Graph& graph, const Node& node, int64_t points) {
  const int to = point_axis(node.shape, points);
  bool any = false;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const Dims& shape = graph[node.operands[i]].shape;
    const int from = point_axis(shape, points);
    if (from < 0) continue;
    any = true;
    if (to >= 0 && !carries_points(node, i, shape, from, to)) return Use::none;
  }
  if (!any) return Use::none;
  if (to >= 0) return Use::separate;
  const bool is_sum = node.primitive == Primitive::reduce && static_cast<Opcode>(node.code) == Opcode::add;
  return is_sum || node.primitive == Primitive::matmul ? Use::summed : Use::none;
}

int64_t occurrences(const Dims& shape, int64_t length) { return std::count(shape.begin(), shape.end(), length); }

}  // namespace

int point_axis(const Dims& shape, int64_t points) {
  const int64_t* found = std::find(shape.begin(), shape.end(), points);
  return found == shape.end() ? -1 : static_cast<int>(found - shape.begin());
}

PointUse point_use(const ir::Graph& graph, int id, const std::vector<int64_t>& point_counts) {
  const Node& node = graph[id];
  int64_t points = 0;
  const auto admits = [&](const Dims& shape) {
    for (int64_t count : point_counts) {
      const int64_t found = occurrences(shape, count);
      if (found > 1 || (found == 1 && points != 0 && points != count)) return false;
      if (found == 1) points = count;
    }
    return element_count(shape) > 0;
  };
  const bool is_plain = admits(node.shape) && std::all_of(node.operands.begin(), node.operands.end(),
                                                          [&](int operand) { return admits(graph[operand].shape); });
  if (!is_plain || points == 0) return {};
  return {use_of(graph, node, points), points};
}

std::vector<int64_t> find_point_counts(const ir::Graph& graph, const std::vector<int>& live) {
  // Weights must stay in the cache beside a block, and be wide enough that their products are worth arranging for.
  constexpr int64_t kMostWeights = 1 << 17, kFewestFeatures = 9, kFewestPoints = 32;
  std::vector<int64_t> counts;
  for (int id : live) {
    const Node& node = graph[id];
    if (node.primitive != Primitive::contract) continue;
    const Dims &a = graph[node.operands[0]].shape, &b = graph[node.operands[1]].shape, all = broadcast_shapes(a, b);
    const int axis = static_cast<int>(std::max_element(all.begin(), all.end()) - all.begin());
    const Dims& weights = a[axis] == 1 ? a : b;
    const bool has_weights = weights[axis] == 1 && element_count(weights) <= kMostWeights &&
                             *std::max_element(weights.begin(), weights.end()) >= kFewestFeatures;
    if (has_weights && !has_axis(node.axis_mask(), axis) && all[axis] >= kFewestPoints &&
        !std::ranges::contains(counts, all[axis])) {
      counts.push_back(all[axis]);
    }
  }
  // A length that occurs twice in one shape is a layer's width, or belongs to points that meet each other.
  std::erase_if(counts, [&](int64_t count) {
    return std::any_of(live.begin(), live.end(), [&](int id) { return occurrences(graph[id].shape, count) > 1; });
  });
  return counts;
}

}  // namespace suanzi
