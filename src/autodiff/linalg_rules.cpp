#include "autodiff/linalg_rules.hpp"

#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ops/views.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::autodiff {
namespace {

// a @ b, in which a zero silences an infinity.
Tensor product(const Tensor& a, const Tensor& b) {
  const uint32_t inner = 1U << (a.ndim() - 1);
  return squeeze(ir::contract(Opcode::multiply_or_zero, expand_dims(a, {-1}), expand_dims(b, {-3}), inner), -2);
}

Tensor solution(const Tensor& a, const Tensor& b, int64_t refuses_singular) {
  return ir::routine(Routine::solve, {a, b}, b.dtype(), b.shape(), {refuses_singular});
}

Tensor column_sums(const Tensor& x) { return ir::reduce(Opcode::add, x, 1U << (x.ndim() - 2)); }

// Whether each entry is the one of its column that the routine made real.
Tensor anchors_of(const Tensor& vectors) {
  const Tensor fixed = ir::stop_gradient(vectors), squares = square(real(fixed)) + square(imag(fixed));
  const Tensor large = greater_equal(squares, max(squares, -2, true) * kEigAnchor);
  const int64_t order = vectors.shape().back();
  const Tensor rows = ir::iota({order, 1});
  return equal(rows, min(where(large, rows, order), -2, true));
}

}  // namespace

// In the basis of the vectors, a's tangent moves the values by its diagonal, and mixes the vectors by the rest.
Tensor eig_tangent(const Step& step) {
  const int rows = step.result.ndim() - 2;
  const int64_t order = step.node.shape.back();
  const Tensor values = narrow(step.result, rows, 0, 1), vectors = narrow(step.result, rows, 1, order);
  const Tensor change = solution(vectors, product(ir::cast(step.carried[0], step.node.dtype), vectors), false);

  const Tensor same = equal(ir::iota({order, 1}), ir::iota({1, order}));
  const Tensor gaps = where(same, 1, values - moveaxis(values, {-1}, {-2}));
  const Tensor mixed = product(vectors, scaled(change, where(same, 0, 1 / gaps)));

  // A multiple of each vector is taken away, so that its norm stays 1 and its anchor stays real.
  const Tensor anchors = ir::cast(anchors_of(vectors), real_type(step.node.dtype));
  const Tensor growth = column_sums(real(scaled(mixed, conj(vectors))));
  const Tensor turn = scaled(column_sums(scaled(imag(mixed), anchors)), 1 / column_sums(real(vectors) * anchors));
  const Tensor parts[] = {expand_dims(ir::diagonal(change), {-2}), mixed - scaled(complex(growth, turn), vectors)};
  return ir::concat(parts, rows);
}

Tensor solve_tangent(const Step& step) {
  const Tensor from_a = step.carried[0].defined() ? -product(step.carried[0], step.result) : Tensor();
  return solution(step.operands[0], plus(step.carried[1], from_a), step.node.attributes[0]);
}

Tensor solve_adjoint(const ir::Node& node, const Tensor& a, const Tensor& cotangent) {
  // Conjugating b and x leaves a as a view, which one factoring serves however far it is broadcast.
  return conj(solution(moveaxis(a, {-1}, {-2}), conj(cotangent), node.attributes[0]));
}

}  // namespace suanzi::autodiff
