#include "autodiff/fourier_rules.hpp"

#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ir/trace.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::autodiff {
namespace {

// Multiplies the frequencies that stand for their mirror images too, in the half spectrum of a real line of `length`.
Tensor weighted(const Tensor& spectrum, int64_t length, double weight) {
  const Tensor k = ir::iota({spectrum.shape().back()});
  const Tensor is_paired = logical_and(greater(k, 0), less(k, (length + 1) / 2));
  return scaled(spectrum, where(is_paired, ir::constant(weight, spectrum.dtype()), ir::constant(1, spectrum.dtype())));
}

}  // namespace

Tensor fourier_tangent(const Step& step) { return ir::Trace::active().emit_like(step.node, step.carried); }

// The transform of the opposite sign, with the same scaling. irfft counts most frequencies twice, and rfft once.
Tensor fourier_adjoint(const ir::Node& node, const Tensor& operand, const Tensor& cotangent) {
  const auto opposite = [&](Routine routine, const Tensor& x) {
    return ir::routine(routine, {x}, operand.dtype(), operand.shape(),
                       {node.attributes[0], -node.attributes[1], node.attributes[2]});
  };
  switch (static_cast<Routine>(node.code)) {
    case Routine::rfft:
      return opposite(Routine::irfft, weighted(cotangent, operand.shape().back(), 0.5));
    case Routine::irfft:
      return weighted(opposite(Routine::rfft, cotangent), node.shape.back(), 2);
    default:
      return opposite(Routine::fft, cotangent);
  }
}

}  // namespace suanzi::autodiff
