#include "suanzi/linalg.hpp"

#include "families.hpp"

namespace suanzi::python {
namespace {

Tensor contract(std::string_view equation, const Rest<std::vector<Tensor>>& operands, const Tensor& out) {
  return einsum(equation, operands.value, out);
}

Tensor norm_of(const Tensor& x, const Argument& order, const Axes& axes, bool keepdims, const Tensor& out) {
  std::optional<double> number;
  if (!PyUnicode_Check(order.object)) {
    number = read<std::optional<double>>(order);
  } else if (view_of(order.object) != "fro") {
    refuse(ErrorKind::invalid_argument, "ord is " + repr_of(order.object) + "; it must be None, a number or 'fro'");
  } else if ((axes.is_all() ? x.ndim() : axes.list().size()) != 2) {
    refuse(ErrorKind::invalid_argument, "ord='fro' is a norm of matrices, so it needs two axes");
  }
  const Unlocked unlocked(is_large(x));
  return linalg::norm(x, number, axes, keepdims, out);
}

std::vector<Tensor> eig_of(const Tensor& a) {
  const auto [values, vectors] = linalg::eig(a);
  return {values, vectors};
}

}  // namespace

void add_linalg(const Module& module, const Module& submodule) {
  module.def<matmul>("matmul(a, b, *, out=None)",
                     "The matrix product a @ b over the last two axes; the others broadcast.\n\n"
                     "A vector counts as a row on the left and as a column on the right.");
  module.def<contract>("einsum(equation, *operands, out=None)",
                       "A sum of products in Einstein's notation, such as 'bij,bjk->bik', as in NumPy.\n\n"
                       "It takes any number of operands, ellipses and repeated labels, and chooses the order itself.",
                       Unlock::always);
  submodule.def<linalg::matrix_power>("matrix_power(x, n, *, out=None)",
                                      "x @ x @ ... @ x with n >= 0 factors, over the last two axes.");
  submodule.def<norm_of>("norm(x, ord: SupportsFloat | Literal['fro']=None, axis=None, keepdims=False, *, out=None)",
                         "A vector norm along one axis or a matrix norm over two, as in NumPy.\n\n"
                         "Without `ord` it is the 2-norm of the elements, which for matrices is Frobenius's.",
                         Unlock::never);
  submodule.def<eig_of>("eig(a) -> tuple[Tensor, Tensor]", "The results of suanzi.linalg.eig.", Unlock::always);
  submodule.def<linalg::eigvals>(
      "eigvals(a)", "The complex eigenvalues of square matrices, ascending by real and then imaginary part.",
      Unlock::always);
  submodule.def<linalg::solve>("solve(a, b)",
                               "The x for which a @ x == b. A singular a raises ValueError.\n\n"
                               "A b with one axis is a vector. Otherwise the axes before the last two broadcast.",
                               Unlock::always);
  submodule.def<linalg::inv>("inv(a)", "The inverses of square matrices. A singular one raises ValueError.",
                             Unlock::always);
}

}  // namespace suanzi::python
