// The C interface of the draft T/CESA standard for common operators in AI scientific computing.
//
// Inputs come before outputs. An operator makes a new tensor, which the caller destroys. A call that fails writes
// nothing. The tensors of one call share a dtype and a device, and elementwise operands broadcast. Negative axes count
// from the end. Any function may be called from any thread; only writes to shared elements need the caller's ordering.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SUANZI_C_API extern "C" __attribute__((visibility("default")))
#else
#define SUANZI_C_API __attribute__((visibility("default")))
#endif

#define SUANZI_MAX_RANK 16

typedef enum suanzi_status {
  SUANZI_STATUS_SUCCESS,
  SUANZI_STATUS_TYPE_MISMATCH,
  SUANZI_STATUS_DIMENSIONS_MISMATCH,
  SUANZI_STATUS_UNINITIALIZED_OBJECT,  // a tensor is null, or has been destroyed
  SUANZI_STATUS_INVALID_ARGUMENT,
  SUANZI_STATUS_ALLOC_FAILED,
  SUANZI_STATUS_OUT_OF_RANGE,    // an axis or an index, or a buffer that is too small
  SUANZI_STATUS_INTERNAL_ERROR,  // a device is missing or has failed, or the library has
} suanzi_status;

typedef enum suanzi_dtype {
  SUANZI_BOOL,
  SUANZI_INT8,
  SUANZI_INT16,
  SUANZI_INT32,
  SUANZI_INT64,
  SUANZI_UINT8,
  SUANZI_UINT16,
  SUANZI_UINT32,
  SUANZI_UINT64,
  SUANZI_FLOAT16,
  SUANZI_BFLOAT16,
  SUANZI_FLOAT32,
  SUANZI_FLOAT64,
  SUANZI_COMPLEX64,
  SUANZI_COMPLEX128,
  SUANZI_STRING,  // made by suanzi_create_strings alone
} suanzi_dtype;

typedef enum suanzi_device_type { SUANZI_CPU, SUANZI_GPU } suanzi_device_type;
typedef struct suanzi_device {
  suanzi_device_type type;
  int index;
} suanzi_device;

typedef enum suanzi_storage { SUANZI_DENSE, SUANZI_COO, SUANZI_CSR } suanzi_storage;
typedef struct suanzi_layout {
  suanzi_storage storage;
  // One entry for each axis. `order` lists the axes from the one that varies fastest in memory; strides count elements.
  // Sparse entries are in row-major order, and have strides of 0. Quantised and string tensors give their codes'
  // layout.
  int64_t order[SUANZI_MAX_RANK];
  int64_t strides[SUANZI_MAX_RANK];
} suanzi_layout;

typedef struct suanzi_complex128 {
  double real;
  double imag;
} suanzi_complex128;

typedef struct suanzi_opaque_tensor* suanzi_tensor;

// Why the calling thread's latest failed call failed. Never null, and valid until that thread's next failure.
SUANZI_C_API const char* suanzi_error_message(void);
// The enumerator's name without SUANZI_, such as "STATUS_TYPE_MISMATCH".
SUANZI_C_API const char* suanzi_status_name(suanzi_status status);
SUANZI_C_API suanzi_status suanzi_device_count(suanzi_device_type type, int* count);
// Operators on a GPU return once they are queued. Reading waits for them, and so does this.
SUANZI_C_API suanzi_status suanzi_synchronize(suanzi_device device);

// ---- Tensors

// Copies dense host memory. `order` lists the axes from the one that varies fastest; null means rank - 1, ..., 0.
SUANZI_C_API suanzi_status suanzi_create(const void* data, suanzi_dtype dtype, const int64_t* shape, int rank,
                                         const int64_t* order, suanzi_device device, suanzi_tensor* out);
// Shares the caller's memory on `device`. Null strides mean row-major. `release`, unless null, is called once with
// `context` when the last tensor that sees the memory is destroyed. It is not called if this call fails.
SUANZI_C_API suanzi_status suanzi_wrap(void* data, suanzi_dtype dtype, const int64_t* shape, int rank,
                                       const int64_t* strides, suanzi_device device, void (*release)(void* context),
                                       void* context, suanzi_tensor* out);
// Destroying null does nothing. Memory lasts until the last view of it is destroyed.
SUANZI_C_API suanzi_status suanzi_destroy(suanzi_tensor x);

SUANZI_C_API suanzi_status suanzi_get_dtype(suanzi_tensor x, suanzi_dtype* dtype);
SUANZI_C_API suanzi_status suanzi_get_rank(suanzi_tensor x, int* rank);
// `shape` has room for `capacity` lengths.
SUANZI_C_API suanzi_status suanzi_get_shape(suanzi_tensor x, int capacity, int64_t* shape);
// The number of elements.
SUANZI_C_API suanzi_status suanzi_get_size(suanzi_tensor x, int64_t* size);
SUANZI_C_API suanzi_status suanzi_get_layout(suanzi_tensor x, suanzi_layout* layout);
SUANZI_C_API suanzi_status suanzi_get_device(suanzi_tensor x, suanzi_device* device);
// Copies the elements, densely and in suanzi_create's `order`, to host memory of `bytes` bytes.
SUANZI_C_API suanzi_status suanzi_read(suanzi_tensor x, const int64_t* order, size_t bytes, void* data);
// A view of x if it is there already, or else a copy.
SUANZI_C_API suanzi_status suanzi_to_device(suanzi_tensor x, suanzi_device device, suanzi_tensor* out);

// NumPy's indexing.
typedef enum suanzi_subscript_kind {
  SUANZI_SUBSCRIPT_ALL,      // :
  SUANZI_SUBSCRIPT_INTEGER,  // start
  SUANZI_SUBSCRIPT_RANGE,    // start:stop:step, clipped to the axis, so INT64_MAX and INT64_MIN reach its ends
  SUANZI_SUBSCRIPT_NEW_AXIS,
  SUANZI_SUBSCRIPT_ELLIPSIS,
  SUANZI_SUBSCRIPT_TENSOR,  // of integers, or a mask
} suanzi_subscript_kind;
typedef struct suanzi_subscript {
  suanzi_subscript_kind kind;
  int64_t start;
  int64_t stop;
  int64_t step;
  suanzi_tensor tensor;
} suanzi_subscript;

// x[subscripts]: a view, unless a subscript is a tensor.
SUANZI_C_API suanzi_status suanzi_index(suanzi_tensor x, const suanzi_subscript* subscripts, int count,
                                        suanzi_tensor* out);
// target[subscripts] = value, the one call that writes to an existing tensor. With no subscripts it fills all of it.
SUANZI_C_API suanzi_status suanzi_assign(suanzi_tensor value, const suanzi_subscript* subscripts, int count,
                                         suanzi_tensor target);
// A copy of x with `value` put at x[subscripts], or added there.
SUANZI_C_API suanzi_status suanzi_at_set(suanzi_tensor x, const suanzi_subscript* subscripts, int count,
                                         suanzi_tensor value, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_at_add(suanzi_tensor x, const suanzi_subscript* subscripts, int count,
                                         suanzi_tensor value, suanzi_tensor* out);

// ---- Creation. `value` points to one element of the result's dtype, in host memory.

SUANZI_C_API suanzi_status suanzi_empty(const int64_t* shape, int rank, suanzi_dtype dtype, suanzi_device device,
                                        suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_zeros(const int64_t* shape, int rank, suanzi_dtype dtype, suanzi_device device,
                                        suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_ones(const int64_t* shape, int rank, suanzi_dtype dtype, suanzi_device device,
                                       suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_full(const int64_t* shape, int rank, const void* value, suanzi_dtype dtype,
                                       suanzi_device device, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_empty_like(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_zeros_like(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_ones_like(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_full_like(suanzi_tensor x, const void* value, suanzi_tensor* out);
// Ones on the k-th diagonal.
SUANZI_C_API suanzi_status suanzi_eye(int64_t rows, int64_t columns, int64_t k, suanzi_dtype dtype,
                                      suanzi_device device, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_arange(double start, double stop, double step, suanzi_dtype dtype,
                                         suanzi_device device, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_linspace(double start, double stop, int64_t count, bool endpoint, suanzi_dtype dtype,
                                           suanzi_device device, suanzi_tensor* out);
// Gives `count` tensors. `matrix_indexing` is NumPy's "ij"; without it the first two axes swap.
SUANZI_C_API suanzi_status suanzi_meshgrid(const suanzi_tensor* axes, int count, bool matrix_indexing,
                                           suanzi_tensor* out);

// Names one sequence of random numbers, which is the same on every device. With a null seed each call differs.
typedef struct suanzi_seed {
  uint64_t key;
  uint64_t stream;
} suanzi_seed;

// From low up to, but without, high.
SUANZI_C_API suanzi_status suanzi_random_uniform(const int64_t* shape, int rank, double low, double high,
                                                 const suanzi_seed* seed, suanzi_dtype dtype, suanzi_device device,
                                                 suanzi_tensor* out);
// Each part lies between the matching parts of the bounds.
SUANZI_C_API suanzi_status suanzi_random_uniform_complex(const int64_t* shape, int rank, suanzi_complex128 low,
                                                         suanzi_complex128 high, const suanzi_seed* seed,
                                                         suanzi_dtype dtype, suanzi_device device, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_random_normal(const int64_t* shape, int rank, double mean, double deviation,
                                                const suanzi_seed* seed, suanzi_dtype dtype, suanzi_device device,
                                                suanzi_tensor* out);
// 0 to count - 1 shuffled, as int64.
SUANZI_C_API suanzi_status suanzi_random_permutation(int64_t count, const suanzi_seed* seed, suanzi_device device,
                                                     suanzi_tensor* out);
// The first points of Sobol's sequence, as [count, dimensions].
SUANZI_C_API suanzi_status suanzi_random_sobol(int64_t count, int64_t dimensions, bool scramble,
                                               const suanzi_seed* seed, suanzi_dtype dtype, suanzi_device device,
                                               suanzi_tensor* out);

// ---- Elementwise. elementwise.hpp gives each formula.

// clang-format off
#define SUANZI_UNARY(name) SUANZI_C_API suanzi_status name(suanzi_tensor x, suanzi_tensor* out);
SUANZI_UNARY(suanzi_negative) SUANZI_UNARY(suanzi_square) SUANZI_UNARY(suanzi_abs) SUANZI_UNARY(suanzi_sign)
SUANZI_UNARY(suanzi_is_positive) SUANZI_UNARY(suanzi_floor) SUANZI_UNARY(suanzi_ceil) SUANZI_UNARY(suanzi_round)
SUANZI_UNARY(suanzi_sqrt) SUANZI_UNARY(suanzi_exp) SUANZI_UNARY(suanzi_expm1) SUANZI_UNARY(suanzi_log)
SUANZI_UNARY(suanzi_log1p) SUANZI_UNARY(suanzi_sin) SUANZI_UNARY(suanzi_cos) SUANZI_UNARY(suanzi_tan)
SUANZI_UNARY(suanzi_sinh) SUANZI_UNARY(suanzi_cosh) SUANZI_UNARY(suanzi_tanh) SUANZI_UNARY(suanzi_atan)
SUANZI_UNARY(suanzi_erf) SUANZI_UNARY(suanzi_gamma) SUANZI_UNARY(suanzi_lgamma) SUANZI_UNARY(suanzi_sigmoid)
SUANZI_UNARY(suanzi_relu) SUANZI_UNARY(suanzi_softplus) SUANZI_UNARY(suanzi_silu) SUANZI_UNARY(suanzi_gelu)
SUANZI_UNARY(suanzi_selu) SUANZI_UNARY(suanzi_isnan) SUANZI_UNARY(suanzi_isfinite) SUANZI_UNARY(suanzi_logical_not)
SUANZI_UNARY(suanzi_bitwise_invert) SUANZI_UNARY(suanzi_conj) SUANZI_UNARY(suanzi_angle)
#undef SUANZI_UNARY

#define SUANZI_BINARY(name) SUANZI_C_API suanzi_status name(suanzi_tensor a, suanzi_tensor b, suanzi_tensor* out);
SUANZI_BINARY(suanzi_add) SUANZI_BINARY(suanzi_subtract) SUANZI_BINARY(suanzi_multiply) SUANZI_BINARY(suanzi_divide)
SUANZI_BINARY(suanzi_floor_divide) SUANZI_BINARY(suanzi_remainder) SUANZI_BINARY(suanzi_pow)
SUANZI_BINARY(suanzi_atan2) SUANZI_BINARY(suanzi_maximum) SUANZI_BINARY(suanzi_minimum) SUANZI_BINARY(suanzi_equal)
SUANZI_BINARY(suanzi_not_equal) SUANZI_BINARY(suanzi_less) SUANZI_BINARY(suanzi_less_equal)
SUANZI_BINARY(suanzi_greater) SUANZI_BINARY(suanzi_greater_equal) SUANZI_BINARY(suanzi_logical_and)
SUANZI_BINARY(suanzi_logical_or) SUANZI_BINARY(suanzi_logical_xor) SUANZI_BINARY(suanzi_bitwise_and)
SUANZI_BINARY(suanzi_bitwise_or) SUANZI_BINARY(suanzi_bitwise_xor) SUANZI_BINARY(suanzi_bitwise_left_shift)
SUANZI_BINARY(suanzi_bitwise_right_shift) SUANZI_BINARY(suanzi_complex) SUANZI_BINARY(suanzi_polar)
#undef SUANZI_BINARY
    // clang-format on

    // `condition` is bool.
    SUANZI_C_API suanzi_status
    suanzi_where(suanzi_tensor condition, suanzi_tensor a, suanzi_tensor b, suanzi_tensor* out);
// A null bound is no bound.
SUANZI_C_API suanzi_status suanzi_clip(suanzi_tensor x, suanzi_tensor low, suanzi_tensor high, suanzi_tensor* out);
// scale * x + bias
SUANZI_C_API suanzi_status suanzi_scale(suanzi_tensor x, suanzi_tensor scale, suanzi_tensor bias, suanzi_tensor* out);
// scale * (x > 0 ? x : alpha * expm1(x * input_scale))
SUANZI_C_API suanzi_status suanzi_elu(suanzi_tensor x, double alpha, double scale, double input_scale,
                                      suanzi_tensor* out);
// x > 0 ? x : alpha * expm1(x / alpha)
SUANZI_C_API suanzi_status suanzi_celu(suanzi_tensor x, double alpha, suanzi_tensor* out);
// (scale * x + shift) ^ power
SUANZI_C_API suanzi_status suanzi_power(suanzi_tensor x, double power, double scale, double shift, suanzi_tensor* out);

// ---- Complex numbers. The last four give views where they can.

SUANZI_C_API suanzi_status suanzi_is_complex(suanzi_tensor x, bool* answer);
SUANZI_C_API suanzi_status suanzi_real(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_imag(suanzi_tensor x, suanzi_tensor* out);
// The two parts along a new last axis, and back.
SUANZI_C_API suanzi_status suanzi_as_real(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_as_complex(suanzi_tensor x, suanzi_tensor* out);

// ---- Views, which share their input's memory. Where `count` axes are listed, 0 means all that apply.

// One length may be -1. It copies where strides cannot express the new shape.
SUANZI_C_API suanzi_status suanzi_reshape(suanzi_tensor x, const int64_t* shape, int rank, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_broadcast_to(suanzi_tensor x, const int64_t* shape, int rank, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_squeeze(suanzi_tensor x, const int64_t* axes, int count, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_flip(suanzi_tensor x, const int64_t* axes, int count, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_expand_dims(suanzi_tensor x, int64_t axis, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_permute_dims(suanzi_tensor x, const int64_t* axes, int rank, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_moveaxis(suanzi_tensor x, int64_t source, int64_t destination, suanzi_tensor* out);
// On each axis, every step-th element of the `size` that start at `begin`. Null steps are all 1.
SUANZI_C_API suanzi_status suanzi_slice(suanzi_tensor x, const int64_t* begin, const int64_t* size, const int64_t* step,
                                        int rank, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_diagonal(suanzi_tensor x, int64_t offset, int64_t axis1, int64_t axis2,
                                           suanzi_tensor* out);
// Gives `sections` equal parts.
SUANZI_C_API suanzi_status suanzi_split(suanzi_tensor x, int64_t sections, int64_t axis, suanzi_tensor* out);
// Cuts in front of each position, and gives count + 1 parts.
SUANZI_C_API suanzi_status suanzi_split_at(suanzi_tensor x, const int64_t* positions, int count, int64_t axis,
                                           suanzi_tensor* out);
// Gives a tensor for each index along the axis. `out` has room for `capacity`.
SUANZI_C_API suanzi_status suanzi_unstack(suanzi_tensor x, int64_t axis, int64_t capacity, suanzi_tensor* out);

// ---- Copies

SUANZI_C_API suanzi_status suanzi_copy(suanzi_tensor x, suanzi_tensor* out);
// Floats saturate to integers, with NaN as 0; integers wrap; complex numbers keep their real part.
SUANZI_C_API suanzi_status suanzi_astype(suanzi_tensor x, suanzi_dtype dtype, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_concat(const suanzi_tensor* parts, int count, int64_t axis, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_stack(const suanzi_tensor* parts, int count, int64_t axis, suanzi_tensor* out);
// One shift for each of `count` axes. With null axes, x rolls as if flattened.
SUANZI_C_API suanzi_status suanzi_roll(suanzi_tensor x, const int64_t* shifts, const int64_t* axes, int count,
                                       suanzi_tensor* out);
// `indices` are integers.
SUANZI_C_API suanzi_status suanzi_take(suanzi_tensor x, suanzi_tensor indices, int64_t axis, suanzi_tensor* out);

typedef enum suanzi_pad_mode {
  SUANZI_PAD_CONSTANT,
  SUANZI_PAD_REFLECT,
  SUANZI_PAD_SYMMETRIC,
  SUANZI_PAD_EDGE,
  SUANZI_PAD_WRAP,
} suanzi_pad_mode;

// NumPy's pad. `value` points to one element of x's dtype, or is null for zero.
SUANZI_C_API suanzi_status suanzi_pad(suanzi_tensor x, const int64_t* before, const int64_t* after, int rank,
                                      suanzi_pad_mode mode, const void* value, suanzi_tensor* out);
// (before, after) for each of the last 1, 2 or 3 axes, last axis first.
SUANZI_C_API suanzi_status suanzi_reflection_pad1d(suanzi_tensor x, const int64_t padding[2], suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_reflection_pad2d(suanzi_tensor x, const int64_t padding[4], suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_reflection_pad3d(suanzi_tensor x, const int64_t padding[6], suanzi_tensor* out);

// ---- Reductions over `count` axes, or over all if that is 0. Sums and products of integers have 64 bits.

// clang-format off
#define SUANZI_REDUCTION(name) \
  SUANZI_C_API suanzi_status name(suanzi_tensor x, const int64_t* axes, int count, bool keepdims, suanzi_tensor* out);
SUANZI_REDUCTION(suanzi_sum) SUANZI_REDUCTION(suanzi_prod) SUANZI_REDUCTION(suanzi_mean) SUANZI_REDUCTION(suanzi_max)
SUANZI_REDUCTION(suanzi_min) SUANZI_REDUCTION(suanzi_any) SUANZI_REDUCTION(suanzi_all)
#undef SUANZI_REDUCTION
    // clang-format on

    // The divisor is the number of elements less `correction`.
    SUANZI_C_API suanzi_status
    suanzi_var(suanzi_tensor x, const int64_t* axes, int count, bool keepdims, double correction, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_std(suanzi_tensor x, const int64_t* axes, int count, bool keepdims, double correction,
                                      suanzi_tensor* out);
// NumPy's norm. A null order gives the 2-norm of the elements, which for matrices is Frobenius's.
SUANZI_C_API suanzi_status suanzi_norm(suanzi_tensor x, const double* order, const int64_t* axes, int count,
                                       bool keepdims, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_trace(suanzi_tensor x, int64_t offset, int64_t axis1, int64_t axis2,
                                        suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_cumulative_sum(suanzi_tensor x, int64_t axis, suanzi_tensor* out);

// ---- Products. Leading axes are batches.

SUANZI_C_API suanzi_status suanzi_matmul(suanzi_tensor a, suanzi_tensor b, suanzi_tensor* out);
// For n >= 0.
SUANZI_C_API suanzi_status suanzi_matrix_power(suanzi_tensor x, int64_t n, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_einsum(const char* equation, const suanzi_tensor* operands, int count,
                                         suanzi_tensor* out);

// ---- Eigenproblems and linear systems. `a` is a batch of square matrices, whose entries must be finite.

// Both results are complex. Values ascend by real part, and column j of the vectors, of norm 1, belongs to value j.
SUANZI_C_API suanzi_status suanzi_eig(suanzi_tensor a, suanzi_tensor* values, suanzi_tensor* vectors);
SUANZI_C_API suanzi_status suanzi_eigvals(suanzi_tensor a, suanzi_tensor* out);
// The x for which a x = b. A b with one axis is a vector. These two refuse a singular a.
SUANZI_C_API suanzi_status suanzi_solve(suanzi_tensor a, suanzi_tensor b, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_inv(suanzi_tensor a, suanzi_tensor* out);

// ---- Sparse, quantised and string tensors. Only their creation and their parts have functions of their own: the
// operators take them like any other tensor, and suanzi_read gives the dense elements. They cannot be assigned to.

// Both copy their arguments, take entries in any order, and sum those that repeat. Indices are of any integer dtype.
// `indices` is [rank, count], and `values` is [count].
SUANZI_C_API suanzi_status suanzi_create_coo(suanzi_tensor indices, suanzi_tensor values, const int64_t* shape,
                                             int rank, suanzi_tensor* out);
// Row i has the columns `indices` and the `values` from indptr[i] up to indptr[i + 1].
SUANZI_C_API suanzi_status suanzi_create_csr(suanzi_tensor indptr, suanzi_tensor indices, suanzi_tensor values,
                                             int64_t rows, int64_t columns, suanzi_tensor* out);
// Converts between dense, COO and CSR storage. Of a dense tensor, the elements that are not zero are stored.
SUANZI_C_API suanzi_status suanzi_to_storage(suanzi_tensor x, suanzi_storage storage, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_is_sparse(suanzi_tensor x, bool* answer);
// What the storage's function takes, sorted and with no repeats. Indices are int64.
SUANZI_C_API suanzi_status suanzi_sparse_values(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_sparse_indices(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_sparse_indptr(suanzi_tensor x, suanzi_tensor* out);
// x's indices with other values.
SUANZI_C_API suanzi_status suanzi_sparse_with_values(suanzi_tensor x, suanzi_tensor values, suanzi_tensor* out);

// An element is an integer code that stands for (code - zero_point) * scale, so the tensor's dtype is float32.
typedef enum suanzi_qtype {
  SUANZI_QT_SYM_INT8,
  SUANZI_QT_ASYM_INT8,
  SUANZI_QT_SYM_PER_CHANNEL_INT8,
  SUANZI_QT_ASYM_UINT8,
  SUANZI_QT_SYM_INT16,
  SUANZI_QT_ASYM_INT16,
  SUANZI_QT_SYM_PER_CHANNEL_INT16,
  SUANZI_QT_ASYM_UINT16,
} suanzi_qtype;
typedef struct suanzi_quantization {
  suanzi_qtype type;
  suanzi_tensor scale;       // float32
  suanzi_tensor zero_point;  // int32, of the scale's shape
  int64_t axis;              // -1 unless the type is per channel
} suanzi_quantization;

// Rounds half to even, and saturates. `scale` is one number, or one for each channel; if it is null, the codes span
// zero and x's finite elements. A null `zero_point` is 0. Only the per-channel types read `axis`.
SUANZI_C_API suanzi_status suanzi_quantize(suanzi_tensor x, suanzi_qtype type, suanzi_tensor scale,
                                           suanzi_tensor zero_point, int64_t axis, suanzi_tensor* out);
// The same from existing codes, of the type's integer dtype. It needs a scale.
SUANZI_C_API suanzi_status suanzi_from_int_repr(suanzi_tensor x, suanzi_qtype type, suanzi_tensor scale,
                                                suanzi_tensor zero_point, int64_t axis, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_is_quantized(suanzi_tensor x, bool* answer);
SUANZI_C_API suanzi_status suanzi_dequantize(suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_int_repr(suanzi_tensor x, suanzi_tensor* out);
// The caller destroys the two tensors in it.
SUANZI_C_API suanzi_status suanzi_get_quantization(suanzi_tensor x, suanzi_quantization* quantization);

// Copies UTF-8 texts, in row-major order. `lengths` counts their bytes; if it is null, each ends at a NUL.
SUANZI_C_API suanzi_status suanzi_create_strings(const char* const* texts, const size_t* lengths, const int64_t* shape,
                                                 int rank, suanzi_device device, suanzi_tensor* out);
// Both arrays have room for `capacity`, and `lengths` may be null. Each text ends in a NUL, and lasts as long as x.
SUANZI_C_API suanzi_status suanzi_read_strings(suanzi_tensor x, int64_t capacity, const char** texts, size_t* lengths);

// ---- Backward calls. Each takes the gradient of the forward call's result and then that call's arguments, and gives
// each input's gradient, summed to the input's shape. Tensors are of a float or complex dtype. A complex gradient is
// d/dx + i d/dy. Of an input that its gradient does not depend on, only the dtype and shape are read.

// A null output is a gradient that is not wanted, and is not computed.
SUANZI_C_API suanzi_status suanzi_add_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,
                                               suanzi_tensor* a_gradient, suanzi_tensor* b_gradient);
SUANZI_C_API suanzi_status suanzi_subtract_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,
                                                    suanzi_tensor* a_gradient, suanzi_tensor* b_gradient);
SUANZI_C_API suanzi_status suanzi_multiply_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,
                                                    suanzi_tensor* a_gradient, suanzi_tensor* b_gradient);
SUANZI_C_API suanzi_status suanzi_divide_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,
                                                  suanzi_tensor* a_gradient, suanzi_tensor* b_gradient);
SUANZI_C_API suanzi_status suanzi_matmul_backward(suanzi_tensor gradient, suanzi_tensor a, suanzi_tensor b,
                                                  suanzi_tensor* a_gradient, suanzi_tensor* b_gradient);
SUANZI_C_API suanzi_status suanzi_scale_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor scale,
                                                 suanzi_tensor bias, suanzi_tensor* x_gradient,
                                                 suanzi_tensor* scale_gradient, suanzi_tensor* bias_gradient);
// These two take the forward call's result, y, in place of its input.
SUANZI_C_API suanzi_status suanzi_tanh_backward(suanzi_tensor gradient, suanzi_tensor y, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_sigmoid_backward(suanzi_tensor gradient, suanzi_tensor y, suanzi_tensor* out);

SUANZI_C_API suanzi_status suanzi_sin_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_cos_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_matrix_power_backward(suanzi_tensor gradient, suanzi_tensor x, int64_t n,
                                                        suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_copy_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);
// For these three the forward call's dtype or shape is the gradient's.
SUANZI_C_API suanzi_status suanzi_astype_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_broadcast_to_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_reshape_backward(suanzi_tensor gradient, suanzi_tensor x, suanzi_tensor* out);

SUANZI_C_API suanzi_status suanzi_squeeze_backward(suanzi_tensor gradient, suanzi_tensor x, const int64_t* axes,
                                                   int count, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_expand_dims_backward(suanzi_tensor gradient, suanzi_tensor x, int64_t axis,
                                                       suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_permute_dims_backward(suanzi_tensor gradient, suanzi_tensor x, const int64_t* axes,
                                                        int rank, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_slice_backward(suanzi_tensor gradient, suanzi_tensor x, const int64_t* begin,
                                                 const int64_t* size, const int64_t* step, int rank,
                                                 suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_sum_backward(suanzi_tensor gradient, suanzi_tensor x, const int64_t* axes, int count,
                                               bool keepdims, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_mean_backward(suanzi_tensor gradient, suanzi_tensor x, const int64_t* axes, int count,
                                                bool keepdims, suanzi_tensor* out);
// Gives `count` tensors.
SUANZI_C_API suanzi_status suanzi_concat_backward(suanzi_tensor gradient, const suanzi_tensor* parts, int count,
                                                  int64_t axis, suanzi_tensor* out);

// ---- Lazy Jacobians and Hessians, whose entries are computed when they are indexed, and then kept.

typedef struct suanzi_opaque_derivative* suanzi_derivative;

// A function to differentiate, written with this header's operators. It is called once, on a tensor that records what
// is done to it, and that cannot be read or assigned to. It puts its result in *y, and any auxiliary tensors in `aux`.
// Suanzi then destroys x and those handles, also if it fails. Its other handles are its own to destroy.
typedef suanzi_status (*suanzi_function)(suanzi_tensor x, void* context, suanzi_tensor* y, suanzi_tensor* aux);

// A Jacobian has y's shape and then x's, and a Hessian has y's and then x's twice. They copy x and whatever else f
// reads. f gives `aux_count` auxiliary tensors, which are not differentiated. If x and y are both complex,
// `holomorphic` must say that f'(z) exists. If f fails, its status is returned.
SUANZI_C_API suanzi_status suanzi_jacobian(suanzi_function f, void* context, suanzi_tensor x, int aux_count,
                                           bool holomorphic, suanzi_derivative* out);
SUANZI_C_API suanzi_status suanzi_hessian(suanzi_function f, void* context, suanzi_tensor x, int aux_count,
                                          bool holomorphic, suanzi_derivative* out);
// Destroying null does nothing.
SUANZI_C_API suanzi_status suanzi_derivative_destroy(suanzi_derivative derivative);
// Takes integers, ranges and an ellipsis; with no subscripts it gives every entry. A row costs one reverse pass and a
// column one forward pass, and whichever the subscripts need fewer of are computed.
SUANZI_C_API suanzi_status suanzi_derivative_index(suanzi_derivative derivative, const suanzi_subscript* subscripts,
                                                   int count, suanzi_tensor* out);
// f(x), and one of its auxiliary tensors.
SUANZI_C_API suanzi_status suanzi_derivative_value(suanzi_derivative derivative, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_derivative_aux(suanzi_derivative derivative, int position, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_derivative_get_dtype(suanzi_derivative derivative, suanzi_dtype* dtype);
SUANZI_C_API suanzi_status suanzi_derivative_get_rank(suanzi_derivative derivative, int* rank);
SUANZI_C_API suanzi_status suanzi_derivative_get_shape(suanzi_derivative derivative, int capacity, int64_t* shape);
// The rows and columns that have been computed so far.
SUANZI_C_API suanzi_status suanzi_derivative_get_passes(suanzi_derivative derivative, int64_t* passes);

// ---- Fourier transforms, as in NumPy. Half types give single precision, and bool and integers double.

// Which direction is divided by the number of points. ORTHO divides both by its square root.
typedef enum suanzi_fft_norm { SUANZI_FFT_BACKWARD, SUANZI_FFT_ORTHO, SUANZI_FFT_FORWARD } suanzi_fft_norm;

// Over the last two axes. rfft2 takes real numbers and keeps n / 2 + 1 frequencies of the last axis, and irfft2 makes
// 2 (m - 1) real numbers of m frequencies.
SUANZI_C_API suanzi_status suanzi_fft2(suanzi_tensor x, suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_ifft2(suanzi_tensor x, suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_rfft2(suanzi_tensor x, suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_irfft2(suanzi_tensor x, suanzi_fft_norm norm, suanzi_tensor* out);
// Over `count` axes, one or more, which are the last ones if `axes` is null. The input is cut or padded with zeros to
// fit a signal of `lengths`, unless that is null.
SUANZI_C_API suanzi_status suanzi_fftn(suanzi_tensor x, const int64_t* lengths, const int64_t* axes, int count,
                                       suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_ifftn(suanzi_tensor x, const int64_t* lengths, const int64_t* axes, int count,
                                        suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_rfftn(suanzi_tensor x, const int64_t* lengths, const int64_t* axes, int count,
                                        suanzi_fft_norm norm, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_irfftn(suanzi_tensor x, const int64_t* lengths, const int64_t* axes, int count,
                                         suanzi_fft_norm norm, suanzi_tensor* out);
// Moves the zero frequency to the middle of `count` axes, or of all if that is 0, and back.
SUANZI_C_API suanzi_status suanzi_fftshift(suanzi_tensor x, const int64_t* axes, int count, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_ifftshift(suanzi_tensor x, const int64_t* axes, int count, suanzi_tensor* out);
// The frequencies of a complex or a real transform of n points that are d apart.
SUANZI_C_API suanzi_status suanzi_fftfreq(int64_t n, double d, suanzi_dtype dtype, suanzi_device device,
                                          suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_rfftfreq(int64_t n, double d, suanzi_dtype dtype, suanzi_device device,
                                           suanzi_tensor* out);

// ---- Integrals. f takes float64 points as [points, dimensions] and gives [points, ...]; its `aux` is null. It is
// called many times, on the calling thread. It may read x and compute as it likes. Where there are many points it is
// offered one x that records: if it gets by with this header's operators they are fused, and if it fails, it is called
// as before.

// `bounds` is [dimensions, 2], and may be infinite. With n nodes on each axis, or if n is 0, adaptive: it meets
// max(atol, rtol * |value|), or fails. A null `error` is not wanted.
SUANZI_C_API suanzi_status suanzi_gauss(suanzi_function f, void* context, suanzi_tensor bounds, int64_t n, double rtol,
                                        double atol, suanzi_tensor* value, suanzi_tensor* error);

typedef enum suanzi_sampling { SUANZI_SAMPLING_PLAIN, SUANZI_SAMPLING_SOBOL } suanzi_sampling;
// The error is one standard error.
SUANZI_C_API suanzi_status suanzi_monte_carlo(suanzi_function f, void* context, suanzi_tensor bounds, int64_t n,
                                              const suanzi_seed* seed, suanzi_sampling method, suanzi_tensor* value,
                                              suanzi_tensor* error);

// Of samples at x, or if that is null, dx apart.
SUANZI_C_API suanzi_status suanzi_trapezoid(suanzi_tensor y, suanzi_tensor x, double dx, int64_t axis,
                                            suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_cumulative_trapezoid(suanzi_tensor y, suanzi_tensor x, double dx, int64_t axis,
                                                       bool include_initial, suanzi_tensor* out);

// ---- Fractional calculus, of order 0 < alpha < 2.

typedef enum suanzi_fractional_kind {
  SUANZI_FRACTIONAL_CAPUTO,
  SUANZI_FRACTIONAL_RIEMANN_LIOUVILLE,
  SUANZI_FRACTIONAL_GRUNWALD_LETNIKOV,  // for samples only
} suanzi_fractional_kind;

// Of an elementwise f, which is called as an integrand is. For a derivative its x always records. The rule has n nodes,
// or if n is 0, it is refined until it converges, or fails.
SUANZI_C_API suanzi_status suanzi_fractional_derivative(suanzi_function f, void* context, suanzi_tensor t, double alpha,
                                                        double lower, suanzi_fractional_kind kind, int64_t n,
                                                        suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_fractional_integral(suanzi_function f, void* context, suanzi_tensor t, double alpha,
                                                      double lower, int64_t n, suanzi_tensor* out);
// At each of the samples, which are dt apart, from the first.
SUANZI_C_API suanzi_status suanzi_fractional_derivative_sampled(suanzi_tensor y, double alpha, double dt, int64_t axis,
                                                                suanzi_fractional_kind kind, suanzi_tensor* out);
SUANZI_C_API suanzi_status suanzi_fractional_integral_sampled(suanzi_tensor y, double alpha, double dt, int64_t axis,
                                                              suanzi_tensor* out);
