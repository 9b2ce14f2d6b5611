#pragma once

#include "suanzi/tensor.hpp"

// Sparse tensors, which every operator takes. Their entries are stored in row-major order with no index repeated, and
// never change. Values may be traced and differentiated; indices must be known when a function is traced.
namespace suanzi::sparse {

// How a tensor presents its indices. An operator's result has its first sparse operand's format, if its rank allows.
enum class Format : uint8_t { coo, csr };

// Both copy their arguments, take entries in any order, and sum those that repeat. The device is that of `values`.
// `indices` is [rank, count], and `values` is [count].
SUANZI_API Tensor coo(const Tensor& indices, const Tensor& values, const Dims& shape);
// Row i of the matrix has the columns `indices` and the `values` from indptr[i] up to indptr[i + 1].
SUANZI_API Tensor csr(const Tensor& indptr, const Tensor& indices, const Tensor& values, const Dims& shape);
// The elements of x that are not zero. A tensor that is sparse already keeps its entries.
SUANZI_API Tensor from_dense(const Tensor& x, Format format = Format::coo);
// x's indices with other values, one for each stored entry. Nothing is sorted or checked again.
SUANZI_API Tensor with_values(const Tensor& x, const Tensor& values);

// The rest refuse a tensor that is not sparse. Their results are read-only, and indices are int64.
SUANZI_API Format format(const Tensor& x);
SUANZI_API Tensor values(const Tensor& x);
// What the format's function takes: [rank, count] for COO, and the columns for CSR.
SUANZI_API Tensor indices(const Tensor& x);
// Of CSR only.
SUANZI_API Tensor indptr(const Tensor& x);

}  // namespace suanzi::sparse
