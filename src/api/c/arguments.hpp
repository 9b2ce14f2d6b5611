#pragma once

#include <span>
#include <vector>

#include "api/boundary.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/random.hpp"
#include "suanzi/suanzi.h"
#include "suanzi/tensor.hpp"

// Turns the C interface's arguments into the C++ ones, and results back into handles. Each refuses what it cannot turn.
namespace suanzi::c {

suanzi_status status_of(ErrorKind kind);

[[noreturn]] void refuse_null(const char* name);

template <class T>
T* not_null(const char* name, T* pointer) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

// Refuses a value of a C enum that is not from 0 to `last`.
void require_enumerator(const char* name, int value, int last);

template <class T>
std::span<const T> span_of(const char* name, const T* values, int count) {
  if (count < 0) fail(ErrorKind::invalid_argument, "the length of ", name, " is ", count, ", but must be 0 or more");
  return {count == 0 ? values : not_null(name, values), static_cast<size_t>(count)};
}

const Tensor& tensor_of(const char* name, suanzi_tensor handle);
// The standard has no promotion, so these two refuse unequal dtypes.
const Tensor& tensor_like(const Tensor& first, const char* name, suanzi_tensor handle);
std::vector<Tensor> tensors_of(const char* name, const suanzi_tensor* handles, int count);

Dims dims_of(const char* name, const int64_t* values, int count);
// All axes if there are none.
Axes axes_of(const int64_t* axes, int count);
DType dtype_of(suanzi_dtype dtype);
Device device_of(suanzi_device device);
// A fresh one for null.
random::Seed seed_of(const suanzi_seed* seed);
// One element of host memory.
Scalar scalar_of(const void* value, DType dtype);
std::vector<Index> indices_of(const suanzi_subscript* subscripts, int count);

// `shape` has room for `capacity` lengths.
void write_shape(const Dims& lengths, int capacity, int64_t* shape);
// Writes a new handle for each, or none at all.
void publish(std::span<const Tensor> tensors, suanzi_tensor* out);
void publish(Tensor tensor, suanzi_tensor* out);
void destroy(suanzi_tensor handle);
// Whether it was live.
bool destroy_if_live(suanzi_tensor handle);

template <class Body>
suanzi_status call(const char* function, const Body& body) {
  return api::guarded(function, status_of, body);
}

// For a body that returns a tensor, or a list of them.
template <class Body>
suanzi_status produce(const char* function, suanzi_tensor* out, const Body& body) {
  return call(function, [&] {
    not_null("out", out);
    publish(body(), out);
  });
}

}  // namespace suanzi::c
