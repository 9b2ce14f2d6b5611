#include <unordered_map>

#include "autodiff/sweeps.hpp"
#include "autodiff/traced_call.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

// Applies a linear map to every unit vector at once. While the map only scales, adds and moves elements, as a stencil
// does, each element depends on a few unit vectors alone. Only those are tracked, so the work is that of a few vectors.
namespace suanzi::autodiff {
namespace {

using ir::Primitive;

// The simplifier unrolls a basis this short.
constexpr int64_t kShortBasis = 8;
constexpr size_t kMostTerms = 12;

// Each element of a value gets `weight` from the unit vector that `member` names. Both have the value's shape.
struct Term {
  Tensor member;
  Tensor weight;
};
using Terms = std::vector<Term>;

class Tracker {
 public:
  Tracker(const Tensor& direction, const Tensors& results) : count_(direction.size()) {
    const Tensor ones = ir::broadcast(ir::constant(1, direction.dtype()), direction.shape());
    sparse_[trace_.node_of(direction)] = {{ir::iota(direction.shape()), ones}};
    for (int id : nodes_between({direction}, results)) visit(id);
  }

  Tensor result(const Tensor& x) {
    const int id = trace_.node_of(x);
    if (!sparse_.contains(id)) return dense_.contains(id) ? dense_[id] : ir::broadcast(x, prepended(count_, x.shape()));
    Tensors members, weights;
    for (const Term& term : sparse_[id]) {
      members.push_back(ir::reshape(term.member, {1, x.size()}));
      weights.push_back(ir::cast(ir::reshape(term.weight, {1, x.size()}), compute_type(x.dtype())));
    }
    const Tensor member = ir::concat(members, 0), weight = ir::concat(weights, 0);
    const Tensor places[] = {member, ir::broadcast(ir::iota({x.size()}), member.shape())};
    const Tensor matrix = ir::scatter(zero_of(weight.dtype(), {count_, x.size()}), 0, places, weight, true);
    return ir::reshape(ir::cast(matrix, x.dtype()), prepended(count_, x.shape()));
  }

 private:
  void visit(int id) {
    const ir::Node& node = trace_.node(id);
    bool has_sparse = false, has_dense = false;
    for (int operand : node.operands) {
      has_sparse = has_sparse || sparse_.contains(operand);
      has_dense = has_dense || (dense_.contains(operand) && !sparse_.contains(operand));
    }
    if (!has_sparse && !has_dense) return;
    if (Terms terms = has_dense ? Terms() : terms_of(node); !terms.empty() && terms.size() <= kMostTerms) {
      sparse_[id] = std::move(terms);
      return;
    }
    Step step{node, {}, trace_.tensor_of(id), {}};
    for (int operand : node.operands) {
      step.operands.push_back(trace_.tensor_of(operand));
      step.carried.push_back(dense_of(operand));
    }
    dense_[id] = batched(step, count_);
  }

  // Empty for a node that mixes elements.
  Terms terms_of(const ir::Node& node) {
    switch (node.primitive) {
      case Primitive::elementwise:
      case Primitive::cast:
        return combined(node);
      case Primitive::pad:
        return sparse_.contains(node.operands[1]) ? Terms() : moved(node);
      case Primitive::concat:
      case Primitive::gather:
        return moved(node);
      default:
        return ir::is_view(node.primitive) ? moved(node) : Terms();
    }
  }

  // One term for each distinct member among the operands.
  Terms combined(const ir::Node& node) {
    Terms terms;
    const auto find = [&](const Terms& among, const Tensor& member) {
      return std::ranges::find_if(among, [&](const Term& term) { return term.member.state() == member.state(); });
    };
    for (int operand : node.operands) {
      if (!sparse_.contains(operand)) continue;
      for (const Term& term : sparse_[operand]) {
        if (find(terms, term.member) == terms.end()) terms.push_back(term);
      }
    }
    for (Term& term : terms) {
      Tensors operands;
      for (int operand : node.operands) {
        operands.push_back(trace_.tensor_of(operand));
        if (!sparse_.contains(operand)) continue;
        const auto own = find(sparse_[operand], term.member);
        operands.back() = or_zero(own == sparse_[operand].end() ? Tensor() : own->weight, operands.back());
      }
      term.weight = trace_.emit_like(node, operands);
    }
    return terms;
  }

  // The members move with their weights. An operand that has no such term is zero, unless it holds indices.
  Terms moved(const ir::Node& node) {
    ir::Node of_members = node;
    of_members.dtype = DType::int64;
    for (Terms terms;;) {
      Tensors members, weights;
      bool any = false;
      for (int operand : node.operands) {
        const Tensor x = trace_.tensor_of(operand);
        const bool has_term = sparse_.contains(operand) && terms.size() < sparse_[operand].size();
        const Term term = has_term                    ? sparse_[operand][terms.size()]
                          : x.dtype() == DType::int64 ? Term{x, x}
                                                      : Term{zero_of(DType::int64, x.shape()), or_zero({}, x)};
        members.push_back(term.member);
        weights.push_back(term.weight);
        any = any || has_term;
      }
      if (!any) return terms;
      terms.push_back({trace_.emit_like(of_members, members), trace_.emit_like(node, weights)});
    }
  }

  // Undefined for a node that does not depend on the direction.
  Tensor dense_of(int id) {
    if (!sparse_.contains(id) || dense_.contains(id)) return dense_.contains(id) ? dense_[id] : Tensor();
    const ir::Node& node = trace_.node(id);
    const Tensor names = ir::iota(prepended(count_, Dims::filled(node.shape.size(), 1)));
    Tensor total;
    for (const Term& term : sparse_[id]) {
      total = plus(total, where(equal(names, term.member), term.weight, ir::nothing(node.dtype)));
    }
    return dense_[id] = total;
  }

  ir::Trace& trace_ = ir::Trace::active();
  const int64_t count_;
  std::unordered_map<int, Terms> sparse_;
  std::unordered_map<int, Tensor> dense_;  // with the unit vectors along a new first axis
};

}  // namespace

Tensors at_unit_vectors(const Tensor& direction, const Tensor& positions, const Tensors& results) {
  if (positions.defined()) return batch_all({direction}, {unit_vectors(positions, direction)}, results);
  if (direction.size() <= kShortBasis) return batch_all({direction}, {standard_basis(direction)}, results);
  Tracker tracker(direction, results);
  Tensors batched;
  for (const Tensor& result : results) batched.push_back(tracker.result(result));
  return batched;
}

}  // namespace suanzi::autodiff
