#include "cpu/simd/folds.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/simd/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/folds.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vocabulary.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {
#include "math/cast.inc"

namespace {

// The terms are of the results' type, unless `kTerms` is a half type.
template <Opcode kCombine, class T, bool kComplex, DType kTerms = DType::boolean>
struct Folder {
  using R = Register<T>;
  using V = hwy::If<kComplex, Complex<R>, R>;
  static constexpr int64_t kParts = kComplex ? 2 : 1, kSize = kParts * sizeof(T), kLanes = R::kLanes;
  static constexpr int64_t kBytes = kLanes * kSize;
  static constexpr int64_t kNarrowing = is_half(kTerms) ? 2 : 1, kTermBytes = kBytes / kNarrowing;
  static constexpr bool kOrders = kCombine == Opcode::maximum || kCombine == Opcode::minimum;

  template <class U>
  static HWY_INLINE U combine(U a, U b) {
    if constexpr (kCombine == Opcode::add) return add(a, b);
    if constexpr (kCombine == Opcode::multiply) return multiply(a, b);
    if constexpr (kCombine == Opcode::maximum) return maximum(a, b);
    if constexpr (kCombine == Opcode::minimum) return minimum(a, b);
  }

  // Two more terms. Any NaN makes an extreme all ones, which is a NaN too, and costs less than selecting it.
  static HWY_INLINE V combine(V total, V x, V y) {
    if constexpr (kOrders && hwy::IsFloat<T>()) {
      const V extreme = kCombine == Opcode::maximum ? at_least(total, at_least(x, y)) : at_most(total, at_most(x, y));
      return V(hn::Or(extreme.raw, hn::VecFromMask(typename R::Tag(), hn::IsEitherNaN(x.raw, y.raw))));
    } else {
      return combine(total, combine(x, y));
    }
  }

  template <class Raw>
  static HWY_INLINE V sorted_parts(Raw lower, Raw upper) {
    const typename R::Tag tag;
    return {R(hn::ConcatEven(tag, upper, lower)), R(hn::ConcatOdd(tag, upper, lower))};
  }

  // Fewer elements than a vector, followed by ones that change no result: the identity, or else the first again.
  static HWY_INLINE V load_some(const std::byte* from, int64_t count) {
    const typename R::Tag tag;
    const auto* parts = reinterpret_cast<const T*>(from);
    auto rest = hn::Set(tag, kCombine == Opcode::add ? -T{0} : kCombine == Opcode::multiply ? T{1} : parts[0]);
    if constexpr (kComplex) {
      if (kCombine == Opcode::multiply) rest = hn::OddEven(hn::Zero(tag), rest);
      const auto lower = hn::LoadNOr(rest, tag, parts, 2 * count);
      const auto upper = 2 * count > kLanes ? hn::LoadNOr(rest, tag, parts + kLanes, 2 * count - kLanes) : rest;
      return sorted_parts(lower, upper);
    } else {
      return R(hn::LoadNOr(rest, tag, parts, count));
    }
  }

  // Combines the lanes, and then the element at `out` if asked, into that element.
  template <size_t N>
  static HWY_INLINE void finish(Pack<T, N> real, Pack<T, N> imag, std::byte* out, bool accumulate) {
    if constexpr (N > 1 && kComplex) {
      const auto half =
          combine(complex(lower_half(real), lower_half(imag)), complex(upper_half(real), upper_half(imag)));
      finish(half.re, half.im, out, accumulate);
    } else if constexpr (N > 1) {
      const auto half = combine(lower_half(real), upper_half(real));
      finish(half, half, out, accumulate);
    } else if constexpr (kComplex) {
      auto total = complex(real, imag);
      if (accumulate) total = combine(load_uniform<decltype(total)>(out), total);
      store(total.re, out);
      store(total.im, out + sizeof(T));
    } else {
      store(accumulate ? combine(load_uniform<Pack<T, 1>>(out), real) : real, out);
    }
  }

  template <bool kPartial>
  static HWY_INLINE V read(const std::byte* from, int64_t lanes, int64_t ahead) {
    if (ahead != 0) {
      for (int64_t line = 0; line < kTermBytes; line += 64) prefetch(from, ahead + line);
    }
    if constexpr (is_half(kTerms)) {
      using Bits = Pack<uint16_t, kLanes>;
      const typename Bits::Tag tag;
      const auto* terms = reinterpret_cast<const uint16_t*>(from);
      const Bits bits(kPartial ? hn::LoadNOr(hn::Set(tag, 0x8000), tag, terms, lanes) : hn::LoadU(tag, terms));
      return kTerms == DType::float16 ? from_float16(bits) : from_bfloat16(bits);
    } else if constexpr (kComplex && kCombine == Opcode::add && !kPartial) {
      return {load<R>(from), load<R>(from + kBytes / 2)};  // The parts are sorted once, after the sum.
    } else {
      return kPartial ? load_some(from, lanes) : load<V>(from);
    }
  }

  // Four chains, `spread` bytes apart. Each takes `steps` pairs of vectors, which start `step` bytes apart.
  template <bool kPartial>
  static HWY_INLINE V four_chains(const std::byte* in, int64_t pitch, int64_t spread, int64_t step, int64_t steps,
                                  int64_t ahead, int64_t lanes) {
    const auto at = [&](int64_t chain, int64_t second)
                        HWY_ATTR { return read<kPartial>(in + chain * spread + second * pitch, lanes, ahead); };
    V a = combine(at(0, 0), at(0, 1)), b = combine(at(1, 0), at(1, 1));
    V c = combine(at(2, 0), at(2, 1)), d = combine(at(3, 0), at(3, 1));
    while (--steps > 0) {
      in += step;
      a = combine(a, at(0, 0), at(0, 1));
      b = combine(b, at(1, 0), at(1, 1));
      c = combine(c, at(2, 0), at(2, 1));
      d = combine(d, at(3, 0), at(3, 1));
    }
    return combine(combine(a, b), c, d);
  }

  // `count` vectors, `pitch` bytes apart, with the chains cut short for accuracy.
  template <bool kPartial = false>
  static HWY_INLINE V chains(const std::byte* in, int64_t pitch, int64_t count, int64_t ahead, int64_t lanes = kLanes) {
    constexpr int64_t kSteps = 16;
    V total = read<kPartial>(in, lanes, ahead);
    int64_t i = 1;
    while (count - i >= 8) {
      const int64_t steps = std::min((count - i) / 8, kSteps);
      total = combine(total, four_chains<kPartial>(in + i * pitch, pitch, 2 * pitch, 8 * pitch, steps, ahead, lanes));
      i += 8 * steps;
    }
    for (; i + 1 < count; i += 2)
      total =
          combine(total, read<kPartial>(in + i * pitch, lanes, ahead), read<kPartial>(in + (i + 1) * pitch, lanes, 0));
    return i < count ? combine(total, read<kPartial>(in + i * pitch, lanes, ahead)) : total;
  }

  // The quarters of kFoldedBytes side by side, as one stream cannot draw all of main memory's bandwidth.
  static HWY_INLINE V quarters(const std::byte* in) {
    constexpr int64_t kQuarter = kFoldedBytes / 4, kSteps = 16, kRun = 2 * kSteps * kBytes;
    const auto run_at = [&](int64_t at) HWY_ATTR {
      return four_chains<false>(in + at / kNarrowing, kTermBytes, kQuarter / kNarrowing, 2 * kTermBytes, kSteps, 0,
                                kLanes);
    };
    V total = run_at(0);
    for (int64_t at = kRun; at < kQuarter; at += kRun) total = combine(total, run_at(at));
    return total;
  }

  static void along_rows(std::byte* out, const std::byte* in, int64_t pitch, int64_t rows, int64_t columns,
                         bool accumulate, bool prefetches) {
    const int64_t vectors = columns / kLanes, rest = columns % kLanes;
    for (int64_t row = 0; row < rows; ++row, in += pitch, out += kSize) {
      V total = vectors == 0                      ? read<true>(in, rest, 0)
                : columns * kSize == kFoldedBytes ? quarters(in)
                : prefetches                      ? chains(in, kTermBytes, vectors, kPrefetchDistance)
                                                  : chains(in, kTermBytes, vectors, 0);
      if constexpr (kComplex && kCombine == Opcode::add) {
        if (vectors > 0) total = sorted_parts(total.re.raw, total.im.raw);
      }
      if (vectors > 0 && rest > 0) total = combine(total, read<true>(in + vectors * kTermBytes, rest, 0));
      if constexpr (kComplex) {
        finish(total.re, total.im, out, accumulate);
      } else {
        finish(total, total, out, accumulate);
      }
    }
  }

  // Down four neighbouring vectors, in one chain each.
  static HWY_INLINE void four_abreast(std::byte* out, const std::byte* in, int64_t pitch, int64_t rows, bool accumulate,
                                      int64_t ahead) {
    const auto at = [&](int64_t row, int64_t vector) HWY_ATTR {
      return read<false>(in + row * pitch + vector * kTermBytes, kLanes, vector * kTermBytes % 64 == 0 ? ahead : 0);
    };
    V a = at(0, 0), b = at(0, 1), c = at(0, 2), d = at(0, 3);
    int64_t row = 1;
    for (; row + 1 < rows; row += 2) {
      a = combine(a, at(row, 0), at(row + 1, 0));
      b = combine(b, at(row, 1), at(row + 1, 1));
      c = combine(c, at(row, 2), at(row + 1, 2));
      d = combine(d, at(row, 3), at(row + 1, 3));
    }
    if (row < rows) {
      a = combine(a, at(row, 0));
      b = combine(b, at(row, 1));
      c = combine(c, at(row, 2));
      d = combine(d, at(row, 3));
    }
    const auto finish_at = [&](int64_t vector, V total) HWY_ATTR {
      store(accumulate ? combine(load<V>(out + vector * kBytes), total) : total, out + vector * kBytes);
    };
    finish_at(0, a);
    finish_at(1, b);
    finish_at(2, c);
    finish_at(3, d);
  }

  static void down_columns(std::byte* out, const std::byte* in, int64_t pitch, int64_t rows, int64_t columns,
                           bool accumulate, bool prefetches = false) {
    const int64_t bytes = columns * kSize;
    if (pitch * kNarrowing == bytes && bytes < 64 && rows >= 2 * kLanes) {
      // Short rows laid end to end fill whole vectors.
      alignas(64) std::byte wide[64 * kLanes];
      down_columns(wide, in, pitch * kLanes, rows / kLanes, columns * kLanes, false, prefetches);
      Folder<kCombine, T, kComplex>::down_columns(out, wide, bytes, kLanes, columns, accumulate);
      if (rows % kLanes > 0)
        down_columns(out, in + rows / kLanes * kLanes * pitch, pitch, rows % kLanes, columns, true);
    } else if (columns < kLanes) {
      V total = chains<true>(in, pitch, rows, 0, columns);
      if (accumulate) total = combine(load_some(out, columns), total);
      alignas(64) std::byte lanes[kBytes];
      store(total, lanes);
      std::memcpy(out, lanes, bytes);
    } else {
      // The last vector overlaps the one before, so what it adds to is read before that is written.
      const int64_t ahead = prefetches ? 512 : 0;
      const V last_old = accumulate ? load<V>(out + bytes - kBytes) : read<false>(in, kLanes, 0);
      int64_t i = 0;
      for (; rows <= kFoldedRows / 4 && i + 4 * kBytes <= bytes; i += 4 * kBytes)
        four_abreast(out + i, in + i / kNarrowing, pitch, rows, accumulate, ahead);
      for (; i < bytes; i += kBytes) {
        const int64_t at = std::min(i, bytes - kBytes);
        const V total = chains(in + at / kNarrowing, pitch, rows, 0);
        store(accumulate ? combine(at < i ? last_old : load<V>(out + at), total) : total, out + at);
      }
    }
  }

  // Complex columns are summed as twice as many real ones.
  static void down_parts(std::byte* out, const std::byte* in, int64_t pitch, int64_t rows, int64_t columns,
                         bool accumulate, bool prefetches) {
    if constexpr (kComplex && kCombine == Opcode::add) {
      Folder<kCombine, T, false>::down_columns(out, in, pitch, rows, 2 * columns, accumulate, prefetches);
    } else {
      down_columns(out, in, pitch, rows, columns, accumulate, prefetches);
    }
  }

  static constexpr Folds kFolds{along_rows, down_parts};
};

// Sums and products of signed integers have the same bits as unsigned ones.
template <Opcode kCombine>
Folds folds_of(DType dtype) {
  constexpr bool kOrders = kCombine == Opcode::maximum || kCombine == Opcode::minimum;
  switch (dtype) {
    case DType::int8:
      return Folder<kCombine, hwy::If<kOrders, int8_t, uint8_t>, false>::kFolds;
    case DType::int16:
      return Folder<kCombine, hwy::If<kOrders, int16_t, uint16_t>, false>::kFolds;
    case DType::int32:
      return Folder<kCombine, hwy::If<kOrders, int32_t, uint32_t>, false>::kFolds;
    case DType::int64:
      return Folder<kCombine, hwy::If<kOrders, int64_t, uint64_t>, false>::kFolds;
    case DType::uint16:
      return Folder<kCombine, uint16_t, false>::kFolds;
    case DType::uint32:
      return Folder<kCombine, uint32_t, false>::kFolds;
    case DType::uint64:
      return Folder<kCombine, uint64_t, false>::kFolds;
    case DType::float32:
      return Folder<kCombine, float, false>::kFolds;
    case DType::float64:
      return Folder<kCombine, double, false>::kFolds;
    case DType::complex64:
      return Folder<kCombine, float, !kOrders>::kFolds;
    case DType::complex128:
      return Folder<kCombine, double, !kOrders>::kFolds;
    default:
      return Folder<kCombine, uint8_t, false>::kFolds;
  }
}

}  // namespace
}  // namespace suanzi::cpu::HWY_NAMESPACE::formula

namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

Folds target_half_sums(DType half) {
  return half == DType::float16 ? formula::Folder<Opcode::add, float, false, DType::float16>::kFolds
                                : formula::Folder<Opcode::add, float, false, DType::bfloat16>::kFolds;
}

Folds target_folds(Opcode combine, DType dtype) {
  if (combine == Opcode::add) return formula::folds_of<Opcode::add>(dtype);
  if (combine == Opcode::multiply) return formula::folds_of<Opcode::multiply>(dtype);
  return combine == Opcode::maximum ? formula::folds_of<Opcode::maximum>(dtype)
                                    : formula::folds_of<Opcode::minimum>(dtype);
}

}  // namespace
}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(target_half_sums);
Folds find_half_sums(DType half) { return HWY_DYNAMIC_DISPATCH(target_half_sums)(half); }

HWY_EXPORT(target_folds);
Folds find_folds(Opcode combine, DType dtype) { return HWY_DYNAMIC_DISPATCH(target_folds)(combine, dtype); }

}  // namespace suanzi::cpu
#endif
