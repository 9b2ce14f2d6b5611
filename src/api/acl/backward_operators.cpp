// The aclnn operators that give an input's gradient.

#include "api/acl/request.hpp"
#include "autodiff/backward.hpp"
#include "core/layout.hpp"
#include "ops/promotion.hpp"
#include "suanzi/activation.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::acl {
namespace {

// Like the other elementwise operators, these broadcast and promote.
template <class Body>
void plan_elementwise(Request& request, const Body& body) {
  request.plan<2>([&](const Tensor& gradient, const Tensor& x) {
    const DType dtype = common_type({gradient, x});
    const Dims shape = broadcast_shapes(gradient.shape(), x.shape());
    return body(broadcast_to(convert(gradient, dtype), shape), broadcast_to(convert(x, dtype), shape));
  });
}

void plan_elu(Request& request, const aclTensor* gradient, const aclScalar* alpha, const aclScalar* scale,
              const aclScalar* input_scale, bool is_result, const aclTensor* self_or_result, const aclTensor* out) {
  request.input("gradOutput", gradient, kFloats);
  const double a = request.real_attr("alpha", alpha);
  const double s = request.real_attr("scale", scale);
  const double k = request.real_attr("inputScale", input_scale);
  request.attr(is_result).input("selfOrResult", self_or_result, kFloats).out("gradInput", out, kFloats);
  plan_elementwise(request, [&](const Tensor& gradient, const Tensor& x) {
    if (is_result) return autodiff::elu_gradient(gradient, x, a, s, k);
    return autodiff::input_gradient(gradient, [&](std::span<const Tensor> x) { return elu(x[0], a, s, k); }, {&x, 1});
  });
}

void plan_from_result(Request& request, Tensor (*function)(const Tensor&, const Tensor&), const aclTensor* gradient,
                      const aclTensor* result, const aclTensor* out) {
  request.input("gradOutput", gradient, kInexacts).input("output", result, kInexacts).out("gradInput", out, kInexacts);
  plan_elementwise(request, function);
}

void plan_padding(Request& request, decltype(&reflection_pad1d) function, const aclTensor* gradient,
                  const aclTensor* self, const aclIntArray* widths, const aclTensor* out) {
  request.input("gradOutput", gradient, kInexacts).self(self, kInexacts).out("gradInput", out, kInexacts).same_type();
  const Dims padding = request.dims_attr("padding", widths);
  request.plan<2>([&](const Tensor& gradient, const Tensor& x) {
    if (x.dtype() != gradient.dtype()) {
      fail(ErrorKind::type_mismatch, "self is ", x.dtype(), ", but must be ", gradient.dtype(), " like gradOutput");
    }
    const auto forward = [&](std::span<const Tensor> x) { return function(x[0], padding, {}); };
    return autodiff::input_gradient(gradient, forward, {&x, 1});
  });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi::acl;

SUANZI_ACLNN(aclnnEluBackward,
             plan_elu(request, gradOutput, alpha, scale, inputScale, isResult, selfOrResult, gradInput),
             const aclTensor* gradOutput, const aclScalar* alpha, const aclScalar* scale, const aclScalar* inputScale,
             bool isResult, const aclTensor* selfOrResult, aclTensor* gradInput)

#define FROM_RESULT(name, function)                                                                        \
  SUANZI_ACLNN(name, plan_from_result(request, suanzi::autodiff::function, gradOutput, output, gradInput), \
               const aclTensor* gradOutput, const aclTensor* output, aclTensor* gradInput)
FROM_RESULT(aclnnTanhBackward, tanh_gradient)
FROM_RESULT(aclnnSigmoidBackward, sigmoid_gradient)

#define PADDING(name, function)                                                                     \
  SUANZI_ACLNN(name, plan_padding(request, suanzi::function, gradOutput, self, padding, gradInput), \
               const aclTensor* gradOutput, const aclTensor* self, const aclIntArray* padding, aclTensor* gradInput)
PADDING(aclnnReflectionPad1dBackward, reflection_pad1d)
PADDING(aclnnReflectionPad2dBackward, reflection_pad2d)
PADDING(aclnnReflectionPad3dBackward, reflection_pad3d)
