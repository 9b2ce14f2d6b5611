#include "cpu/simd/fft_steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu/fft/roots.hpp"
#include "cpu/simd/prefetch.hpp"
#include "cpu/simd/unrolled.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/fft_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::fft::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Hides the sum from the compiler, which would keep an offset for each of a butterfly's elements, and spill them.
HWY_INLINE void advance(std::byte*& address, int64_t bytes) {
  address += bytes;
  asm("" : "+r"(address));
}

// Vectors of complex numbers with parts of type T.
template <class T>
struct Numbers {
  using V = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag = {};
  static constexpr hn::ScalableTag<double> kWide = {};
  static constexpr int64_t kBytes = 2 * sizeof(T);
  static constexpr int kLanes = sizeof(V) / kBytes;

  static HWY_INLINE const T* parts(const std::byte* address) { return reinterpret_cast<const T*>(address); }
  static HWY_INLINE T* parts(std::byte* address) { return reinterpret_cast<T*>(address); }
  static HWY_INLINE V all(double value) { return hn::Set(kTag, static_cast<T>(value)); }
  static HWY_INLINE V load(const std::byte* from) { return hn::LoadU(kTag, parts(from)); }
  static HWY_INLINE V load(const std::byte* from, int64_t count) { return hn::LoadN(kTag, parts(from), 2 * count); }
  static HWY_INLINE void store(V v, std::byte* to) { hn::StoreU(v, kTag, parts(to)); }
  static HWY_INLINE void store(V v, std::byte* to, int64_t count) { hn::StoreN(v, kTag, parts(to), 2 * count); }

  static HWY_INLINE V swapped(V v) { return hn::Reverse2(kTag, v); }
  // swapped(v) times this is sign i v, so one kernel serves both directions.
  static HWY_INLINE V turn_of(int sign) { return hn::OddEven(all(sign), all(-sign)); }
  static HWY_INLINE V conjugate(V v) { return hn::Xor(v, hn::OddEven(hn::SignBit(kTag), hn::Zero(kTag))); }
  static HWY_INLINE V times(V v, V real, V imaginary) { return hn::MulAddSub(v, real, swapped(v) * imaginary); }
  static HWY_INLINE V times(V v, V w) { return times(v, hn::DupEven(w), hn::DupOdd(w)); }
  static HWY_INLINE V times_number(V v, const std::byte* w) {
    return times(v, hn::Set(kTag, parts(w)[0]), hn::Set(kTag, parts(w)[1]));
  }

  static HWY_INLINE V reversed(V v) {
    if constexpr (kBytes == 16) return hn::ReverseBlocks(kTag, v);
    return hn::BitCast(kTag, hn::Reverse(kWide, hn::BitCast(kWide, v)));
  }

  // Numbers of 8 bytes trade places within blocks of 16. Then the blocks of the first half of the rows are interleaved
  // with those of the second, once for each bit of a block's index.
  static HWY_INLINE void transpose(V (&rows)[kLanes]) {
    constexpr int kPerBlock = 16 / kBytes;
    if constexpr (kPerBlock == 2) {
      SUANZI_UNROLLED(int i = 0; i < kLanes; i += 2) {
        const auto a = hn::BitCast(kWide, rows[i]), b = hn::BitCast(kWide, rows[i + 1]);
        rows[i] = hn::BitCast(kTag, hn::InterleaveLower(kWide, a, b));
        rows[i + 1] = hn::BitCast(kTag, hn::InterleaveUpper(kWide, a, b));
      }
    }
#if HWY_MAX_BYTES > 16
    SUANZI_UNROLLED(int round = 0; round < __builtin_ctz(sizeof(V) / 16); ++round) {
      V mixed[kLanes];
      SUANZI_UNROLLED(int i = 0; i < kLanes / 2; ++i) {
        mixed[2 * i - i % kPerBlock] = hn::InterleaveLowerBlocks(kTag, rows[i], rows[i + kLanes / 2]);
        mixed[2 * i - i % kPerBlock + kPerBlock] = hn::InterleaveUpperBlocks(kTag, rows[i], rows[i + kLanes / 2]);
      }
      SUANZI_UNROLLED(int i = 0; i < kLanes; ++i) rows[i] = mixed[i];
    }
#endif
  }
};

// clang-format off
#include "cpu/simd/fft_butterflies.inc"
#include "cpu/simd/fft_moves.inc"
#include "cpu/simd/fft_products.inc"
// clang-format on

#if HWY_MAX_BYTES == 64
using Radices = std::integer_sequence<int, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16>;
#elif HWY_MAX_BYTES == 32 || HWY_ARCH_ARM_A64
using Radices = std::integer_sequence<int, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 16>;
#else
using Radices = std::integer_sequence<int, 1, 2, 3, 4, 5, 8>;
#endif

template <class T, int... kRadices>
constexpr Steps make_steps(DType dtype, std::integer_sequence<int, kRadices...> /*radices*/) {
  using N = Numbers<T>;
  Steps steps{.dtype = dtype,
              .number_bytes = N::kBytes,
              .vector_bytes = N::kLanes * N::kBytes,
              .lanes = N::kLanes,
              .butterflies = {},
              .odd_butterflies = {&odd_butterflies<T, false>, &odd_butterflies<T, true>},
              .unfold = &unfold<T, false>,
              .unfold_short = &unfold<T, true>,
              .gather = &Moves<T, true>::move,
              .scatter = &scatter<T>,
              .multiply_across = &multiply_across<T>,
              .multiply_along = &multiply_along<T>,
              .twist = &twist<T>,
              .untangle_across = &untangle_across<T>,
              .untangle_along = &untangle_along<T>};
  ((steps.butterflies[kRadices] = {&butterflies<T, kRadices, false>, &butterflies<T, kRadices, true>}), ...);
  return steps;
}

constexpr Steps kSingle = make_steps<float>(DType::complex64, Radices());
constexpr Steps kDouble = make_steps<double>(DType::complex128, Radices());

}  // namespace

const Steps* find_steps(DType dtype) { return dtype == DType::complex64 ? &kSingle : &kDouble; }

}  // namespace suanzi::cpu::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu::fft {

HWY_EXPORT(find_steps);
const Steps& steps_for(DType dtype) { return *HWY_DYNAMIC_DISPATCH(find_steps)(dtype); }

}  // namespace suanzi::cpu::fft
#endif
