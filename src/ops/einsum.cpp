#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ops/call.hpp"
#include "ops/einsum_equation.hpp"
#include "ops/einsum_order.hpp"
#include "ops/matmul.hpp"
#include "ops/memory_order.hpp"
#include "ops/promotion.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/shape.hpp"

namespace suanzi {
namespace {

// A traced value with a label on each axis.
struct Term {
  Tensor value;
  Dims labels;

  int axis_of(int64_t label) const { return std::find(labels.begin(), labels.end(), label) - labels.begin(); }
};

Dims among(const Dims& labels, const LabelSet& set) {
  Dims chosen;
  for (int64_t label : labels) {
    if (set[label]) chosen.push_back(label);
  }
  return chosen;
}

Dims joined(Dims first, const Dims& second) {
  for (int64_t value : second) first.push_back(value);
  return first;
}

Dims shape_of(const Dims& labels, const LabelLengths& lengths) {
  Dims shape;
  for (int64_t label : labels) shape.push_back(lengths[label]);
  return shape;
}

// Drops the given axes, which have length 1.
Term without(const Term& term, uint32_t axes) {
  Dims shape, labels;
  for (int axis = 0; axis < term.labels.size(); ++axis) {
    if (has_axis(axes, axis)) continue;
    shape.push_back(term.value.shape()[axis]);
    labels.push_back(term.labels[axis]);
  }
  return {ir::reshape(term.value, shape), labels};
}

// The term with each label once and no axis of length 1, which settles broadcasting.
Term simplified(Term term) {
  uint32_t single = 0;
  for (int axis = 0; axis < term.labels.size(); ++axis) single |= uint32_t{term.value.shape()[axis] == 1} << axis;
  term = without(term, single);
  for (int axis = 0; axis < term.labels.size(); ++axis) {
    const int64_t label = term.labels[axis];
    const int first = term.axis_of(label);
    if (first == axis) continue;
    term.value = diagonal(term.value, 0, first, axis);
    term.labels.erase(axis);
    term.labels.erase(first);
    term.labels.push_back(label);
    axis = 0;
  }
  return term;
}

Term summed_to(const Term& term, const LabelSet& kept) {
  uint32_t axes = 0;
  for (int axis = 0; axis < term.labels.size(); ++axis) axes |= uint32_t{!kept[term.labels[axis]]} << axis;
  return axes == 0 ? term : without({traced_sum(term.value, axes), term.labels}, axes);
}

// The term's axes in the order of `labels`, with length 1 for the labels that it lacks.
Tensor arranged(const Term& term, const Dims& labels) {
  Dims axes, shape;
  for (int64_t label : labels) {
    const int axis = term.axis_of(label);
    const bool present = axis < term.labels.size();
    if (present) axes.push_back(axis);
    shape.push_back(present ? term.value.shape()[axis] : 1);
  }
  return ir::reshape(ir::permute(term.value, axes), shape);
}

// Labels keep the order that they have in the operands, so that dense operands need no copy.
Term contract(const Term& a, const Term& b, const LabelSet& kept, const LabelLengths& lengths) {
  if (kept.count() > kMaxRank) {
    fail(ErrorKind::invalid_argument, "the equation needs an intermediate result with ", kept.count(),
         " axes, but a tensor has at most ", kMaxRank);
  }
  const LabelSet shared = set_of(a.labels) & set_of(b.labels);
  const Dims& larger = (a.value.size() >= b.value.size() ? a : b).labels;
  const Dims batch = among(larger, shared & kept), inner = among(larger, shared & ~kept);
  const Dims rows = among(a.labels, ~shared), columns = among(b.labels, ~shared);
  const Dims labels = joined(joined(batch, rows), columns);
  check_shape(shape_of(labels, lengths), a.value.dtype());
  if (inner.empty()) return {traced_multiply(arranged(a, labels), arranged(b, labels)), labels};

  const auto count = [&](const Dims& group) { return element_count(shape_of(group, lengths)); };
  const Dims lead = batch.size() > kMaxBatchRank ? Dims{count(batch)} : shape_of(batch, lengths);
  const auto matrices = [&](const Term& term, const Dims& down, const Dims& across) {
    return ir::reshape(arranged(term, joined(joined(batch, down), across)), joined(lead, {count(down), count(across)}));
  };
  const Tensor product = traced_matmul(matrices(a, rows, inner), matrices(b, inner, columns));
  return {ir::reshape(product, shape_of(labels, lengths)), labels};
}

// The output's axes from the outermost in memory. They follow the largest operand's unless that is row-major, and those
// that it lacks go first.
Dims output_order(const Equation& equation, std::span<const Tensor> operands) {
  const auto largest = std::ranges::max_element(operands, {}, &Tensor::size);
  const Dims order = axes_in_memory(*largest), labels = permuted(equation.inputs[largest - operands.begin()], order);
  Dims depths;
  for (int64_t label : equation.output) {
    const int64_t* found = std::ranges::find(labels, label);
    depths.push_back(std::ranges::is_sorted(order) ? 0 : found == labels.end() ? kMaxRank + 1 : labels.end() - found);
  }
  return axes_by_stride(depths);
}

Tensor evaluate(const Equation& equation, std::span<const Tensor> operands) {
  const DType dtype = common_type(operands);
  const Dims shape = shape_of(equation.output, equation.lengths);
  check_shape(shape, dtype);
  if (std::ranges::contains(equation.lengths, 0)) {
    return ir::broadcast(ir::constant(false, dtype), shape);
  }

  const LabelSet output = set_of(equation.output);
  std::vector<Term> terms;
  LabelSet seen, needed = output;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Dims order = axes_in_memory(operands[i]);
    uint32_t kept = 0;
    for (int axis = 0; axis < order.size(); ++axis) kept |= uint32_t{output[equation.inputs[i][axis]]} << axis;
    // A view would end a scalar's weakness, and with it the check that it fits.
    const Tensor view = order.empty() ? operands[i] : ir::permute(without_repeats(operands[i], kept), order);
    terms.push_back(simplified({convert(view, compute_type(dtype)), permuted(equation.inputs[i], order)}));
    needed |= seen & set_of(terms.back().labels);
    seen |= set_of(terms.back().labels);
  }
  std::vector<LabelSet> inputs;
  for (Term& term : terms) {
    term = summed_to(term, needed);
    inputs.push_back(set_of(term.labels));
  }
  const Dims order = output_order(equation, operands), labels = permuted(equation.output, order);
  for (const Contraction& step : contraction_order(inputs, output, equation.lengths)) {
    // A product's columns are dense, so they should be the result's innermost axis.
    const bool swaps = !std::ranges::is_sorted(order) && !set_of(terms[step.right].labels)[labels.back()];
    terms.push_back(contract(terms[swaps ? step.right : step.left], terms[swaps ? step.left : step.right], step.kept,
                             equation.lengths));
  }
  const Tensor result = ir::permute(ir::cast(arranged(terms.back(), labels), dtype), inverse_permutation(order));
  return laid_out(ir::broadcast(result, shape), order);
}

}  // namespace

Tensor einsum(std::string_view equation, std::span<const Tensor> operands, const Tensor& out) {
  const auto body = [equation](std::span<const Tensor> traced) {
    return evaluate(parse_equation(equation, traced), traced);
  };
  return Call("einsum").attr(equation).into(out).run_list(body, operands);
}

}  // namespace suanzi
