#include <utility>

#include "math/opcode.hpp"
#include "plan/simplify.hpp"

namespace suanzi {
namespace {

bool is_formula(const ir::Node& node, Opcode opcode) {
  return node.primitive == ir::Primitive::elementwise && node.code == static_cast<int64_t>(opcode);
}

}  // namespace

ir::Computation combine_products(const ir::Computation& computation) {
  const ir::Graph& graph = *computation.graph;
  const std::vector<int> live = graph.ancestors(computation.results);
  std::vector<int> uses(graph.size()), renamed(graph.size());
  for (int id : computation.results) ++uses[id];
  for (int id : live) {
    for (int operand : graph[id].operands) ++uses[operand];
  }
  const auto is_lone_product = [&](int id) { return uses[id] == 1 && is_formula(graph[id], Opcode::multiply_or_zero); };

  auto combined = std::make_shared<ir::Graph>();
  for (int id : live) {
    ir::Node node = graph[id];
    if (is_formula(node, Opcode::add) && kind_of(node.dtype) == Kind::floating) {
      int first = node.operands[0], second = node.operands[1];
      if (!is_lone_product(first)) std::swap(first, second);
      if (is_lone_product(first)) {
        const std::vector<int> rest = is_lone_product(second) ? graph[second].operands : std::vector{second};
        node.operands = graph[first].operands;
        node.operands.insert(node.operands.end(), rest.begin(), rest.end());
        node.code = static_cast<int64_t>(rest.size() == 2 ? Opcode::sum_of_products : Opcode::product_plus);
      }
    }
    for (int& operand : node.operands) operand = renamed[operand];
    renamed[id] = combined->add(std::move(node));
  }
  ir::Computation result{combined, {}};
  for (int id : computation.results) result.results.push_back(renamed[id]);
  return result;
}

}  // namespace suanzi
