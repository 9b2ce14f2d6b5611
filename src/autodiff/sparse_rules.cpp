#include "autodiff/sparse_rules.hpp"

#include "core/fail.hpp"
#include "ir/primitives.hpp"
#include "ir/routine.hpp"
#include "ir/trace.hpp"
#include "ops/encoded/csr.hpp"
#include "ops/encoded/sparse.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"

namespace suanzi::autodiff {

Tensor sparse_product_tangent(const Step& step) {
  Tensor tangent;
  for (const size_t factor : {2, 3}) {
    if (!step.carried[factor].defined()) continue;
    Tensors operands = step.operands;
    operands[factor] = step.carried[factor];
    tangent = plus(tangent, ir::Trace::active().emit_like(step.node, operands));
  }
  return tangent;
}

Tensor sparse_product_adjoint(const ir::Node& node, const Tensors& operands, size_t position, const Tensor& cotangent) {
  const encoded::Csr matrix{operands[0], operands[1], !ir::Trace::active().device().is_cpu()};
  const Tensor &own = operands[position], other = conj(operands[5 - position]);
  const auto rows = [&] { return own.shape()[own.ndim() - 2]; };
  if (static_cast<Routine>(node.code) == Routine::sampled_matmul) {
    return matrix.multiply(cotangent, other, rows(), position == 3);
  }
  const bool transposed = node.attributes[0] != 0;
  if (position == 3) return matrix.multiply(other, cotangent, rows(), !transposed);
  return transposed ? matrix.sample(other, cotangent) : matrix.sample(cotangent, other);
}

Tensors stored_values(const Tensors& tensors) {
  Tensors values;
  for (const Tensor& x : tensors) values.push_back(x.defined() && x.is_sparse() ? sparse::values(x) : x);
  return values;
}

Tensors on_patterns(const Tensors& models, Tensors values) {
  for (size_t i = 0; i < models.size(); ++i) {
    if (models[i].defined() && models[i].is_sparse()) values[i] = encoding_of(models[i])->with_parts({values[i]});
  }
  return values;
}

Tensors at_patterns(const Tensors& models, Tensors tensors) {
  for (size_t i = 0; i < std::min(models.size(), tensors.size()); ++i) {
    if (!models[i].is_sparse()) continue;
    if (tensors[i].shape() != models[i].shape()) {
      fail(ErrorKind::dimensions_mismatch, "a cotangent has shape ", tensors[i].shape(), ", but must have ",
           models[i].shape());
    }
    const encoded::Pattern& pattern = *encoded::sparse_of(models[i]).pattern;
    tensors[i] = ir::broadcast(encoded::values_at(tensors[i], pattern), {pattern.count()});
  }
  return tensors;
}

void match_patterns(Tensors& arguments, Tensors& tangents) {
  for (size_t i = 0; i < std::min(arguments.size(), tangents.size()); ++i) {
    Tensor &argument = arguments[i], &tangent = tangents[i];
    if (argument.is_sparse() && tangent.is_sparse() &&
        *encoded::sparse_of(argument).pattern == *encoded::sparse_of(tangent).pattern) {
      tangent = sparse::values(tangent);
    } else if (argument.is_sparse()) {
      argument = to_dense(argument);
    }
  }
}

Function of_stored_values(const Function& f, const Tensors& arguments, Tensors& returned) {
  return [&](const Tensors& values) {
    Results results = f(on_patterns(arguments, values));
    returned = std::exchange(results.values, stored_values(results.values));
    return results;
  };
}

}  // namespace suanzi::autodiff
