#include <algorithm>

#include "core/fail.hpp"
#include "ir/trace.hpp"
#include "ops/encoded/sparse.hpp"
#include "ops/promotion.hpp"
#include "ops/selection.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::sparse {
namespace {

using encoded::host_indices;
using encoded::span_of;
using encoded::sparse_of;

void check_values(const Tensor& values) {
  require_kinds("values", values.dtype(), kAnyKind);
  if (values.ndim() != 1) {
    fail(ErrorKind::dimensions_mismatch, "values has shape ", values.shape(), ", but must have one axis");
  }
}

void check_indices(std::string_view name, const Tensor& indices, const Dims& shape, std::string_view reason) {
  // An empty list has no dtype of its own.
  require_kinds(name, indices.dtype(), indices.size() == 0 ? kRealNumber : kInteger);
  if (indices.shape() != shape) {
    fail(ErrorKind::dimensions_mismatch, name, " has shape ", indices.shape(), ", but must have ", shape, ": ", reason);
  }
}

void check_range(std::span<const int64_t> indices, int axis, int64_t length) {
  const auto stray = std::ranges::find_if(indices, [&](int64_t index) { return index < 0 || index >= length; });
  if (stray == indices.end()) return;
  fail(ErrorKind::out_of_range, "entry ", stray - indices.begin(), " has index ", *stray,
       ", which is out of range for axis ", axis, " of length ", length);
}

void check_offsets(std::span<const int64_t> offsets, int64_t count) {
  if (offsets.front() != 0 || offsets.back() != count) {
    fail(ErrorKind::invalid_argument, "indptr runs from ", offsets.front(), " to ", offsets.back(),
         ", but must run from 0 to the number of values, ", count);
  }
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    fail(ErrorKind::invalid_argument, "indptr falls from ", fall[-1], " to ", *fall, " at position ",
         fall - offsets.begin(), ", but must never decrease");
  }
}

void check_format(Format format, const Dims& shape) {
  if (format == Format::csr && shape.size() != 2) {
    fail(ErrorKind::dimensions_mismatch, "the shape is ", shape, ", but CSR needs two axes");
  }
}

Tensor from_keys(const Tensor& keys, const Tensor& values, const Dims& shape, Format format) {
  const encoded::Regrouping regrouping(keys, element_count(shape));
  const Tensor ordered = regrouping(values);
  const bool has_moved = ordered.state() != values.state();
  return encoded::sparse_tensor(encoded::make_pattern(shape, regrouping.keys()),
                                has_moved ? to_dense(ordered) : encoded::owned(values), format);
}

// Indices that are made on the host, on the device of x.
template <class Make>
Tensor read(std::string_view name, const Tensor& x, const Make& make) {
  return named(name, [&] {
    const ir::Untraced untraced;
    return frozen(to_device(make(sparse_of(x)), x.device()));
  });
}

}  // namespace

Tensor coo(const Tensor& indices, const Tensor& values, const Dims& shape) {
  return named("coo", [&] {
    check_values(values);
    check_shape(shape, values.dtype());
    check_indices("indices", indices, {shape.size(), values.size()}, "a row for each axis and a column for each value");
    const Tensor keys = encoded::new_indices(values.size());
    const std::span<int64_t> key = span_of(keys);
    std::ranges::fill(key, 0);
    for (int axis = 0; axis < shape.size(); ++axis) {
      const Tensor coordinates = host_indices(index(indices, {axis}));
      const std::span<const int64_t> coordinate = span_of(coordinates);
      check_range(coordinate, axis, shape[axis]);
      for (size_t i = 0; i < key.size(); ++i) key[i] = key[i] * shape[axis] + coordinate[i];
    }
    return from_keys(keys, values, shape, Format::coo);
  });
}

Tensor csr(const Tensor& indptr, const Tensor& indices, const Tensor& values, const Dims& shape) {
  return named("csr", [&] {
    check_values(values);
    check_shape(shape, values.dtype());
    check_format(Format::csr, shape);
    check_indices("indptr", indptr, {shape[0] + 1}, "one more than there are rows");
    check_indices("indices", indices, values.shape(), "a column for each value");
    const Tensor offsets = host_indices(indptr), keys = host_indices(indices);
    const std::span<int64_t> offset = span_of(offsets), key = span_of(keys);
    check_offsets(offset, values.size());
    check_range(key, 1, shape[1]);
    for (int64_t row = 0; row < shape[0]; ++row) {
      for (int64_t i = offset[row]; i < offset[row + 1]; ++i) key[i] += row * shape[1];
    }
    return from_keys(keys, values, shape, Format::csr);
  });
}

Tensor from_dense(const Tensor& x, Format format) {
  return named("from_dense", [&] {
    require_kinds("x", x.dtype(), kAnyKind);
    check_format(format, x.shape());
    if (x.is_sparse()) return encoded::sparse_tensor(sparse_of(x).pattern, sparse_of(x).values(), format);
    const Tensor flat = reshape(to_dense(x), {x.size()}), positions = host_indices(nonzero_positions(flat));
    return encoded::sparse_tensor(encoded::make_pattern(x.shape(), positions), encoded::picked(flat, positions),
                                  format);
  });
}

Tensor with_values(const Tensor& x, const Tensor& values) {
  return named("with_values", [&] {
    const encoded::Sparse& model = sparse_of(x);
    check_values(values);
    if (values.size() != model.pattern->count()) {
      fail(ErrorKind::dimensions_mismatch, "there are ", values.size(), " values, but the tensor stores ",
           model.pattern->count());
    }
    return model.with(model.pattern, encoded::owned(values));
  });
}

Format format(const Tensor& x) {
  return named("format", [&] { return sparse_of(x).format; });
}

Tensor values(const Tensor& x) {
  return named("values", [&] { return sparse_of(x).values(); });
}

Tensor indices(const Tensor& x) {
  return read("indices", x, [](const encoded::Sparse& sparse) {
    const encoded::Pattern& pattern = *sparse.pattern;
    if (sparse.format == Format::csr) return pattern.coordinates(1);
    const Tensor all = empty({sparse.shape.size(), pattern.count()}, DType::int64);
    for (int axis = 0; axis < sparse.shape.size(); ++axis) assign(all, {axis}, pattern.coordinates(axis));
    return all;
  });
}

Tensor indptr(const Tensor& x) {
  return read("indptr", x, [](const encoded::Sparse& sparse) {
    if (sparse.format != Format::csr) fail(ErrorKind::type_mismatch, "the tensor is COO, but must be CSR");
    return sparse.pattern->rows({}).offsets;
  });
}

}  // namespace suanzi::sparse
