#include <algorithm>
#include <utility>

#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/encoded/csr.hpp"
#include "ops/encoded/sparse.hpp"
#include "ops/promotion.hpp"
#include "ops/views.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::encoded {
namespace {

Dims batch_of(const Tensor& x) { return x.shape().range(0, std::max(x.ndim() - 2, 0)); }
int64_t inner_rows(const Tensor& b) { return b.shape()[std::max(b.ndim() - 2, 0)]; }

Dims joined(Dims first, const Dims& second) {
  for (int64_t length : second) first.push_back(length);
  return first;
}

Tensor with_batch(const Tensor& x, const Dims& batch) {
  return broadcast_to(x, joined(batch, x.shape().range(batch_of(x).size(), x.ndim())));
}

Dims product_shape(const Tensor& a, const Tensor& b) {
  Dims shape = broadcast_shapes(batch_of(a), batch_of(b));
  if (a.ndim() > 1) shape.push_back(a.shape()[a.ndim() - 2]);
  if (b.ndim() > 1) shape.push_back(b.shape().back());
  return shape;
}

// A batch of sparse matrices, along the diagonal of one.
Tensor block_diagonal(const Tensor& a) {
  const Dims blocks{element_count(batch_of(a)), a.shape()[a.ndim() - 2], a.shape().back()};
  const Dims shape{blocks[0] * blocks[1], blocks[0] * blocks[2]};
  check_shape(shape, a.dtype());
  const Sparse& sparse = sparse_of(a);
  const Tensor keys =
      Pattern(blocks, sparse.pattern->positions()).weighted({blocks[1] * shape[1] + blocks[2], shape[1], 1});
  return sparse.with(make_pattern(shape, keys), sparse.values());
}

// With `flips`, the transpose of that.
Tensor sparse_times_dense(Tensor a, Tensor b, bool flips, const Tensor& out) {
  const Dims shape = product_shape(a, b);
  if (a.ndim() > 2 && b.ndim() > 2) {
    const Dims batch = shape.range(0, shape.size() - 2);
    a = block_diagonal(with_batch(a, batch));
    b = reshape(with_batch(b, batch), {a.shape()[1], shape.back()});
  }
  const auto body = [&](const Tensor& offsets, const Tensor& columns, const Tensor& values, const Tensor& b) {
    const DType dtype = common_type({values, b});
    const DType wide = kind_of(dtype) < Kind::floating ? DType::int64 : compute_type(dtype);
    const auto batched = [&](const Tensor& x) { return ir::broadcast(x, joined(batch_of(b), x.shape())); };
    const Csr matrix{batched(offsets), batched(columns), !ir::Trace::active().device().is_cpu()};
    const Tensor dense = convert(b.ndim() == 1 ? expand_dims(b, {1}) : b, wide);
    const Tensor product = matrix.multiply(batched(convert(values, wide)), dense, offsets.size() - 1, false);
    const Tensor result = ir::reshape(product, shape);
    return ir::cast(flips ? matrix_transpose(result) : result, dtype);
  };
  const Sparse& sparse = sparse_of(a);
  const Pattern::Rows rows = sparse.pattern->rows(a.device());
  return Call("matmul").attr(shape).attr(flips).into(out).run(body, rows.offsets, rows.columns, sparse.values(), b);
}

// The product of two sparse matrices, or batches of them, as a sum over pairs of entries. It goes a few rows at a time,
// so that the pairs take little memory.
class SparseProduct {
 public:
  // `a` is [batch..., m, k], and `b` is [k, n] or has the same batch.
  SparseProduct(const Tensor& a, const Tensor& b)
      : a_(sparse_of(a)),
        b_(sparse_of(b)),
        m_(b.ndim() > 2 ? a.shape()[a.ndim() - 2] : INT64_MAX),
        k_(a.shape().back()),
        n_(b.shape().back()) {
    // Where most rows are empty, a table of them all would outgrow the entries.
    if (n_ > 0 && b.size() / n_ <= 4 * (a_.pattern->count() + b_.pattern->count())) {
      offsets_ = span_of(b_.pattern->rows({}).offsets);
    }
  }

  Tensor result(const Dims& shape) const {
    const DType dtype = common_type({a_.values(), b_.values()});
    check_shape(shape, dtype);
    const auto [stretches, most] = divide();
    require_room(text_of("the sparse product may have ", most, " entries"),
                 static_cast<double>(most) * (8 + size_of(dtype)), {});
    const auto widened = [&](const Tensor& x) {
      return x.dtype() == compute_type(dtype) ? x : astype(x, compute_type(dtype));
    };
    const Tensor left = widened(a_.values()), right = widened(b_.values());
    // Pages that are never written take no memory. A trace has no memory to write to, and joins its pieces instead.
    const Tensor positions = new_indices(most), values = empty({ir::is_tracing() ? 0 : most}, dtype, left.device());
    std::vector<Tensor> pieces{values};
    int64_t count = 0;
    for (const Stretch& stretch : stretches) {
      const Tensor sums = sum_pairs(stretch, left, right, span_of(positions).data() + count);
      pieces.push_back(astype(sums, dtype, ir::is_tracing() ? Tensor() : narrow(values, 0, count, sums.size())));
      count += sums.size();
    }
    const Tensor all = ir::is_tracing() ? concat(pieces) : trimmed(values, count);
    return a_.with(make_pattern(shape, trimmed(positions, count)), all);
  }

 private:
  static constexpr int64_t kPairsAtOnce = 1 << 20;

  // Whole rows of a's entries.
  struct Stretch {
    int64_t first, last, pairs;
  };
  // The row of b that one of a's entries meets, and that row's entries.
  struct Partners {
    int64_t row, first, last;
  };

  static Tensor trimmed(const Tensor& x, int64_t count) {
    const ir::Untraced untraced;
    return 2 * count < x.size() ? copy(narrow(x, 0, 0, count)) : narrow(x, 0, 0, count);
  }

  Partners partners_of(int64_t key) const {
    const int64_t row = key / k_ / m_ * k_ + key % k_;
    if (!offsets_.empty()) return {row, offsets_[row], offsets_[row + 1]};
    const std::span<const int64_t> keys = b_.pattern->keys();
    const auto place = [&](int64_t position) { return std::ranges::lower_bound(keys, position) - keys.begin(); };
    return {row, place(row * n_), place((row + 1) * n_)};
  }

  // The stretches, and a bound on the entries of the product.
  std::pair<std::vector<Stretch>, int64_t> divide() const {
    const std::span<const int64_t> keys = a_.pattern->keys();
    std::vector<Stretch> stretches;
    int64_t most = 0;
    for (int64_t i = 0; i < std::ssize(keys);) {
      if (stretches.empty() || stretches.back().pairs >= kPairsAtOnce) stretches.push_back({i, i, 0});
      int64_t pairs = 0;
      for (const int64_t end = (keys[i] / k_ + 1) * k_; i < std::ssize(keys) && keys[i] < end; ++i) {
        const Partners partners = partners_of(keys[i]);
        pairs += partners.last - partners.first;
      }
      stretches.back().last = i;
      stretches.back().pairs += pairs;
      most += std::min(pairs, n_);
    }
    return {stretches, most};
  }

  // Gives a stretch's values, and writes their positions.
  Tensor sum_pairs(const Stretch& stretch, const Tensor& left, const Tensor& right, int64_t* positions) const {
    cpu::allow_interrupt();
    const std::span<const int64_t> a_keys = a_.pattern->keys(), b_keys = b_.pattern->keys();
    const int64_t start = a_keys[stretch.first] / k_ * n_, end = (a_keys[stretch.last - 1] / k_ + 1) * n_;
    const Tensor keys = new_indices(stretch.pairs), lefts = new_indices(keys.size()), rights = new_indices(keys.size());
    int64_t *key = span_of(keys).data(), *from_a = span_of(lefts).data(), *from_b = span_of(rights).data();
    for (int64_t i = stretch.first; i < stretch.last; ++i) {
      const Partners partners = partners_of(a_keys[i]);
      const int64_t shift = (a_keys[i] / k_ - partners.row) * n_ - start;
      for (int64_t j = partners.first; j < partners.last; ++j) {
        *key++ = b_keys[j] + shift;
        *from_a++ = i;
        *from_b++ = j;
      }
    }
    const Regrouping regrouping(keys, end - start);
    std::ranges::transform(span_of(regrouping.keys()), positions, [&](int64_t each) { return each + start; });
    return regrouping(picked(left, lefts) * picked(right, rights));
  }

  const Sparse &a_, &b_;
  const int64_t m_;  // the rows of a that meet one matrix of b
  const int64_t k_, n_;
  std::span<const int64_t> offsets_;
};

Tensor sparse_times_sparse(const Tensor& a, const Tensor& b) {
  const Dims shape = product_shape(a, b), batch = broadcast_shapes(batch_of(a), batch_of(b));
  const Tensor left = with_batch(a.ndim() == 1 ? reshape(a, {1, a.size()}) : a, batch);
  const Tensor right =
      b.ndim() > 2 ? with_batch(b, batch) : reshape(b, {inner_rows(b), b.ndim() == 1 ? 1 : b.shape()[1]});
  const Tensor product = SparseProduct(left, right).result(shape);
  return shape.empty() ? to_dense(product) : product;
}

}  // namespace

Tensor sparse_matmul(const Tensor& a, const Tensor& b, const Tensor& out) {
  if (a.is_sparse()) return b.is_sparse() ? sparse_times_sparse(a, b) : sparse_times_dense(a, b, false, out);
  const auto flipped = [](const Tensor& x) { return x.ndim() == 1 ? x : matrix_transpose(x); };
  return sparse_times_dense(flipped(b), flipped(a), a.ndim() > 1 && b.ndim() > 1, out);
}

}  // namespace suanzi::encoded
