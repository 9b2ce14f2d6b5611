#include "plan/block_body.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"

namespace suanzi {
namespace {

using ir::Node;
using ir::Primitive;

// Each term is added to its result's running sum as soon as it is made, so no term needs memory for long.
class Body {
 public:
  Body(const ir::Graph& graph, const std::vector<Summing>& summing, const Cut& cut, const Region& region, int64_t block)
      : graph_(graph) {
    const auto shortened = [&](Dims shape) {
      std::replace(shape.begin(), shape.end(), region.points, block);
      return shape;
    };
    int64_t position = 0;
    const auto input = [&](DType dtype, const Dims& shape) {
      return trace_.emit({Primitive::input, dtype, shortened(shape), {}, position++});
    };
    for (int id : cut.inputs) values_[id] = input(graph[id].dtype, graph[id].shape);
    for (int id : cut.results) {
      if (summing[id] != Summing::none) values_[id] = input(accumulator_of(graph[id].dtype, region), graph[id].shape);
    }
    for (int id : cut.nodes) {
      if (summing[id] != Summing::joined) continue;
      for (int operand : graph[id].operands) consumers_[operand] = id;
    }
    for (int id : cut.nodes) {
      if (summing[id] == Summing::joined) continue;
      Node node = graph[id];
      node.shape = shortened(node.shape);
      for (int& operand : node.operands) operand = trace_.node_of(values_.at(operand));
      if (summing[id] == Summing::term) {
        add_term(id, std::move(node));
      } else {
        values_[id] = trace_.emit(std::move(node));
      }
    }
    computation_.graph = trace_.graph();
    for (int id : cut.results) computation_.results.push_back(trace_.node_of(values_.at(id)));
  }

  const ir::Computation& computation() const { return computation_; }

 private:
  void add_term(int id, Node term) {
    std::vector<int> views;  // from the term to its result
    for (; consumers_.contains(id); id = consumers_[id]) {
      if (ir::is_view(graph_[consumers_[id]].primitive)) views.push_back(consumers_[id]);
    }
    Tensor& sum = values_.at(id);
    for (auto view = views.rbegin(); view != views.rend(); ++view) {
      const Node& node = graph_[*view];
      sum = node.primitive == Primitive::permute ? ir::permute(sum, inverse_permutation(node.per_axis(0)))
                                                 : ir::reshape(sum, graph_[node.operands[0]].shape);
    }
    sum = plus_term(sum, std::move(term), views);
    for (int view : views)
      sum = trace_.emit(
          {graph_[view].primitive, sum.dtype(), graph_[view].shape, {trace_.node_of(sum)}, 0, graph_[view].attributes});
  }

  Tensor plus_term(const Tensor& sum, Node term, const std::vector<int>& views) {
    // The sum is dense, so as a matrix it has dense rows or columns unless more axes than two were permuted.
    const bool is_matrix = term.shape.size() == 2 && std::ranges::all_of(views, [&](int view) {
                             return graph_[view].primitive == Primitive::reshape || graph_[view].shape.size() == 2;
                           });
    if (term.primitive == Primitive::matmul && is_matrix && term.dtype == sum.dtype()) {
      term.operands.push_back(trace_.node_of(sum));
      return trace_.emit(std::move(term));
    }
    // A sum over a block of one point is that point.
    const bool is_lone = term.primitive == Primitive::reduce && term.shape == trace_.node(term.operands[0]).shape;
    const Tensor value = is_lone ? trace_.tensor_of(term.operands[0]) : trace_.emit(std::move(term));
    return ir::elementwise(Opcode::add, {sum, ir::cast(value, sum.dtype())});
  }

  const ir::Graph& graph_;
  ir::Trace trace_{{}};
  std::unordered_map<int, Tensor> values_;  // For a result that is a sum, the sum so far.
  std::unordered_map<int, int> consumers_;  // of the sums that are joined
  ir::Computation computation_;
};

}  // namespace

DType accumulator_of(DType dtype, const Region& region) {
  if (region.points / region.block / region.shares <= 64 || real_type(dtype) != DType::float32) return dtype;
  return dtype == DType::float32 ? DType::float64 : DType::complex128;
}

ir::Computation block_body(const ir::Graph& graph, const std::vector<Summing>& summing, const Cut& cut,
                           const Region& region, int64_t block) {
  return Body(graph, summing, cut, region, block).computation();
}

}  // namespace suanzi
