// The aclnn operators that sum over axes.

#include "api/acl/request.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::acl {
namespace {

constexpr int kAnyRank = -1;

using Reduction = Tensor (*)(const Tensor&, const Axes&, bool, DType);

Tensor sum_in(const Tensor& x, const Axes& axes, bool keep, DType dtype) { return sum(x, axes, keep, dtype); }
Tensor mean_in(const Tensor& x, const Axes& axes, bool keep, DType dtype) { return mean(astype(x, dtype), axes, keep); }

void plan_reduction(Request& request, Reduction reduce, EnumSet result_types, const aclTensor* self,
                    const aclIntArray* dims, bool keep, aclDataType type, const aclTensor* out) {
  const Dims axes = request.self(self, kNumbers).out(out, result_types).dims_attr("dims", dims);
  request.attr(keep).attr(type).plan([&](const Tensor& x) {
    require_type("the result", type, result_types);
    return reduce(x, axes.empty() ? Axes() : axes, keep, dtype_of(type));
  });
}

void plan_product(Request& request, int rank, const aclTensor* self, const aclTensor* other, const aclTensor* out) {
  request.self(self, kNumbers).input("mat2", other, kNumbers).out(out, kNumbers);
  request.plan<2>([=](const Tensor& a, const Tensor& b) {
    if (rank != kAnyRank && (a.ndim() != rank || b.ndim() != rank)) {
      fail(ErrorKind::dimensions_mismatch, "self has shape ", a.shape(), " and mat2 ", b.shape(),
           ", but both must have rank ", rank);
    }
    return matmul(a, b);
  });
}

void plan_einsum(Request& request, const aclTensorList* tensors, const char* equation, const aclTensor* out) {
  request.input("tensors", tensors, kNumbers).out(out, kNumbers).attr(std::string_view(not_null("equation", equation)));
  request.plan_list([&](std::span<const Tensor> operands) { return einsum(equation, operands); });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi::acl;

#define REDUCTION(name, reduce, result_types)                                                        \
  SUANZI_ACLNN(name, plan_reduction(request, reduce, result_types, self, dims, keepDim, dtype, out), \
               const aclTensor* self, const aclIntArray* dims, bool keepDim, aclDataType dtype, aclTensor* out)
REDUCTION(aclnnReduceSum, sum_in, kNumbers)
REDUCTION(aclnnMean, mean_in, kInexacts)

#define PRODUCT(name, rank)                                                                                      \
  SUANZI_ACLNN(name, plan_product(request, rank, self, mat2, out), const aclTensor* self, const aclTensor* mat2, \
               aclTensor* out, int8_t /*cubeMathType*/)
PRODUCT(aclnnMatmul, kAnyRank)
PRODUCT(aclnnMm, 2)
PRODUCT(aclnnBatchMatMul, 3)

SUANZI_ACLNN(aclnnEinsum, plan_einsum(request, tensors, equation, out), const aclTensorList* tensors,
             const char* equation, aclTensor* out)
