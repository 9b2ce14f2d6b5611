#include "cpu/simd/matmul_steps.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/simd/unrolled.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/matmul_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr bool kHas32Registers = HWY_MAX_BYTES == 64 || HWY_ARCH_ARM_A64;

// An element is kParts numbers of type T: a complex one has its real part and then its imaginary part.
template <class T, int kParts>
struct Elements {
  using V = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag = {};
  static constexpr int kBytes = kParts * sizeof(T);
  static constexpr int kLanes = sizeof(V) / kBytes;

  static HWY_INLINE T* numbers(std::byte* address) { return reinterpret_cast<T*>(address); }
  static HWY_INLINE V zero() { return hn::Zero(kTag); }
  static HWY_INLINE V load(std::byte* from) { return hn::LoadU(kTag, numbers(from)); }
  static HWY_INLINE V load(std::byte* from, int64_t count) { return hn::LoadN(kTag, numbers(from), count * kParts); }
  static HWY_INLINE V spread(std::byte* number) { return hn::Set(kTag, *numbers(number)); }
  static HWY_INLINE void store(V v, std::byte* to) { hn::StoreU(v, kTag, numbers(to)); }
  static HWY_INLINE void store(V v, std::byte* to, int64_t count) { hn::StoreN(v, kTag, numbers(to), count * kParts); }
  static HWY_INLINE V times_i(V v) { return hn::Xor(hn::Reverse2(kTag, v), hn::OddEven(zero(), hn::SignBit(kTag))); }
};

// clang-format off
#include "cpu/simd/matmul_copy.inc"
#include "cpu/simd/matmul_tiles.inc"
// clang-format on

template <class T, int kParts>
constexpr MatmulSteps kSteps = {Elements<T, kParts>::kBytes,        Elements<T, kParts>::kLanes,
                                ByColumns<T, kParts>::kMostVectors, &ByColumns<T, kParts>::multiply,
                                &ByDots<T, kParts>::multiply,       &ByBatch<T, kParts>::multiply,
                                &CopyOf<kParts * sizeof(T)>::copy};

}  // namespace

const MatmulSteps* find_matmul_steps(DType dtype) {
  if (kind_of(dtype) == Kind::integer) return size_of(dtype) == 4 ? &kSteps<uint32_t, 1> : &kSteps<uint64_t, 1>;
  if (kind_of(dtype) == Kind::complex) return dtype == DType::complex64 ? &kSteps<float, 2> : &kSteps<double, 2>;
  return dtype == DType::float32 ? &kSteps<float, 1> : &kSteps<double, 1>;
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_matmul_steps);
const MatmulSteps& matmul_steps(DType dtype) { return *HWY_DYNAMIC_DISPATCH(find_matmul_steps)(dtype); }

}  // namespace suanzi::cpu
#endif
