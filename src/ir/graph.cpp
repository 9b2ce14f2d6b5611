#include "ir/graph.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "core/hash.hpp"

namespace suanzi::ir {

int Graph::add(Node node) {
  uint64_t hash = hash_with(static_cast<uint64_t>(node.primitive) << 8 | static_cast<uint64_t>(node.dtype), 0);
  hash = hash_with(hash, node.code);
  for (int64_t length : node.shape) hash = hash_with(hash, length);
  for (int operand : node.operands) hash = hash_with(hash, operand);
  for (int64_t attribute : node.attributes) hash = hash_with(hash, attribute);

  const auto short_hash = static_cast<uint32_t>(hash ^ hash >> 32);
  const auto find = [&](uint32_t start, const auto& is_match) -> Slot& {
    size_t at = start & (slots_.size() - 1);
    while (slots_[at].id >= 0 && !is_match(slots_[at])) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  };
  if (2 * nodes_.size() >= slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(std::max<size_t>(2 * slots_.size(), 16)))) {
      if (old.id >= 0) find(old.hash, [](const Slot&) { return false; }) = old;
    }
  }
  Slot& slot = find(short_hash, [&](const Slot& each) { return each.hash == short_hash && nodes_[each.id] == node; });
  if (slot.id < 0) {
    nodes_.push_back(std::move(node));
    slot = {short_hash, size() - 1};
  }
  return slot.id;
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
