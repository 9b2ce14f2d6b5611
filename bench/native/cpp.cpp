#include "call.hpp"

namespace bench {
namespace {

using namespace suanzi;
using Operator = Tensor (*)(const Arguments&);

Axes axes_of(const Arguments& a) { return a.integers.empty() ? Axes() : Axes(a.integers); }

std::map<std::string, Operator> operators() {
  std::map<std::string, Operator> all;
  // The expression sees the arguments as `a`, their inputs as `x` and their integers as `n`.
#define ROW(name, ...)                           \
  all[name] = [](const Arguments& a) -> Tensor { \
    [[maybe_unused]] const auto& x = a.inputs;   \
    [[maybe_unused]] const auto& n = a.integers; \
    return __VA_ARGS__;                          \
  };
#define UNARY(name, ...) ROW(#name, suanzi::name(x[0]))
#define BINARY(name, ...) ROW(#name, suanzi::name(x[0], x[1]))
#define TERNARY(name) ROW(#name, suanzi::name(x[0], x[1], x[2]))
#define WITH_LIST(name) ROW(#name, suanzi::name(x[0], n))
#define REDUCTION(name) ROW(#name, suanzi::name(x[0], axes_of(a)))
#define FOURIER(name) ROW("fft." #name, fft::name(x[0]))
  // clang-format off
  SUANZI_UNARY_OPERATORS(UNARY) SUANZI_BINARY_OPERATORS(BINARY)
  UNARY(elu) UNARY(celu) UNARY(selu) UNARY(power) UNARY(copy) UNARY(trace) UNARY(zeros_like) UNARY(ones_like)
  UNARY(squeeze) UNARY(matrix_transpose) UNARY(flip) UNARY(diagonal) UNARY(real) UNARY(imag) UNARY(as_real)
  UNARY(as_complex) BINARY(matmul) TERNARY(where) TERNARY(clip) TERNARY(scale)
  WITH_LIST(reflection_pad1d) WITH_LIST(reflection_pad2d) WITH_LIST(reflection_pad3d) WITH_LIST(replication_pad1d)
  WITH_LIST(replication_pad2d) WITH_LIST(replication_pad3d) WITH_LIST(reshape) WITH_LIST(broadcast_to)
  WITH_LIST(expand_dims) WITH_LIST(permute_dims) WITH_LIST(roll)
  REDUCTION(sum) REDUCTION(prod) REDUCTION(mean) REDUCTION(var) REDUCTION(max) REDUCTION(min) REDUCTION(any)
  REDUCTION(all)
  FOURIER(fft) FOURIER(fft2) FOURIER(fftn) FOURIER(ifft) FOURIER(ifft2) FOURIER(ifftn) FOURIER(rfft) FOURIER(rfft2)
  FOURIER(rfftn) FOURIER(irfft) FOURIER(irfft2) FOURIER(irfftn) FOURIER(fftshift) FOURIER(ifftshift)
  ROW("threshold", threshold(x[0], n[0], n[1])) ROW("zeros", zeros(n, a.result.dtype()))
  ROW("ones", ones(n, a.result.dtype())) ROW("full", full(a.result.shape(), n.back(), a.result.dtype()))
  ROW("full_like", full_like(x[0], n[0])) ROW("eye", eye(n[0], {}, 0, a.result.dtype()))
  ROW("arange", arange(0, n[0], 1, a.result.dtype()))
  ROW("linspace", linspace(n[0], n[1], n[2], true, a.result.dtype())) ROW("meshgrid", meshgrid(x)[0])
  ROW("fft.fftfreq", fft::fftfreq(n[0], 1, a.result.dtype()))
  ROW("fft.rfftfreq", fft::rfftfreq(n[0], 1, a.result.dtype())) ROW("linalg.eig", linalg::eig(x[0]).values)
  ROW("linalg.eigvals", linalg::eigvals(x[0])) ROW("linalg.solve", linalg::solve(x[0], x[1]))
  ROW("linalg.inv", linalg::inv(x[0])) ROW("linalg.matrix_power", linalg::matrix_power(x[0], n[0]))
  ROW("linalg.norm", linalg::norm(x[0], {}, axes_of(a))) ROW("einsum", einsum(kEquation, x))
  ROW("pad", pad(x[0], a.alternate(0), a.alternate(1))) ROW("std", stddev(x[0], axes_of(a)))
  ROW("cumulative_sum", cumulative_sum(x[0], n[0])) ROW("astype", astype(x[0], a.result.dtype()))
  ROW("moveaxis", moveaxis(x[0], {n[0]}, {n[1]})) ROW("slice", slice(x[0], n.range(0, 3), n.range(3, 6), n.range(6, 9)))
  ROW("split", split(x[0], n[0], n[1])[0]) ROW("unstack", unstack(x[0], n[0])[0]) ROW("concat", concat(x, n[0]))
  ROW("stack", stack(x, n[0])) ROW("take", take(x[0], x[1], n[0])) ROW("nonzero", nonzero(x[0])[0])
  return all;
  // clang-format on
}

}  // namespace

Call through_cpp(const std::string& name, const Arguments& arguments) {
  static const auto kOperators = operators();
  return [run = look_up(kOperators, name), &arguments](bool keeps) {
    const Tensor result = run(arguments);
    if (keeps) to_host(result, arguments.result.data());
  };
}

}  // namespace bench
