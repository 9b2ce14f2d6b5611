#pragma once

#include <cstdint>
#include <string>

#include "acl/acl_base.h"
#include "suanzi/dtype.hpp"

// aclDataType and aclFormat, and the sets of them that operators take.
namespace suanzi::acl {

// A bit for each value of one of the two enums.
using EnumSet = uint64_t;

template <class... Values>
constexpr EnumSet set_of(Values... values) {
  return ((static_cast<unsigned>(values) < 64 ? EnumSet{1} << values : 0) | ...);
}

inline constexpr EnumSet kFloats = set_of(ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE);
inline constexpr EnumSet kComplexes = set_of(ACL_COMPLEX64, ACL_COMPLEX128);
inline constexpr EnumSet kIntegers =
    set_of(ACL_INT8, ACL_INT16, ACL_INT32, ACL_INT64, ACL_UINT8, ACL_UINT16, ACL_UINT32, ACL_UINT64);
inline constexpr EnumSet kInexacts = kFloats | kComplexes;
inline constexpr EnumSet kReals = set_of(ACL_BOOL) | kIntegers | kFloats;
inline constexpr EnumSet kNumbers = kReals | kComplexes;
// The 8-bit floats can be moved, as plain bytes, but not computed with.
inline constexpr EnumSet kMovable =
    kNumbers | set_of(ACL_HIFLOAT8, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN, ACL_FLOAT8_E8M0);

// The formats that only name a tensor's axes. The others store elements in tiles.
inline constexpr EnumSet kPlainFormats = set_of(ACL_FORMAT_ND, ACL_FORMAT_NC, ACL_FORMAT_NCL, ACL_FORMAT_NCHW,
                                                ACL_FORMAT_NHWC, ACL_FORMAT_HWCN, ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC);

// The dtype that holds a type of kMovable. Any other is refused.
DType dtype_of(aclDataType type);

std::string name_of(aclDataType type);
std::string name_of(aclFormat format);

[[noreturn]] void refuse_type(std::string_view argument, aclDataType type, EnumSet allowed);
[[noreturn]] void refuse_format(std::string_view argument, aclFormat format);

inline void require_type(const char* argument, aclDataType type, EnumSet allowed) {
  if ((set_of(type) & allowed) == 0) refuse_type(argument, type, allowed);
}

}  // namespace suanzi::acl
