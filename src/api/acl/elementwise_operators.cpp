// The aclnn operators that work element by element.

#include "api/acl/request.hpp"
#include "ops/promotion.hpp"
#include "suanzi/activation.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::acl {
namespace {

using Unary = Tensor (*)(const Tensor&, const Tensor&);
using Binary = Tensor (*)(const Tensor&, const Tensor&, const Tensor&);

void plan_elu(Request& request, const aclTensor* self, const aclScalar* alpha, const aclScalar* scale,
              const aclScalar* input_scale, const aclTensor* out) {
  request.self(self, kFloats);
  const double a = request.real_attr("alpha", alpha);
  const double s = request.real_attr("scale", scale);
  const double k = request.real_attr("inputScale", input_scale);
  request.out(out, kInexacts).plan([&](const Tensor& x) { return elu(x, a, s, k); });
}

void plan_celu(Request& request, const aclTensor* self, const aclScalar* alpha, const aclTensor* out) {
  const double a = request.self(self, kFloats).real_attr("alpha", alpha);
  request.out(out, kInexacts).plan([&](const Tensor& x) { return celu(x, a); });
}

void plan_threshold(Request& request, const aclTensor* self, const aclScalar* limit, const aclScalar* value,
                    const aclTensor* out) {
  request.self(self, kIntegers | kFloats).input("threshold", limit, kReals).input("value", value, kReals);
  request.out(out, kNumbers).plan<3>([](const Tensor& x, const Tensor& limit, const Tensor& value) {
    return threshold(x, limit, value);
  });
}

void plan_unary(Request& request, Unary function, const aclTensor* self, const aclTensor* out) {
  request.self(self, kNumbers).out(out, kNumbers).plan([=](const Tensor& x) { return function(x, {}); });
}

Tensor real_part(const Tensor& x, const Tensor& /*out*/) { return real(x); }

// `other` is a tensor or a scalar.
template <class Other>
void plan_binary(Request& request, Binary function, const aclTensor* self, const char* name, const Other* other,
                 const aclTensor* out) {
  request.self(self, kNumbers).input(name, other, kNumbers).out(out, kNumbers);
  request.plan<2>([=](const Tensor& a, const Tensor& b) { return function(a, b, {}); });
}

// pow squares by multiplying, but only where it can see that the exponent is 2.
void plan_scalar_power(Request& request, const aclTensor* self, const aclScalar* exponent, const aclTensor* out) {
  const Scalar& power = request.self(self, kNumbers).value("exponent", exponent, kNumbers);
  request.out(out, kNumbers);
  if (power.as<std::complex<double>>() == 2.0) {
    return request.attr(power).plan([&](const Tensor& x) { return pow(x, power); });
  }
  request.input(power).plan<2>([](const Tensor& x, const Tensor& power) { return pow(x, power); });
}

void plan_complex_of(Request& request, Binary function, const char* first_name, const aclTensor* first,
                     const char* second_name, const aclTensor* second, const aclTensor* out) {
  request.input(first_name, first, kFloats).input(second_name, second, kFloats).out(out, kComplexes);
  request.plan<2>([=](const Tensor& a, const Tensor& b) { return function(a, b, {}); });
}

// self + alpha * other, or self - alpha * other. An alpha of 1, of any dtype, chooses the plain operator.
template <class Other>
void plan_sum(Request& request, bool subtracts, const aclTensor* self, const Other* other, const aclScalar* alpha,
              const aclTensor* out) {
  request.self(self, kNumbers).input("other", other, kNumbers);
  const Scalar& factor = request.value("alpha", alpha, kNumbers);
  request.out(out, kNumbers);
  if (factor.as<std::complex<double>>() == 1.0) {
    return request.plan<2>([=](const Tensor& a, const Tensor& b) { return subtracts ? a - b : a + b; });
  }
  request.input(factor).plan<3>([=](const Tensor& a, const Tensor& b, const Tensor& alpha) {
    const DType dtype = common_type({a, b});
    if (kind_of(alpha.dtype()) > kind_of(dtype)) {
      fail(ErrorKind::type_mismatch, "alpha is ", alpha.dtype(), ", which cannot scale operands of ", dtype);
    }
    const Tensor term = convert(b, compute_type(dtype));
    return convert(scale(subtracts ? -term : term, alpha, convert(a, term.dtype())), dtype);
  });
}

void plan_where(Request& request, const aclTensor* condition, const aclTensor* self, const aclTensor* other,
                const aclTensor* out) {
  request.input("condition", condition, set_of(ACL_BOOL, ACL_UINT8)).self(self, kNumbers);
  request.input("other", other, kNumbers).out(out, kNumbers);
  request.plan<3>(
      [](const Tensor& mask, const Tensor& a, const Tensor& b) { return where(astype(mask, DType::boolean), a, b); });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi::acl;

SUANZI_ACLNN_WITH_IN_PLACE(Elu, plan_elu(request, self, alpha, scale, inputScale, out), const aclScalar* alpha,
                           const aclScalar* scale, const aclScalar* inputScale)
SUANZI_ACLNN_WITH_IN_PLACE(Celu, plan_celu(request, self, alpha, out), const aclScalar* alpha)
SUANZI_ACLNN(aclnnThreshold, plan_threshold(request, self, threshold, value, out), const aclTensor* self,
             const aclScalar* threshold, const aclScalar* value, aclTensor* out)

#define UNARY(name, function) \
  SUANZI_ACLNN(name, plan_unary(request, function, self, out), const aclTensor* self, aclTensor* out)
UNARY(aclnnTanh, suanzi::tanh)
UNARY(aclnnSin, suanzi::sin)
UNARY(aclnnCos, suanzi::cos)
UNARY(aclnnSigmoid, suanzi::sigmoid)
UNARY(aclnnExp, suanzi::exp)
UNARY(aclnnLog, suanzi::log)
UNARY(aclnnSqrt, suanzi::sqrt)
UNARY(aclnnNeg, suanzi::negative)
UNARY(aclnnAbs, suanzi::abs)
UNARY(aclnnSign, suanzi::sign)
UNARY(aclnnRelu, suanzi::relu)
UNARY(aclnnAngleV2, suanzi::angle)
UNARY(aclnnReal, real_part)

#define SUM(Name, Other, subtracts)                                                                           \
  SUANZI_ACLNN_WITH_IN_PLACE(Name, plan_sum(request, subtracts, self, other, alpha, out), const Other* other, \
                             const aclScalar* alpha)
SUM(Add, aclTensor, false)
SUM(Adds, aclScalar, false)
SUM(Sub, aclTensor, true)
SUM(Subs, aclScalar, true)

#define BINARY(Name, Other, function) \
  SUANZI_ACLNN_WITH_IN_PLACE(Name, plan_binary(request, function, self, "other", other, out), const Other* other)
BINARY(Mul, aclTensor, suanzi::multiply)
BINARY(Muls, aclScalar, suanzi::multiply)
BINARY(Div, aclTensor, suanzi::divide)
BINARY(Divs, aclScalar, suanzi::divide)

SUANZI_ACLNN(aclnnPowTensorScalar, plan_scalar_power(request, self, exponent, out), const aclTensor* self,
             const aclScalar* exponent, aclTensor* out)
SUANZI_ACLNN(aclnnPowTensorTensor, plan_binary(request, suanzi::pow, self, "exponent", exponent, out),
             const aclTensor* self, const aclTensor* exponent, aclTensor* out)

#define COMPLEX_OF(name, function, first, second)                                                                     \
  SUANZI_ACLNN(name, plan_complex_of(request, function, #first, first, #second, second, out), const aclTensor* first, \
               const aclTensor* second, aclTensor* out)
COMPLEX_OF(aclnnPolar, suanzi::polar, abs, angle)
COMPLEX_OF(aclnnComplex, suanzi::complex, real, imag)

SUANZI_ACLNN(aclnnSWhere, plan_where(request, condition, self, other, out), const aclTensor* condition,
             const aclTensor* self, const aclTensor* other, aclTensor* out)
