#include "plan/fusion.hpp"

#include <algorithm>

namespace suanzi {
namespace {

using ir::Primitive;

bool is_pointwise(Primitive primitive) { return primitive == Primitive::elementwise || primitive == Primitive::cast; }

// For each node, how many operations compute it from scalars alone, or more than kLimit if that is not worth repeating.
constexpr int kLimit = 8;
std::vector<int> uniform_costs(const ir::Graph& graph) {
  std::vector<int> costs(graph.size(), kLimit + 1);
  for (int id = 0; id < graph.size(); ++id) {
    const ir::Node& node = graph[id];
    if (node.primitive == Primitive::parameter || node.primitive == Primitive::constant) {
      costs[id] = 0;
    } else if (is_pointwise(node.primitive) || ir::is_view(node.primitive)) {
      int cost = is_pointwise(node.primitive) ? 1 : 0;
      for (int operand : node.operands) cost += costs[operand];
      costs[id] = std::min(cost, kLimit + 1);
    }
  }
  return costs;
}

}  // namespace

std::vector<Role> assign_roles(const ir::Computation& computation) {
  const ir::Graph& graph = *computation.graph;
  // The node whose kernel holds all of a node's consumers, or one of these.
  constexpr int kUnused = -1, kNeedsMemory = -2;
  std::vector<int> host(graph.size(), kUnused);
  std::vector<int> kernel_size(graph.size(), 1);
  std::vector<Role> roles(graph.size(), Role::dead);
  const std::vector<int> costs = uniform_costs(graph);

  for (int result : computation.results) host[result] = kNeedsMemory;
  for (int id = graph.size() - 1; id >= 0; --id) {
    if (host[id] == kUnused) continue;
    const ir::Node& node = graph[id];
    if (costs[id] <= kLimit) {
      roles[id] = Role::uniform;
    } else if (is_pointwise(node.primitive) && host[id] >= 0 && kernel_size[host[id]] < kMaxFusedNodes) {
      roles[id] = Role::fused;
      ++kernel_size[host[id]];
    } else {
      roles[id] = Role::placed;
    }
    const bool runs_program = is_pointwise(node.primitive) || node.primitive == Primitive::reduce;
    const int kernel = !runs_program ? kNeedsMemory : roles[id] == Role::fused ? host[id] : id;
    for (int operand : node.operands) {
      host[operand] = host[operand] == kUnused || host[operand] == kernel ? kernel : kNeedsMemory;
    }
  }
  return roles;
}

}  // namespace suanzi
