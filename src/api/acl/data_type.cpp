#include "api/acl/data_type.hpp"

#include <array>

#include "core/fail.hpp"

namespace suanzi::acl {
namespace {

struct Named {
  int value;
  const char* name;
};

// clang-format off
#define NAMED(value) {value, #value}
constexpr Named kTypeNames[] = {
    NAMED(ACL_BOOL), NAMED(ACL_INT8), NAMED(ACL_INT16), NAMED(ACL_INT32), NAMED(ACL_INT64), NAMED(ACL_UINT8),
    NAMED(ACL_UINT16), NAMED(ACL_UINT32), NAMED(ACL_UINT64), NAMED(ACL_FLOAT16), NAMED(ACL_BF16), NAMED(ACL_FLOAT),
    NAMED(ACL_DOUBLE), NAMED(ACL_COMPLEX64), NAMED(ACL_COMPLEX128),  // so far, in DType's order
    NAMED(ACL_HIFLOAT8), NAMED(ACL_FLOAT8_E5M2), NAMED(ACL_FLOAT8_E4M3FN), NAMED(ACL_FLOAT8_E8M0),
    NAMED(ACL_DT_UNDEFINED), NAMED(ACL_STRING), NAMED(ACL_INT4), NAMED(ACL_UINT1), NAMED(ACL_COMPLEX32),
    NAMED(ACL_FLOAT6_E3M2), NAMED(ACL_FLOAT6_E2M3), NAMED(ACL_FLOAT4_E2M1), NAMED(ACL_FLOAT4_E1M2)};
constexpr Named kFormatNames[] = {
    NAMED(ACL_FORMAT_ND), NAMED(ACL_FORMAT_NC), NAMED(ACL_FORMAT_NCL), NAMED(ACL_FORMAT_NCHW), NAMED(ACL_FORMAT_NHWC),
    NAMED(ACL_FORMAT_HWCN), NAMED(ACL_FORMAT_NCDHW), NAMED(ACL_FORMAT_NDHWC), NAMED(ACL_FORMAT_UNDEFINED),
    NAMED(ACL_FORMAT_NC1HWC0), NAMED(ACL_FORMAT_FRACTAL_Z), NAMED(ACL_FORMAT_NC1HWC0_C04),
    NAMED(ACL_FORMAT_FRACTAL_NZ), NAMED(ACL_FORMAT_NDC1HWC0), NAMED(ACL_FRACTAL_Z_3D)};
#undef NAMED
// clang-format on

constexpr auto kDTypes = [] {
  std::array<DType, 64> dtypes{};
  dtypes.fill(DType::uint8);
  for (int i = 0; i < kDTypeCount; ++i) dtypes[kTypeNames[i].value] = static_cast<DType>(i);
  return dtypes;
}();

std::string name_among(std::span<const Named> names, int value) {
  for (const Named& named : names) {
    if (named.value == value) return named.name;
  }
  return text_of("the unknown value ", value);
}

std::string names_in(std::span<const Named> names, EnumSet set) {
  std::string list;
  for (const Named& named : names) {
    if ((set_of(named.value) & set) != 0) list += text_of(list.empty() ? "" : ", ", named.name);
  }
  return list;
}

}  // namespace

DType dtype_of(aclDataType type) {
  require_type("dataType", type, kMovable);
  return kDTypes[type];
}

std::string name_of(aclDataType type) { return name_among(kTypeNames, type); }
std::string name_of(aclFormat format) { return name_among(kFormatNames, format); }

void refuse_type(std::string_view argument, aclDataType type, EnumSet allowed) {
  fail(ErrorKind::type_mismatch, argument, " has dtype ", name_of(type), "; allowed: ", names_in(kTypeNames, allowed));
}

void refuse_format(std::string_view argument, aclFormat format) {
  fail(ErrorKind::invalid_argument, argument, " has format ", name_of(format),
       "; allowed: ", names_in(kFormatNames, kPlainFormats));
}

}  // namespace suanzi::acl

using namespace suanzi;

size_t aclDataTypeSize(aclDataType dataType) {
  if (dataType == ACL_COMPLEX32) return 2 * sizeof(aclFloat16);
  return (acl::set_of(dataType) & acl::kMovable) != 0 ? size_of(acl::dtype_of(dataType)) : 0;
}

float aclFloat16ToFloat(aclFloat16 value) { return Scalar::load(DType::float16, &value).as<float>(); }

aclFloat16 aclFloatToFloat16(float value) {
  aclFloat16 half;
  Scalar(value).store(DType::float16, &half);
  return half;
}
