// The operators, each as its C signature and the C++ call that it stands for.

#include <cmath>

#include "api/c/arguments.hpp"
#include "core/layout.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::c {
namespace {

static_assert(SUANZI_PAD_WRAP == static_cast<int>(PadMode::wrap));

Scalar complex_of(suanzi_complex128 value) { return std::complex(value.real, value.imag); }

// A whole number as an integer, which an integer dtype can take.
Scalar exact(double value) {
  return std::trunc(value) == value && std::abs(value) < 0x1p63 ? Scalar(static_cast<int64_t>(value)) : Scalar(value);
}

Tensor bound_of(const Tensor& x, const char* name, suanzi_tensor bound) {
  return bound == nullptr ? Tensor() : tensor_like(x, name, bound);
}

Tensor chosen(const Tensor& condition, const Tensor& a, suanzi_tensor b) {
  const Tensor& otherwise = tensor_like(a, "b", b);
  if (condition.dtype() != DType::boolean) {
    fail(ErrorKind::type_mismatch, "condition is ", condition.dtype(), ", but must be bool");
  }
  return where(condition, a, otherwise);
}

PadMode mode_of(suanzi_pad_mode mode) {
  require_enumerator("mode", mode, SUANZI_PAD_WRAP);
  return static_cast<PadMode>(mode);
}

std::vector<int64_t> positions_of(const int64_t* positions, int count) {
  const auto given = span_of("positions", positions, count);
  return {given.begin(), given.end()};
}

std::vector<Tensor> unstacked(const Tensor& x, int64_t axis, int64_t capacity) {
  const int64_t length = x.shape()[normal_axis(axis, x.ndim())];
  if (capacity < length) fail(ErrorKind::out_of_range, "capacity is ", capacity, ", but the axis has length ", length);
  return unstack(x, axis);
}

}  // namespace
}  // namespace suanzi::c

using namespace suanzi;
using namespace suanzi::c;

// `result` is an expression in the parameters that follow it. The assertion keeps suanzi.h in step.
#define DEFINE(name, result, ...)                                \
  static_assert(std::is_function_v<decltype(suanzi_##name)>);    \
  suanzi_status suanzi_##name(__VA_ARGS__, suanzi_tensor* out) { \
    return produce(__func__, out, [&] { return result; });       \
  }

// The same, with a first parameter that `result` sees as the Tensor `first`. It is checked before the others.
#define DEFINE_ON(first, name, result, ...)                                         \
  DEFINE(                                                                           \
      name, [&](const Tensor& first) { return result; }(tensor_of(#first, handle)), \
      suanzi_tensor handle __VA_OPT__(, ) __VA_ARGS__)

#define SHAPE const int64_t *shape, int rank
#define AXES const int64_t *axes, int count
#define PLACE suanzi_dtype dtype, suanzi_device device

// clang-format off

// Creation.
#define FILLED(name)                                                                                  \
  DEFINE(name, name(dims_of("shape", shape, rank), dtype_of(dtype), device_of(device)), SHAPE, PLACE) \
  DEFINE_ON(x, name##_like, name##_like(x))
FILLED(empty)
FILLED(zeros)
FILLED(ones)
DEFINE(full, full(dims_of("shape", shape, rank), scalar_of(value, dtype_of(dtype)), dtype_of(dtype), device_of(device)),
       SHAPE, const void* value, PLACE)
DEFINE_ON(x, full_like, full_like(x, scalar_of(value, x.dtype())), const void* value)
DEFINE(eye, eye(rows, columns, k, dtype_of(dtype), device_of(device)), int64_t rows, int64_t columns, int64_t k, PLACE)
DEFINE(arange, arange(exact(start), exact(stop), exact(step), dtype_of(dtype), device_of(device)),
       double start, double stop, double step, PLACE)
DEFINE(linspace, linspace(start, stop, count, endpoint, dtype_of(dtype), device_of(device)),
       double start, double stop, int64_t count, bool endpoint, PLACE)
DEFINE(meshgrid, meshgrid(tensors_of("axes", axes, count), matrix_indexing ? GridIndexing::ij : GridIndexing::xy),
       const suanzi_tensor* axes, int count, bool matrix_indexing)

#define RANDOM(name, function, Parameter, converted)                                                            \
  DEFINE(name, suanzi::random::function(dims_of("shape", shape, rank), converted(first), converted(second),     \
                                        dtype_of(dtype), seed_of(seed), device_of(device)),                     \
         SHAPE, Parameter first, Parameter second, const suanzi_seed* seed, PLACE)
RANDOM(random_uniform, uniform, double, double)
RANDOM(random_uniform_complex, uniform, suanzi_complex128, complex_of)
RANDOM(random_normal, normal, double, double)
DEFINE(random_permutation, suanzi::random::permutation(count, seed_of(seed), device_of(device)),
       int64_t count, const suanzi_seed* seed, suanzi_device device)
DEFINE(random_sobol,
       suanzi::random::sobol(count, dimensions, scramble, dtype_of(dtype), seed_of(seed), device_of(device)),
       int64_t count, int64_t dimensions, bool scramble, const suanzi_seed* seed, PLACE)

// Functions of one tensor, and of two.
#define UNARY(name, ...) DEFINE_ON(x, name, suanzi::name(x))
#define BINARY(name, ...) DEFINE_ON(a, name, suanzi::name(a, tensor_like(a, "b", b)), suanzi_tensor b)
SUANZI_UNARY_OPERATORS(UNARY)
SUANZI_BINARY_OPERATORS(BINARY)
UNARY(selu)
UNARY(real)
UNARY(imag)
UNARY(as_real)
UNARY(as_complex)
UNARY(copy)
BINARY(matmul)

DEFINE_ON(condition, where, chosen(condition, tensor_of("a", a), b), suanzi_tensor a, suanzi_tensor b)
DEFINE_ON(x, clip, clip(x, bound_of(x, "low", low), bound_of(x, "high", high)), suanzi_tensor low, suanzi_tensor high)
DEFINE_ON(x, scale, scale(x, tensor_like(x, "scale", factor), tensor_like(x, "bias", bias)),
          suanzi_tensor factor, suanzi_tensor bias)
DEFINE_ON(x, elu, elu(x, alpha, scale, input_scale), double alpha, double scale, double input_scale)
DEFINE_ON(x, celu, celu(x, alpha), double alpha)
DEFINE_ON(x, power, power(x, exponent, scale, shift), double exponent, double scale, double shift)

// Views.
DEFINE_ON(x, reshape, reshape(x, dims_of("shape", shape, rank)), SHAPE)
DEFINE_ON(x, broadcast_to, broadcast_to(x, dims_of("shape", shape, rank)), SHAPE)
DEFINE_ON(x, squeeze, squeeze(x, axes_of(axes, count)), AXES)
DEFINE_ON(x, flip, flip(x, axes_of(axes, count)), AXES)
DEFINE_ON(x, expand_dims, expand_dims(x, {axis}), int64_t axis)
DEFINE_ON(x, permute_dims, permute_dims(x, dims_of("axes", axes, count)), AXES)
DEFINE_ON(x, moveaxis, moveaxis(x, {source}, {destination}), int64_t source, int64_t destination)
DEFINE_ON(x, slice, slice(x, dims_of("begin", begin, rank), dims_of("size", size, rank),
                          step == nullptr ? Dims::filled(rank, 1) : dims_of("step", step, rank)),
          const int64_t* begin, const int64_t* size, const int64_t* step, int rank)
DEFINE_ON(x, diagonal, diagonal(x, offset, axis1, axis2), int64_t offset, int64_t axis1, int64_t axis2)
DEFINE_ON(x, split, split(x, sections, axis), int64_t sections, int64_t axis)
DEFINE_ON(x, split_at, split(x, positions_of(positions, count), axis),
          const int64_t* positions, int count, int64_t axis)
DEFINE_ON(x, unstack, unstacked(x, axis, capacity), int64_t axis, int64_t capacity)

// Copies.
DEFINE_ON(x, astype, astype(x, dtype_of(dtype)), suanzi_dtype dtype)
DEFINE(concat, concat(tensors_of("parts", parts, count), axis), const suanzi_tensor* parts, int count, int64_t axis)
DEFINE(stack, stack(tensors_of("parts", parts, count), axis), const suanzi_tensor* parts, int count, int64_t axis)
DEFINE_ON(x, roll, roll(x, dims_of("shifts", shifts, count), axes_of(axes, axes == nullptr ? 0 : count)),
          const int64_t* shifts, AXES)
DEFINE_ON(x, take, take(x, tensor_of("indices", indices), axis), suanzi_tensor indices, int64_t axis)
DEFINE_ON(x, pad, pad(x, dims_of("before", before, rank), dims_of("after", after, rank), mode_of(mode),
                      value == nullptr ? Scalar(false) : scalar_of(value, x.dtype())),
          const int64_t* before, const int64_t* after, int rank, suanzi_pad_mode mode, const void* value)
#define REFLECTION(name, widths) \
  DEFINE_ON(x, name, name(x, dims_of("padding", padding, widths)), const int64_t padding[widths])
REFLECTION(reflection_pad1d, 2)
REFLECTION(reflection_pad2d, 4)
REFLECTION(reflection_pad3d, 6)

// Reductions and products.
#define REDUCTION(name) DEFINE_ON(x, name, suanzi::name(x, axes_of(axes, count), keepdims), AXES, bool keepdims)
REDUCTION(sum)
REDUCTION(prod)
REDUCTION(mean)
REDUCTION(max)
REDUCTION(min)
REDUCTION(any)
REDUCTION(all)
DEFINE_ON(x, var, var(x, axes_of(axes, count), keepdims, correction), AXES, bool keepdims, double correction)
DEFINE_ON(x, std, stddev(x, axes_of(axes, count), keepdims, correction), AXES, bool keepdims, double correction)
DEFINE_ON(x, norm,
          linalg::norm(x, order == nullptr ? std::nullopt : std::optional(*order), axes_of(axes, count), keepdims),
          const double* order, AXES, bool keepdims)
DEFINE_ON(x, trace, trace(x, offset, axis1, axis2), int64_t offset, int64_t axis1, int64_t axis2)
DEFINE_ON(x, cumulative_sum, cumulative_sum(x, axis), int64_t axis)
DEFINE_ON(x, matrix_power, linalg::matrix_power(x, n), int64_t n)
DEFINE(einsum, einsum(not_null("equation", equation), tensors_of("operands", operands, count)),
       const char* equation, const suanzi_tensor* operands, int count)
