#include "ops/encoded/sparse.hpp"

#include <algorithm>
#include <array>

#include "core/hash.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/views.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::encoded {
namespace {

constexpr int64_t kDropped = -1;

bool swaps_last_two(const Dims& axes) {
  const int last = axes.size() - 1;
  return axes[last] == last - 1 && std::is_sorted(axes.begin(), axes.end() - 1) && axes[last - 1] == last;
}

}  // namespace

Sparse::Sparse(SharedPattern pattern, const Tensor& values, sparse::Format format)
    : Encoding(Form::sparse, values.dtype(), pattern->shape(), {values}),
      pattern(std::move(pattern)),
      format(shape.size() == 2 ? format : sparse::Format::coo) {}

Tensor sparse_tensor(SharedPattern pattern, const Tensor& values, sparse::Format format) {
  check_shape(pattern->shape(), values.dtype());
  return encoded_tensor(std::make_shared<const Sparse>(std::move(pattern), values, format));
}

const Sparse& sparse_of(const Tensor& x) {
  if (!x.is_sparse()) fail(ErrorKind::type_mismatch, "the tensor is not sparse, but must be");
  return static_cast<const Sparse&>(*encoding_of(x));
}

Tensor Sparse::with(SharedPattern new_pattern, const Tensor& new_values) const {
  return sparse_tensor(std::move(new_pattern), new_values, format);
}

Tensor Sparse::regrouped(const Dims& new_shape, const Tensor& keys, const Tensor& new_values) const {
  const Regrouping regrouping(keys, element_count(new_shape));
  return with(make_pattern(new_shape, regrouping.keys()), regrouping(new_values));
}

bool Sparse::reads_like(const Encoding& other) const {
  const auto& that = static_cast<const Sparse&>(other);
  return format == that.format && *pattern == *that.pattern;
}

uint64_t Sparse::hash() const { return hash_with(pattern->hash(), static_cast<uint64_t>(format)); }

Tensor Sparse::decoded() const {
  const int64_t size = element_count(shape);
  require_room(text_of("a sparse tensor of shape ", shape, " in ", dtype, " would have to be made dense"),
               static_cast<double>(size) * size_of(dtype), values().device());
  // Adding to zeros has the cheaper derivative.
  const bool adds = values().is_traced() && kind_of(dtype) >= Kind::floating && !is_half(dtype);
  const auto body = [&](const Tensor& values, const Tensor& positions) {
    return ir::reshape(ir::scatter(zeros({size}, dtype), 0, std::array{positions}, values, adds), shape);
  };
  return Call("to_dense").attr(shape).run(body, values(), beside(pattern->positions(), values()));
}

Tensor Sparse::broadcast(const Dims& new_shape) const {
  const int lead = new_shape.size() - shape.size();
  const Dims strides = row_major_strides(new_shape);
  Dims copies = new_shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) copies[lead + axis] = 1;
  }
  const int64_t copy_count = element_count(copies), count = pattern->count();
  require_room(text_of("a sparse tensor would have to be repeated to shape ", new_shape),
               static_cast<double>(copy_count * count) * (8 + size_of(dtype)), {});
  const Tensor keys = new_indices(copy_count * count);
  std::span<int64_t> key = span_of(keys);
  if (!key.empty()) {
    const Tensor first = pattern->weighted(strides.range(lead, strides.size()));
    int64_t filled = std::ranges::copy(span_of(first), key.begin()).out - key.begin();
    for (int axis = copies.size() - 1; axis >= 0; --axis) {
      for (int64_t i = filled; i < filled * copies[axis]; ++i) key[i] = key[i - filled] + strides[axis];
      filled *= copies[axis];
    }
  }
  return regrouped(new_shape, keys, suanzi::reshape(broadcast_to(values(), {copy_count, count}), {keys.size()}));
}

Tensor Sparse::permute(const Dims& axes) const {
  const auto moved = [&](const Pattern::Permuted& permuted) { return with(permuted.pattern, permuted.move(values())); };
  if (!swaps_last_two(axes)) return moved(pattern->permuted_by(axes));
  if (values().is_traced()) return moved(pattern->transposed());
  return transposed_.get([&] {
    const ir::Untraced untraced;
    return moved(pattern->transposed());
  });
}

// `keys` has the new position, or kDropped, of each entry from `first` on.
Tensor Sparse::selected(const Dims& new_shape, int64_t first, const Tensor& keys) const {
  const std::span<const int64_t> key = span_of(keys);
  const int64_t count = keys.size() - std::ranges::count(key, kDropped);
  if (count == keys.size()) return regrouped(new_shape, keys, narrow(values(), 0, first, count));
  const Tensor kept = new_indices(count), sources = new_indices(count);
  int64_t *next_key = span_of(kept).data(), *next_source = span_of(sources).data();
  for (int64_t i = 0; i < std::ssize(key); ++i) {
    if (key[i] == kDropped) continue;
    *next_key++ = key[i];
    *next_source++ = first + i;
  }
  return regrouped(new_shape, kept, picked(values(), sources));
}

Tensor Sparse::slice(const Dims& start, const Dims& length, const Dims& step) const {
  if (length == shape && step == Dims::filled(step.size(), 1)) return with(pattern, values());
  // Only the entries between the slice's first and last corners are looked at.
  const Dims old_strides = row_major_strides(shape), strides = row_major_strides(length);
  int64_t lowest = 0, highest = element_count(length) == 0 ? -1 : 0;
  for (int axis = 0; axis < shape.size() && highest >= 0; ++axis) {
    const int64_t end = start[axis] + (length[axis] - 1) * step[axis];
    lowest += std::min(start[axis], end) * old_strides[axis];
    highest += std::max(start[axis], end) * old_strides[axis];
  }
  const std::span<const int64_t> keys = pattern->keys();
  const int64_t first = std::ranges::lower_bound(keys, lowest) - keys.begin();
  const int64_t last = std::ranges::upper_bound(keys, highest) - keys.begin();
  const auto new_position = [&](const Dims& index) {
    int64_t position = 0;
    for (int axis = 0; axis < index.size(); ++axis) {
      const int64_t distance = index[axis] - start[axis], steps = step[axis] == 1 ? distance : distance / step[axis];
      if (steps * step[axis] != distance || steps < 0 || steps >= length[axis]) return kDropped;
      position += steps * strides[axis];
    }
    return position;
  };
  return selected(length, first, pattern->map(first, last, new_position));
}

Tensor Sparse::diagonal() const {
  const Dims new_shape = shape.range(0, shape.size() - 1), strides = row_major_strides(new_shape);
  const auto new_position = [&](const Dims& index) {
    int64_t position = 0;
    for (int axis = 0; axis < strides.size(); ++axis) position += index[axis] * strides[axis];
    return index.back() == index[index.size() - 2] ? position : kDropped;
  };
  return selected(new_shape, 0, pattern->map(0, pattern->count(), new_position));
}

Tensor Sparse::reshape(const Dims& new_shape) const {
  if (new_shape.empty()) return suanzi::reshape(decoded(), {});
  return with(make_pattern(new_shape, pattern->positions()), values());
}

Tensor Sparse::concat(std::span<const Tensor> tensors, int axis) const {
  Dims new_shape = shape;
  new_shape[axis] = 0;
  std::vector<Tensor> all_values;
  for (const Tensor& tensor : tensors) {
    new_shape[axis] += tensor.shape()[axis];
    check_shape(new_shape, tensor.dtype());
    all_values.push_back(sparse_of(tensor).values());
  }
  const Tensor joined = suanzi::concat(all_values), keys = new_indices(joined.size());
  const Dims strides = row_major_strides(new_shape);
  int64_t* next = span_of(keys).data();
  for (int64_t start = 0; const Tensor& tensor : tensors) {
    const Tensor own = sparse_of(tensor).pattern->weighted(strides, start * strides[axis]);
    next = std::ranges::copy(span_of(own), next).out;
    start += tensor.shape()[axis];
  }
  return regrouped(new_shape, keys, joined);
}

}  // namespace suanzi::encoded
