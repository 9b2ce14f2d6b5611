#include "plan/simplify.hpp"

#include <algorithm>
#include <optional>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "plan/sheets.hpp"

namespace suanzi {
namespace {

using ir::Node;
using ir::Primitive;

// Which axes are unrolled: those from 1 to `limit` long.
struct Unrolling {
  int64_t limit;

  bool is_short(int64_t length) const { return length >= 1 && length <= limit; }
  // The shape with each long axis set to 1.
  Dims box(Dims shape) const {
    for (int64_t& length : shape) length = is_short(length) ? length : 1;
    return shape;
  }
  Dims long_axes(const Dims& shape) const {
    Dims axes;
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (!is_short(shape[axis])) axes.push_back(axis);
    }
    return axes;
  }
};

// The highest limit at which the graph does not grow out of proportion.
Unrolling choose_unrolling(const ir::Graph& graph, const std::vector<int>& live) {
  for (const Unrolling unrolling : {Unrolling{8}, Unrolling{4}, Unrolling{2}}) {
    int64_t total = 0;
    for (int id : live) total += std::min<int64_t>(element_count(unrolling.box(graph[id].shape)), 1 << 20);
    if (total <= 400'000) return unrolling;
  }
  return {1};
}

// Calls `visit` with each index of a shape, in row-major order.
template <class Visit>
void for_each_index(const Dims& shape, const Visit& visit) {
  Dims index = Dims::filled(shape.size(), 0);
  for (int64_t left = element_count(shape); left > 0; --left) {
    visit(index);
    for (int axis = shape.size() - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
  }
}

Sheet relabelled(Sheet sheet, const Dims& new_axis_of) {
  for (int64_t& axis : sheet.axes) axis = new_axis_of[static_cast<int>(axis)];
  return sheet;
}

class Simplifier {
 public:
  // Writes into the active trace, which may be the graph's own.
  Simplifier(const ir::Graph& graph, const std::vector<int>& live, const std::vector<int64_t>& point_counts)
      : graph_(graph), algebra_(point_counts), values_(graph.size()) {
    if (!point_counts.empty()) unrolling_ = choose_unrolling(graph_, live);
    for (int id : live) rewrite(id);
  }

  std::vector<Tensor> results(std::span<const int> ids) {
    std::vector<Tensor> tensors;
    for (int id : ids) tensors.push_back(whole(id));
    return tensors;
  }

 private:
  // Either form is made from the other when first needed. A node with neither stays as it is.
  struct Value {
    std::vector<Sheet> sheets;  // in row-major order of the short axes
    Tensor whole;
  };

  void rewrite(int id) {
    const Node& node = graph_[id];
    if (node.primitive == Primitive::placeholder) {
      fail(ErrorKind::invalid_argument, "a value from inside vmap was used outside it; return it from the function");
    }
    if (node.primitive == Primitive::stop_gradient && trace_.graph().get() == &graph_) {
      for (const Sheet& sheet : sheets_of(node.operands[0])) {
        values_[id].sheets.push_back({ir::stop_gradient(sheet.tensor), sheet.axes});
      }
    } else if (node.primitive == Primitive::variable || node.primitive == Primitive::stop_gradient) {
      if (values_[node.operands[0]].sheets.empty()) whole(node.operands[0]);
      values_[id] = values_[node.operands[0]];
    } else if (goes_by_sheets(node)) {
      for_each_index(unrolling_.box(node.shape),
                     [&](const Dims& index) { values_[id].sheets.push_back(make_sheet(node, index)); });
    } else {
      std::vector<Tensor> operands;
      for (int operand : node.operands) operands.push_back(whole(operand));
      values_[id].whole = trace_.emit_like(node, operands);
    }
  }

  bool goes_by_sheets(const Node& node) const {
    const Dims long_axes = unrolling_.long_axes(node.shape);
    const Dims& operand = node.operands.empty() ? node.shape : graph_[node.operands[0]].shape;
    switch (node.primitive) {
      case Primitive::elementwise:
      case Primitive::cast:
      case Primitive::broadcast:
      case Primitive::permute:
      case Primitive::slice:
      case Primitive::reduce:
      case Primitive::contract:
        return true;
      case Primitive::iota:
        return long_axes.empty();
      case Primitive::reshape:
        return outline_of(operand) == outline_of(node.shape);
      case Primitive::diagonal:
        return unrolling_.is_short(node.shape.back());
      case Primitive::concat:
        return unrolling_.is_short(node.shape[static_cast<int>(node.code)]);
      case Primitive::pad:
        return static_cast<PadMode>(node.code) == PadMode::constant &&
               permuted(operand, long_axes) == permuted(node.shape, long_axes);
      default:
        return false;
    }
  }

  // The long lengths, with the product of the short ones before, between and after them.
  std::vector<int64_t> outline_of(const Dims& shape) const {
    std::vector<int64_t> outline{1};
    for (int64_t length : shape) {
      if (unrolling_.is_short(length)) {
        outline.back() *= length;
      } else {
        outline.insert(outline.end(), {length, 1});
      }
    }
    return outline;
  }

  int64_t position_of(const Dims& index, const Dims& shape) const {
    int64_t position = 0;
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > 1 && unrolling_.is_short(shape[axis])) position = position * shape[axis] + index[axis];
    }
    return position;
  }

  // The index along an axis of length 1, or a long one, is ignored.
  const Sheet& sheet_of(int id, const Dims& index) { return sheets_of(id)[position_of(index, graph_[id].shape)]; }

  Sheet make_sheet(const Node& node, const Dims& index) {
    switch (node.primitive) {
      case Primitive::iota:
        return {ir::constant(position_of(index, node.shape), node.dtype), {}};
      case Primitive::cast:
        return SheetAlgebra::cast(sheet_of(node.operands[0], index), node.dtype);
      case Primitive::elementwise: {
        std::vector<Sheet> operands;
        for (int operand : node.operands) operands.push_back(sheet_of(operand, index));
        return algebra_.elementwise(static_cast<Opcode>(node.code), std::move(operands), node.shape);
      }
      case Primitive::reduce:
      case Primitive::contract:
        return sum_sheet(node, index);
      case Primitive::concat:
      case Primitive::pad:
        return joined_sheet(node, index);
      case Primitive::slice:
        return sliced_sheet(node, index);
      default:
        return viewed_sheet(node, index);
    }
  }

  Sheet viewed_sheet(const Node& node, Dims index) {
    const int operand = node.operands[0];
    const Dims& shape = graph_[operand].shape;
    if (node.primitive == Primitive::diagonal) {
      index.push_back(index.back());
      return sheet_of(operand, index);
    }
    if (node.primitive == Primitive::permute) {
      const Dims inverse = inverse_permutation(node.per_axis(0));
      return relabelled(sheet_of(operand, permuted(index, inverse)), inverse);
    }
    Dims new_axis_of = shape;
    if (node.primitive == Primitive::broadcast) {
      const int lead = index.size() - shape.size();
      for (int axis = 0; axis < shape.size(); ++axis) new_axis_of[axis] = lead + axis;
      return relabelled(sheet_of(operand, index.range(lead, index.size())), new_axis_of);
    }
    const Dims from = unrolling_.long_axes(shape), to = unrolling_.long_axes(node.shape);
    for (int i = 0; i < from.size(); ++i) new_axis_of[static_cast<int>(from[i])] = to[i];
    return relabelled(sheets_of(operand)[position_of(index, node.shape)], new_axis_of);
  }

  Sheet sliced_sheet(const Node& node, Dims index) {
    const Dims step = node.per_axis(1), start = node.per_axis(0);
    for (int axis = 0; axis < index.size(); ++axis) index[axis] = start[axis] + index[axis] * step[axis];
    const Sheet& source = sheet_of(node.operands[0], index);
    Dims lengths = permuted(node.shape, source.axes), steps = permuted(step, source.axes), axes;
    for (int i = 0; i < lengths.size(); ++i) {
      if (unrolling_.is_short(lengths[i])) {
        lengths[i] = steps[i] = 1;
      } else {
        axes.push_back(source.axes[i]);
      }
    }
    const Tensor part = ir::slice(source.tensor, permuted(index, source.axes), lengths, steps);
    return {ir::reshape(part, permuted(node.shape, axes)), axes};
  }

  Sheet joined_sheet(const Node& node, Dims index) {
    if (node.primitive == Primitive::concat) {
      const int axis = static_cast<int>(node.code);
      const int* part = node.operands.data();
      for (; index[axis] >= graph_[*part].shape[axis]; ++part) index[axis] -= graph_[*part].shape[axis];
      return sheet_of(*part, index);
    }
    const Dims& inside = graph_[node.operands[0]].shape;
    for (int axis = 0; axis < index.size(); ++axis) {
      index[axis] -= node.attributes[axis];
      if (index[axis] < 0 || index[axis] >= inside[axis]) return sheets_of(node.operands[1])[0];
    }
    return sheet_of(node.operands[0], index);
  }

  // Of a reduction or a contraction. Short axes are combined term by term.
  Sheet sum_sheet(const Node& node, const Dims& index) {
    const bool is_reduce = node.primitive == Primitive::reduce;
    const auto opcode = static_cast<Opcode>(node.code);
    const int first = node.operands.front(), second = node.operands.back();
    const Dims shape = broadcast_shapes(graph_[first].shape, graph_[second].shape);
    Dims terms = unrolling_.box(shape), long_axes;
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (!has_axis(node.axis_mask(), axis)) terms[axis] = 1;
      if (has_axis(node.axis_mask(), axis) && !unrolling_.is_short(shape[axis])) long_axes.push_back(axis);
    }
    Sheet total;
    for_each_index(terms, [&](Dims at) {
      for (int axis = 0; axis < at.size(); ++axis) at[axis] += index[axis];
      const Sheet term = is_reduce
                             ? sheet_of(first, at)
                             : algebra_.contract(opcode, sheet_of(first, at), sheet_of(second, at), long_axes, shape);
      total =
          total.tensor.defined() ? algebra_.elementwise(is_reduce ? opcode : Opcode::add, {total, term}, shape) : term;
    });
    return is_reduce ? algebra_.reduce(opcode, total, long_axes, shape) : total;
  }

  const std::vector<Sheet>& sheets_of(int id) {
    Value& value = values_[id];
    if (!value.sheets.empty()) return value.sheets;
    const Tensor& all = whole(id);
    const Dims &shape = graph_[id].shape, axes = unrolling_.long_axes(shape), ones = Dims::filled(shape.size(), 1);
    for_each_index(unrolling_.box(shape), [&](const Dims& index) {
      const Tensor part = ir::slice(all, index, sheet_shape(shape), ones);
      value.sheets.push_back({ir::reshape(part, permuted(shape, axes)), axes});
    });
    return value.sheets;
  }

  // The shape with each short axis set to 1.
  Dims sheet_shape(Dims shape) const {
    for (int64_t& length : shape) length = unrolling_.is_short(length) ? 1 : length;
    return shape;
  }

  const Tensor& whole(int id) {
    Value& value = values_[id];
    if (value.whole.defined()) return value.whole;
    if (value.sheets.empty()) return value.whole = trace_.tensor_of(id);
    const Dims &shape = graph_[id].shape, box = unrolling_.box(shape);
    Dims axes;
    for (int axis = 0; axis < shape.size(); ++axis) axes.push_back(axis);
    std::vector<Tensor> parts;
    for (const Sheet& sheet : value.sheets) {
      parts.push_back(ir::broadcast(SheetAlgebra::arranged(sheet, axes), sheet_shape(shape)));
    }
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (box[axis] == 1) continue;
      std::vector<Tensor> wider;
      for (size_t i = 0; i < parts.size(); i += box[axis])
        wider.push_back(ir::concat(std::span(parts).subspan(i, box[axis]), axis));
      parts = std::move(wider);
    }
    return value.whole = parts[0];
  }

  const ir::Graph& graph_;
  ir::Trace& trace_ = ir::Trace::active();
  SheetAlgebra algebra_;
  Unrolling unrolling_{1};
  std::vector<Value> values_;
};

}  // namespace

ir::Computation simplify(const ir::Computation& computation, const std::vector<int64_t>& point_counts) {
  ir::Trace trace({});
  const ir::Graph& graph = *computation.graph;
  Simplifier simplifier(graph, graph.ancestors(computation.results), point_counts);
  return {trace.graph(), trace.nodes_of(simplifier.results(computation.results))};
}

std::vector<Tensor> simplify_traced(const std::vector<int>& live, std::span<const int> results,
                                    const std::vector<int64_t>& point_counts) {
  return Simplifier(*ir::Trace::active().graph(), live, point_counts).results(results);
}

}  // namespace suanzi
