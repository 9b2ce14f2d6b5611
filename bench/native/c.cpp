#include <memory>

#include "call.hpp"
#include "suanzi/suanzi.h"

namespace bench {
namespace {

// The arguments as C has them.
struct Handles {
  explicit Handles(const Arguments& a)
      : n(a.integers.begin()),
        count(a.integers.size()),
        dtype(static_cast<suanzi_dtype>(a.result.dtype())),
        before(a.alternate(0)),
        after(a.alternate(1)),
        one(suanzi::ones({}, a.result.dtype())) {
    for (const suanzi::Tensor& input : a.inputs) {
      check(suanzi_wrap(input.data(), static_cast<suanzi_dtype>(input.dtype()), input.shape().begin(), input.ndim(),
                        input.strides().begin(), {}, nullptr, nullptr, &x[inputs++]));
    }
  }
  Handles(const Handles&) = delete;
  ~Handles() {
    for (suanzi_tensor each : x) suanzi_destroy(each);
  }

  suanzi_tensor x[3] = {};
  int inputs = 0;
  const int64_t* n;
  int count;
  suanzi_dtype dtype;
  suanzi::Dims before, after;
  suanzi::Tensor one;
};

constexpr int kMostResults = 4;
constexpr int64_t kLastAxis = -1;
using Operator = suanzi_status (*)(const Handles&, suanzi_tensor* out);

std::map<std::string, Operator> operators() {
  std::map<std::string, Operator> all;
  // The arguments see the handles as `a`, their inputs as `x` and their integers as `n`.
#define NAMED(name, function, ...)                       \
  all[name] = [](const Handles& a, suanzi_tensor* out) { \
    [[maybe_unused]] const auto& x = a.x;                \
    [[maybe_unused]] const auto* n = a.n;                \
    return suanzi_##function(__VA_ARGS__, out);          \
  };
#define ROW(name, ...) NAMED(#name, name, __VA_ARGS__)
#define UNARY(name, ...) ROW(name, x[0])
#define BINARY(name, ...) ROW(name, x[0], x[1])
#define TERNARY(name) ROW(name, x[0], x[1], x[2])
#define WITH_LIST(name) ROW(name, x[0], n, a.count)
#define REDUCTION(name) ROW(name, x[0], n, a.count, false)
#define FOURIER(name)                                                             \
  NAMED("fft." #name, name##n, x[0], nullptr, &kLastAxis, 1, SUANZI_FFT_BACKWARD) \
  NAMED("fft." #name "2", name##2, x[0], SUANZI_FFT_BACKWARD)                     \
  NAMED("fft." #name "n", name##n, x[0], nullptr, nullptr, 3, SUANZI_FFT_BACKWARD)
  // clang-format off
  SUANZI_UNARY_OPERATORS(UNARY) SUANZI_BINARY_OPERATORS(BINARY)
  UNARY(selu) UNARY(copy) UNARY(zeros_like) UNARY(ones_like) UNARY(real) UNARY(imag) UNARY(as_real) UNARY(as_complex)
  BINARY(matmul) BINARY(tanh_backward) TERNARY(where) TERNARY(clip) TERNARY(scale)
  WITH_LIST(reshape) WITH_LIST(broadcast_to) WITH_LIST(squeeze) WITH_LIST(flip) WITH_LIST(permute_dims)
  REDUCTION(sum) REDUCTION(prod) REDUCTION(mean) REDUCTION(max) REDUCTION(min) REDUCTION(any) REDUCTION(all)
  FOURIER(fft) FOURIER(ifft) FOURIER(rfft) FOURIER(irfft)
  ROW(elu, x[0], 1, 1, 1) ROW(celu, x[0], 1) ROW(power, x[0], 1, 1, 0) ROW(zeros, n, a.count, a.dtype, {})
  ROW(ones, n, a.count, a.dtype, {}) ROW(full, n, a.count - 1, a.one.data(), a.dtype, {})
  ROW(full_like, x[0], a.one.data()) ROW(eye, n[0], n[0], 0, a.dtype, {})
  ROW(arange, 0, static_cast<double>(n[0]), 1, a.dtype, {})
  ROW(linspace, static_cast<double>(n[0]), static_cast<double>(n[1]), n[2], true, a.dtype, {})
  ROW(meshgrid, x, a.inputs, false) NAMED("fft.fftshift", fftshift, x[0], nullptr, 0)
  NAMED("fft.ifftshift", ifftshift, x[0], nullptr, 0) NAMED("fft.fftfreq", fftfreq, n[0], 1, a.dtype, {})
  NAMED("fft.rfftfreq", rfftfreq, n[0], 1, a.dtype, {}) NAMED("linalg.eigvals", eigvals, x[0])
  NAMED("linalg.solve", solve, x[0], x[1]) NAMED("linalg.inv", inv, x[0])
  NAMED("linalg.matrix_power", matrix_power, x[0], n[0]) NAMED("linalg.norm", norm, x[0], nullptr, n, a.count, false)
  ROW(einsum, kEquation, x, a.inputs)
  ROW(pad, x[0], a.before.begin(), a.after.begin(), a.before.size(), SUANZI_PAD_CONSTANT, nullptr)
  ROW(reflection_pad1d, x[0], n) ROW(reflection_pad2d, x[0], n) ROW(reflection_pad3d, x[0], n)
  ROW(var, x[0], n, a.count, false, 0) ROW(std, x[0], n, a.count, false, 0) ROW(trace, x[0], 0, -2, -1)
  ROW(cumulative_sum, x[0], n[0]) ROW(astype, x[0], a.dtype) ROW(expand_dims, x[0], n[0])
  ROW(moveaxis, x[0], n[0], n[1]) ROW(slice, x[0], n, n + 3, n + 6, 3) ROW(diagonal, x[0], 0, -2, -1)
  ROW(split, x[0], n[0], n[1]) ROW(unstack, x[0], n[0], kMostResults) ROW(concat, x, a.inputs, n[0])
  ROW(stack, x, a.inputs, n[0]) ROW(roll, x[0], n, nullptr, 1) ROW(take, x[0], x[1], n[0])
  all["linalg.eig"] = [](const Handles& a, suanzi_tensor* out) { return suanzi_eig(a.x[0], out, out + 1); };
  return all;
  // clang-format on
}

}  // namespace

Call through_c(const std::string& name, const Arguments& arguments) {
  static const auto kOperators = operators();
  const Operator run = look_up(kOperators, name);
  return [run, handles = std::make_shared<Handles>(arguments), &result = arguments.result](bool keeps) {
    suanzi_tensor out[kMostResults + 1] = {};
    check(run(*handles, out));
    if (keeps) check(suanzi_read(out[0], nullptr, result.size() * size_of(result.dtype()), result.data()));
    for (const suanzi_tensor* each = out; *each != nullptr; ++each) check(suanzi_destroy(*each));
  };
}

}  // namespace bench
