#include "ir/graph.hpp"

#include <algorithm>
#include <queue>

#include "core/hash.hpp"

namespace suanzi::ir {

int Graph::add(Node node) {
  uint64_t hash = hash_with(static_cast<uint64_t>(node.primitive) << 8 | static_cast<uint64_t>(node.dtype), 0);
  hash = hash_with(hash, node.code);
  for (int64_t length : node.shape) hash = hash_with(hash, length);
  for (int operand : node.operands) hash = hash_with(hash, operand);
  for (int64_t attribute : node.attributes) hash = hash_with(hash, attribute);

  for (auto [match, end] = by_hash_.equal_range(hash); match != end; ++match) {
    if (nodes_[match->second] == node) return match->second;
  }
  nodes_.push_back(std::move(node));
  by_hash_.emplace(hash, size() - 1);
  return size() - 1;
}

std::vector<int> Graph::ancestors(std::span<const int> roots, FunctionRef<bool(int)> is_leaf) const {
  // Going from the highest position down meets each node's repeats together, and costs nothing for unrelated nodes.
  std::priority_queue<int> waiting(roots.begin(), roots.end());
  std::vector<int> found;
  while (!waiting.empty()) {
    const int id = waiting.top();
    waiting.pop();
    if (!found.empty() && found.back() == id) continue;
    found.push_back(id);
    if (is_leaf(id)) continue;
    for (int operand : nodes_[id].operands) waiting.push(operand);
  }
  std::reverse(found.begin(), found.end());
  return found;
}

std::vector<int> Graph::ancestors(std::span<const int> roots) const {
  return ancestors(roots, [](int) { return false; });
}

}  // namespace suanzi::ir
