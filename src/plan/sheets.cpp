#include "plan/sheets.hpp"

#include <algorithm>
#include <complex>

#include "core/layout.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "plan/backend.hpp"

namespace suanzi {
namespace {

using std::ranges::contains;

template <class Keep>
Dims filtered(const Dims& axes, const Keep& keep) {
  Dims kept;
  for (int64_t axis : axes) {
    if (keep(axis)) kept.push_back(axis);
  }
  return kept;
}

Dims joined(Dims axes, const Dims& more) {
  for (int64_t axis : more) {
    if (!contains(axes, axis)) axes.push_back(axis);
  }
  return axes;
}

int id_of(const Sheet& sheet) { return ir::Trace::active().node_of(sheet.tensor); }
const ir::Node& node_of(const Sheet& sheet) { return ir::Trace::active().node(id_of(sheet)); }

bool is_constant(const Sheet& sheet) { return node_of(sheet).primitive == ir::Primitive::constant; }
bool is_nothing(const Sheet& sheet) { return is_constant(sheet) && node_of(sheet).attributes.size() > 2; }
bool equals(const Sheet& sheet, double value) {
  return is_constant(sheet) && node_of(sheet).literal().as<std::complex<double>>() == value;
}

// Runs one instruction on constants, with the CPU's own formula.
Sheet folded(Instruction instruction, std::span<const Sheet> operands) {
  MapKernel kernel{{{1}, {}, {}}, {0, instruction.dtype, 0, {1}}};
  Cell cells[kMaxArity], result;
  for (int i = 0; i < std::ssize(operands); ++i) {
    const ir::Node& constant = node_of(operands[i]);
    constant.literal().store(constant.dtype, &cells[i]);
    kernel.program.instructions.push_back({Instruction::Kind::parameter, constant.dtype, i});
    instruction.operands[i] = i;
  }
  kernel.program.instructions.push_back(instruction);
  void* const buffers[] = {&result};
  cpu_backend().compile(kernel)->run({buffers, cells, nullptr, nullptr});
  return {ir::constant(Scalar::load(instruction.dtype, &result), instruction.dtype), {}};
}

}  // namespace

bool SheetAlgebra::is_points(int64_t length) const { return contains(point_counts_, length); }

Dims SheetAlgebra::in_order(Dims axes, const Dims& shape) const {
  const auto rank_of = [&](int64_t axis) { return std::pair(is_points(shape[static_cast<int>(axis)]), axis); };
  std::sort(axes.begin(), axes.end(), [&](int64_t a, int64_t b) { return rank_of(a) < rank_of(b); });
  return axes;
}

Tensor SheetAlgebra::arranged(const Sheet& sheet, const Dims& axes) {
  if (sheet.axes == axes) return sheet.tensor;
  Dims order, shape;
  for (int64_t axis : axes) {
    const auto own = static_cast<int>(std::find(sheet.axes.begin(), sheet.axes.end(), axis) - sheet.axes.begin());
    if (own < sheet.axes.size()) order.push_back(own);
    shape.push_back(own < sheet.axes.size() ? sheet.tensor.shape()[own] : 1);
  }
  return ir::reshape(ir::permute(sheet.tensor, order), shape);
}

// Undefined where no identity applies.
Sheet SheetAlgebra::simplified(Opcode opcode, const std::vector<Sheet>& operands, const Dims& shape) const {
  const Sheet &a = operands.front(), &b = operands.back();
  const DType dtype = b.tensor.dtype();
  const bool is_real = kind_of(dtype) != Kind::complex;
  switch (opcode) {
    case Opcode::add:
      return is_nothing(a) ? b : is_nothing(b) ? a : Sheet();
    case Opcode::subtract:
      return is_nothing(b) ? a : is_nothing(a) ? elementwise(Opcode::negative, {b}, shape) : Sheet();
    case Opcode::negative:
      if (node_of(a).primitive == ir::Primitive::elementwise && node_of(a).code == static_cast<int64_t>(opcode)) {
        return {ir::Trace::active().tensor_of(node_of(a).operands[0]), a.axes};
      }
      [[fallthrough]];
    case Opcode::conj:
    case Opcode::real:
    case Opcode::imag:
      return is_nothing(a) ? Sheet{ir::nothing(result_type(opcode, dtype)), {}} : Sheet();
    case Opcode::multiply_or_zero:
      if (equals(a, 0) || equals(b, 0)) return {ir::nothing(dtype), {}};
      return equals(a, 1) ? b : equals(b, 1) ? a : Sheet();
    case Opcode::multiply:
      return is_real && equals(a, 1) ? b : is_real && equals(b, 1) ? a : Sheet();
    case Opcode::where:
      if (is_constant(a)) return equals(a, 0) ? b : operands[1];
      return id_of(b) == id_of(operands[1]) && b.axes == operands[1].axes ? b : Sheet();
    case Opcode::pow:
      if (equals(b, 0)) return {ir::constant(true, dtype), {}};
      if (equals(b, 1)) return a;
      if (equals(b, 2)) return elementwise(Opcode::multiply, {a, a}, shape);
      if (equals(b, 3)) return elementwise(Opcode::multiply, {elementwise(Opcode::multiply, {a, a}, shape), a}, shape);
      return {};
    default:
      return {};
  }
}

Sheet SheetAlgebra::elementwise(Opcode opcode, std::vector<Sheet> operands, const Dims& shape) const {
  if (Sheet simple = simplified(opcode, operands, shape); simple.tensor.defined()) return simple;
  if (std::all_of(operands.begin(), operands.end(), is_constant)) {
    return folded({Instruction::Kind::elementwise, result_type(opcode, operands.back().tensor.dtype()), 0, opcode},
                  operands);
  }
  const bool commutes = opcode == Opcode::add || opcode == Opcode::multiply || opcode == Opcode::multiply_or_zero;
  if (commutes && id_of(operands[0]) > id_of(operands[1])) std::swap(operands[0], operands[1]);

  Dims axes;
  for (const Sheet& operand : operands) axes = joined(axes, operand.axes);
  axes = in_order(axes, shape);
  std::vector<Tensor> tensors;
  for (const Sheet& operand : operands)
    tensors.push_back(operand.axes.empty() ? operand.tensor : arranged(operand, axes));
  return {ir::elementwise(opcode, tensors), axes};
}

Sheet SheetAlgebra::cast(const Sheet& x, DType dtype) {
  if (is_nothing(x)) return {ir::nothing(dtype), {}};
  return is_constant(x) ? folded({Instruction::Kind::cast, dtype}, {&x, 1}) : Sheet{ir::cast(x.tensor, dtype), x.axes};
}

Sheet SheetAlgebra::reduce(Opcode combine, const Sheet& x, const Dims& axes, const Dims& shape) const {
  if (axes.empty() || (combine == Opcode::add && is_nothing(x))) return x;
  const Dims all = joined(x.axes, axes), kept = filtered(all, [&](int64_t axis) { return !contains(axes, axis); });
  uint32_t mask = 0;
  for (int i = 0; i < all.size(); ++i) mask |= contains(axes, all[i]) ? 1U << i : 0;
  const Tensor terms = ir::broadcast(arranged(x, all), permuted(shape, all));
  return {ir::reshape(ir::reduce(combine, terms, mask), permuted(shape, kept)), kept};
}

Sheet SheetAlgebra::contract(Opcode product, Sheet a, Sheet b, const Dims& axes, const Dims& shape) const {
  const bool vanishes = product == Opcode::multiply_or_zero && (equals(a, 0) || equals(b, 0));
  if (vanishes || element_count(permuted(shape, axes)) == 0) return {ir::nothing(a.tensor.dtype()), {}};
  const auto is_shared = [&](int64_t axis) { return contains(a.axes, axis) && contains(b.axes, axis); };
  const auto free_axes = [&](const Sheet& x) {
    return in_order(filtered(x.axes, [&](int64_t axis) { return !contains(axes, axis) && !is_shared(axis); }), shape);
  };
  // An axis that only one side has is summed on that side first.
  const Dims inner = in_order(filtered(axes, is_shared), shape);
  const Dims of_b = filtered(axes, [&](int64_t axis) { return contains(b.axes, axis) && !is_shared(axis); });
  const Dims of_a = filtered(axes, [&](int64_t axis) { return !contains(b.axes, axis); });
  a = reduce(Opcode::add, a, of_a, shape);
  b = reduce(Opcode::add, b, of_b, shape);

  Dims rows = free_axes(a), columns = free_axes(b);
  if (inner.empty() || (rows.empty() && columns.empty())) {
    return reduce(Opcode::add, elementwise(product, {a, b}, shape), inner, shape);
  }
  if (!rows.empty() && is_points(shape[static_cast<int>(rows.back())])) {
    std::swap(a, b);
    std::swap(rows, columns);
  }
  const Dims batch =
      in_order(filtered(a.axes, [&](int64_t axis) { return is_shared(axis) && !contains(axes, axis); }), shape);
  const auto matrices = [&](const Sheet& x, const Dims& down, const Dims& across) {
    Dims lengths = permuted(shape, batch);
    lengths.push_back(element_count(permuted(shape, down)));
    lengths.push_back(element_count(permuted(shape, across)));
    return ir::reshape(arranged(x, joined(joined(batch, down), across)), lengths);
  };
  const Dims result = joined(joined(batch, rows), columns);
  return {ir::reshape(ir::matmul(matrices(a, rows, inner), matrices(b, inner, columns)), permuted(shape, result)),
          result};
}

}  // namespace suanzi
