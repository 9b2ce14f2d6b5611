#include "ir/graph.hpp"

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

}  // namespace suanzi::ir
