#include <algorithm>
#include <array>
#include <complex>

#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "ops/encoded/sparse.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

// Elementwise operators and sums of sparse tensors.
namespace suanzi::encoded {
namespace {

using Operands = std::span<const Tensor>;

// The operators in which an element that is not stored gives zero, whatever number it meets.
struct Product {
  std::string_view name;
  size_t factors;  // The operands after these are dense, and the last of `scale` is 0.
};
constexpr Product kProducts[] = {{"multiply", 2}, {"divide", 1}, {"scale", 2}, {"logical_and", 2}, {"bitwise_and", 2}};

// Whether x is one number that stays as it is, even if a trace runs again.
bool is_known_number(const Tensor& x) { return x.ndim() == 0 && !x.is_traced() && (x.is_weak() || !ir::is_tracing()); }

bool is_zero(const Tensor& number) { return number.item().as<std::complex<double>>() == 0.0; }

// The sparse operands whose zeros are the result's.
std::vector<Tensor> factors_of(std::string_view name, Operands operands) {
  const Product* product = std::ranges::find(kProducts, name, &Product::name);
  if (product == std::end(kProducts) || std::ranges::any_of(operands.subspan(product->factors), &Tensor::is_sparse) ||
      (name == "scale" && !(is_known_number(operands.back()) && is_zero(operands.back())))) {
    return {};
  }
  std::vector<Tensor> factors;
  std::ranges::copy_if(operands, std::back_inserter(factors), &Tensor::is_sparse);
  return factors;
}

// Of operands that are sparse or known numbers.
bool maps_zero_to_zero(Operands operands, FunctionRef<Tensor(Operands)> apply) {
  const ir::Untraced untraced;
  std::vector<Tensor> numbers;
  for (const Tensor& operand : operands) {
    numbers.push_back(operand.is_sparse() ? zeros({}, operand.dtype()) : to_device(operand, {}));
  }
  return is_zero(apply(numbers));
}

// A factor that would have to be repeated is read like a dense one instead, unless all would.
SharedPattern common_pattern(const std::vector<Tensor>& factors, const Dims& shape) {
  SharedPattern pattern;
  for (const Tensor& factor : factors) {
    if (factor.shape() != shape) continue;
    pattern = pattern ? intersection_of(pattern, sparse_of(factor).pattern) : sparse_of(factor).pattern;
  }
  return pattern ? pattern : sparse_of(broadcast_to(factors[0], shape)).pattern;
}

// The union of the sparse operands' patterns. Each of those operands is replaced by its values there.
SharedPattern unite(std::vector<Tensor>& operands, const Dims& shape) {
  SharedPattern pattern;
  std::vector<Tensor*> earlier;
  for (Tensor& operand : operands) {
    if (!operand.is_sparse()) continue;
    const Tensor stretched = broadcast_to(operand, shape);
    const Sparse& own = sparse_of(stretched);
    const Union both = union_of(pattern ? pattern : own.pattern, own.pattern);
    pattern = both.pattern;
    const auto spread = [&](const Tensor& values, const Tensor& places) {
      if (values.size() == pattern->count()) return values;
      const auto body = [&](const Tensor& values, const Tensor& places) {
        return ir::scatter(zeros({pattern->count()}, values.dtype()), 0, std::array{places}, values, false);
      };
      return Call("spread").attr(pattern->count()).run(body, values, beside(places, values));
    };
    for (Tensor* values : earlier) *values = spread(*values, both.first_places);
    operand = spread(own.values(), both.second_places);
    earlier.push_back(&operand);
  }
  return pattern;
}

// For each key wanted, its place among those stored, or their count if it is not there.
Tensor places_of(std::span<const int64_t> wanted, std::span<const int64_t> stored) {
  Tensor places = new_indices(std::ssize(wanted));
  const std::span<int64_t> place = span_of(places);
  const int64_t count = std::ssize(stored);
  cpu::parallel_ranges(places.size(), 3.0 * static_cast<double>(places.size() + count), [&](int64_t i, int64_t end) {
    if (i == end) return;
    int64_t j = std::ranges::lower_bound(stored, wanted[i]) - stored.begin();
    while (i < end && j < count) {
      const int64_t x = wanted[i], y = stored[j];
      place[i] = count + ((j - count) & -static_cast<int64_t>(x == y));
      i += static_cast<int>(x <= y);
      j += static_cast<int>(y <= x);
    }
    std::fill(place.begin() + i, place.begin() + end, count);
  });
  return places;
}

}  // namespace

Tensor values_at(const Tensor& x, const Pattern& pattern) {
  const Dims& shape = pattern.shape();
  if (x.is_sparse() && x.shape() == shape) {
    const Sparse& sparse = sparse_of(x);
    if (*sparse.pattern == pattern) return sparse.values();
    const Tensor padded = concat(std::array{sparse.values(), zeros({1}, x.dtype(), x.device())});
    return picked(padded, places_of(pattern.keys(), sparse.pattern->keys()));
  }
  Tensor dense = x.is_sparse() ? to_dense(x) : x;
  if (x.ndim() == 0) return dense;
  std::vector<Index> indices;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (x.shape()[axis] == 1) {
      indices.emplace_back(0);
    } else {
      indices.emplace_back(beside(pattern.coordinates(shape.size() - x.ndim() + axis), x));
    }
  }
  return index(dense, indices);
}

Tensor sparse_elementwise(std::string_view name, Operands operands, FunctionRef<Tensor(Operands)> apply) {
  Dims shape;
  for (const Tensor& operand : operands) shape = broadcast_shapes(shape, operand.shape());
  check_shape(shape, DType::boolean);
  const std::vector<Tensor> factors = factors_of(name, operands);
  const bool is_decidable =
      std::ranges::all_of(operands, [](const Tensor& x) { return x.is_sparse() || is_known_number(x); });
  if (shape.empty() || (factors.empty() && !(is_decidable && maps_zero_to_zero(operands, apply)))) return {};

  std::vector<Tensor> values(operands.begin(), operands.end());
  const SharedPattern pattern = factors.empty() ? unite(values, shape) : common_pattern(factors, shape);
  if (!factors.empty()) {
    for (Tensor& operand : values) operand = values_at(operand, *pattern);
  }
  const Sparse& first = sparse_of(*std::ranges::find_if(operands, &Tensor::is_sparse));
  return first.with(pattern, broadcast_to(apply(values), {pattern->count()}));
}

Tensor sparse_sum(const Tensor& x, uint32_t axes, DType dtype) {
  const Sparse& sparse = sparse_of(x);
  Dims shape = x.shape();
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (has_axis(axes, axis)) shape[axis] = 1;
  }
  if (axes == axis_mask({}, x.ndim())) return reshape(sum(sparse.values(), {}, false, dtype), shape);
  const Tensor terms = dtype == x.dtype() ? sparse.values() : astype(sparse.values(), dtype);
  return sparse.regrouped(shape, sparse.pattern->weighted(broadcast_strides(shape, row_major_strides(shape), shape)),
                          terms);
}

}  // namespace suanzi::encoded
