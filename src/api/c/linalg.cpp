// Eigenproblems and linear systems.

#include "suanzi/linalg.hpp"

#include "api/c/arguments.hpp"

using namespace suanzi;
using namespace suanzi::c;

suanzi_status suanzi_eig(suanzi_tensor a, suanzi_tensor* values, suanzi_tensor* vectors) {
  return call(__func__, [&] {
    not_null("values", values);
    not_null("vectors", vectors);
    const linalg::Eigensystem found = linalg::eig(tensor_of("a", a));
    const Tensor both[] = {found.values, found.vectors};
    suanzi_tensor handles[2];
    publish(both, handles);
    *values = handles[0];
    *vectors = handles[1];
  });
}

suanzi_status suanzi_eigvals(suanzi_tensor a, suanzi_tensor* out) {
  return produce(__func__, out, [&] { return linalg::eigvals(tensor_of("a", a)); });
}

suanzi_status suanzi_solve(suanzi_tensor a, suanzi_tensor b, suanzi_tensor* out) {
  return produce(__func__, out, [&] {
    const Tensor& matrix = tensor_of("a", a);
    return linalg::solve(matrix, tensor_like(matrix, "b", b));
  });
}

suanzi_status suanzi_inv(suanzi_tensor a, suanzi_tensor* out) {
  return produce(__func__, out, [&] { return linalg::inv(tensor_of("a", a)); });
}
