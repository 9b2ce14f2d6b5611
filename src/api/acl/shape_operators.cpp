// The aclnn operators that move, pad, cast or fill elements.

#include "api/acl/request.hpp"
#include "core/layout.hpp"
#include "ops/promotion.hpp"
#include "ops/random.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::acl {
namespace {

using WithDims = Tensor (*)(const Tensor&, const Dims&);

// For operators that only move self's elements, as `array` says.
void plan_move(Request& request, WithDims function, const aclTensor* self, const char* name, const aclIntArray* array,
               const aclTensor* out) {
  const Dims dims = request.self(self, kMovable).out(out, kMovable).same_type().dims_attr(name, array);
  request.plan([&](const Tensor& x) { return function(x, dims); });
}

template <Tensor (*kPad)(const Tensor&, const Dims&, const Tensor&)>
Tensor padded(const Tensor& x, const Dims& padding) {
  return kPad(x, padding, {});
}

Tensor expanded(const Tensor& x, const Dims& size) {
  Dims shape = size;
  const int added = shape.size() - x.ndim();
  for (int axis = 0; axis < x.ndim() && added >= 0; ++axis) {
    if (shape[added + axis] == -1) shape[added + axis] = x.shape()[axis];
  }
  return broadcast_to(x, shape);
}

// A scalar as an element of a tensor. Floats are cast to integers, but an imaginary part is never dropped.
Tensor element_of(const Tensor& value, DType dtype) {
  if (kind_of(value.dtype()) == Kind::complex && kind_of(dtype) != Kind::complex) {
    fail(ErrorKind::type_mismatch, "value is complex, but the tensor is ", dtype);
  }
  return convert(value, dtype);
}

// `pairs` go from the last axis to the first, and a negative width crops.
Tensor constant_padded(const Tensor& x, const Dims& pairs, const Tensor& value) {
  if (pairs.size() % 2 != 0 || pairs.size() > 2 * x.ndim()) {
    fail(ErrorKind::invalid_argument, "pad is ", pairs, ", but must hold a pair for at most ", x.ndim(), " axes");
  }
  Dims before = Dims::filled(x.ndim(), 0), after = before, begin = before, size = x.shape();
  for (int i = 0; i < pairs.size(); ++i) {
    const int axis = x.ndim() - 1 - i / 2;
    const int64_t width = pairs[i];
    if (width < -size[axis]) fail(ErrorKind::invalid_argument, "pad ", pairs, " crops more than shape ", x.shape());
    (i % 2 == 0 ? before : after)[axis] = std::max<int64_t>(width, 0);
    size[axis] += std::min<int64_t>(width, 0);
    if (i % 2 == 0) begin[axis] = -std::min<int64_t>(width, 0);
  }
  const Tensor cropped = slice(x, begin, size, Dims::filled(x.ndim(), 1));
  return pad(cropped, before, after, PadMode::constant, element_of(value, x.dtype()));
}

void plan_constant_pad(Request& request, const aclTensor* self, const aclIntArray* widths, const aclScalar* value,
                       const aclTensor* out) {
  request.self(self, kNumbers).input("value", value, kNumbers).out(out, kNumbers).same_type().same_format();
  const Dims pairs = request.dims_attr("pad", widths);
  request.plan<2>([&](const Tensor& x, const Tensor& fill) { return constant_padded(x, pairs, fill); });
}

void plan_slice(Request& request, const aclTensor* self, int64_t dim, int64_t start, int64_t end, int64_t step,
                const aclTensor* out) {
  request.self(self, kMovable).out(out, kMovable).same_type().attr(Dims{dim, start, end, step});
  request.plan([&](const Tensor& x) {
    if (step <= 0) fail(ErrorKind::invalid_argument, "step is ", step, ", but must be positive");
    std::vector<Index> indices(normal_axis(dim, x.ndim()) + 1, Slice{});
    indices.back() = Slice{start, end, step};
    return index(x, indices);
  });
}

void plan_cat(Request& request, const aclTensorList* tensors, int64_t dim, const aclTensor* out) {
  request.input("tensors", tensors, kNumbers).out(out, kNumbers).attr(dim);
  request.plan_list([&](std::span<const Tensor> parts) { return concat(parts, dim); });
}

void plan_cast(Request& request, const aclTensor* self, aclDataType type, const aclTensor* out) {
  request.self(self, kNumbers).out(out, kNumbers).attr(type).plan([&](const Tensor& x) {
    if (type != request.target().type) {
      fail(ErrorKind::type_mismatch, "dtype is ", name_of(type), ", but out has ", name_of(request.target().type));
    }
    return astype(x, dtype_of(type));
  });
}

void plan_copy(Request& request, const aclTensor* self, const aclTensor* source) {
  request.self(self, kNumbers).input("src", source, kNumbers).out(self, kNumbers);
  request.plan<2>([](const Tensor& x, const Tensor& src) { return broadcast_to(astype(src, x.dtype()), x.shape()); });
}

Tensor filled(const Tensor& x, const Tensor& value) { return broadcast_to(element_of(value, x.dtype()), x.shape()); }

void plan_fill(Request& request, const aclTensor* self, const aclScalar* value) {
  request.self(self, kNumbers).input("value", value, kNumbers).out(self, kNumbers).plan<2>(&filled);
}

void plan_zero(Request& request, const aclTensor* self) {
  request.self(self, kNumbers).out(self, kNumbers).plan([](const Tensor& x) { return filled(x, false); });
}

void plan_uniform(Request& request, const aclTensor* self, double from, double to, uint64_t seed, uint64_t offset) {
  const aclDataType type = request.self(self, kFloats).out(self, kFloats).target().type;
  require_type("selfRef", type, kFloats);
  random::check_uniform_bounds(from, to, dtype_of(type));
  request.input(from).input(to).input(seed).input(offset).plan<5>([](const Tensor& x, const auto&... parameters) {
    return random::traced_uniform(x.shape(), x.dtype(), parameters...);
  });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi::acl;

#define PADDING(name, function)                                                                                 \
  SUANZI_ACLNN(name, plan_move(request.same_format(), padded<suanzi::function>, self, "padding", padding, out), \
               const aclTensor* self, const aclIntArray* padding, aclTensor* out)
PADDING(aclnnReflectionPad1d, reflection_pad1d)
PADDING(aclnnReflectionPad2d, reflection_pad2d)
PADDING(aclnnReflectionPad3d, reflection_pad3d)
PADDING(aclnnReplicationPad1d, replication_pad1d)
PADDING(aclnnReplicationPad2d, replication_pad2d)
PADDING(aclnnReplicationPad3d, replication_pad3d)
SUANZI_ACLNN(aclnnConstantPadNd, plan_constant_pad(request, self, pad, value, out), const aclTensor* self,
             const aclIntArray* pad, const aclScalar* value, aclTensor* out)

SUANZI_ACLNN(aclnnExpand, plan_move(request, expanded, self, "size", size, out), const aclTensor* self,
             const aclIntArray* size, aclTensor* out)
SUANZI_ACLNN(aclnnPermute, plan_move(request, suanzi::permute_dims, self, "dims", dims, out), const aclTensor* self,
             const aclIntArray* dims, aclTensor* out)
SUANZI_ACLNN(aclnnSlice, plan_slice(request, self, dim, start, end, step, out), const aclTensor* self, int64_t dim,
             int64_t start, int64_t end, int64_t step, aclTensor* out)
SUANZI_ACLNN(aclnnCat, plan_cat(request, tensors, dim, out), const aclTensorList* tensors, int64_t dim, aclTensor* out)

SUANZI_ACLNN(aclnnCast, plan_cast(request, self, dtype, out), const aclTensor* self, aclDataType dtype, aclTensor* out)
SUANZI_ACLNN(aclnnInplaceCopy, plan_copy(request, selfRef, src), aclTensor* selfRef, const aclTensor* src)
SUANZI_ACLNN(aclnnInplaceZero, plan_zero(request, selfRef), aclTensor* selfRef)
SUANZI_ACLNN(aclnnInplaceFillScalar, plan_fill(request, selfRef, value), aclTensor* selfRef, const aclScalar* value)
SUANZI_ACLNN(aclnnInplaceUniform, plan_uniform(request, selfRef, from, to, seed, offset), aclTensor* selfRef,
             double from, double to, uint64_t seed, uint64_t offset)
