// The one loop that turns a formula into a step, for each SIMD target.
#if defined(SUANZI_STEP_LOOP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef SUANZI_STEP_LOOP_HPP
#undef SUANZI_STEP_LOOP_HPP
#else
#define SUANZI_STEP_LOOP_HPP
#endif

#include <cstddef>
#include <utility>

#include "cpu/simd/prefetch.hpp"
#include "cpu/simd/step_tables.hpp"
#include "cpu/simd/vocabulary.hpp"

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE::formula {

// The type of a dtype's lanes. Bools and half types are their bits.
template <DType kDType>
using LaneOf = hwy::If<
    kind_of(kDType) >= Kind::floating && !is_half(kDType), hwy::If<real_type(kDType) == DType::float32, float, double>,
    hwy::If<kind_of(kDType) == Kind::integer && !is_unsigned(kDType), hwy::SignedFromSize<size_of(real_type(kDType))>,
            hwy::UnsignedFromSize<size_of(real_type(kDType))>>>;

template <DType kDType, size_t N>
using ValueOf = hwy::If<kind_of(kDType) == Kind::complex, Complex<Pack<LaneOf<kDType>, N>>, Pack<LaneOf<kDType>, N>>;

constexpr DType unsigned_type(DType dtype) {
  constexpr DType kBySize[] = {DType::uint8, DType::uint16, DType::uint32, DType::uint32, DType::uint64};
  return kBySize[size_of(dtype) / 2];
}

// The elements in a block that fills `registers` registers with the given dtype's lanes. The baseline target only
// has to be right, so it stays small.
constexpr size_t block_lanes(DType widest, size_t registers) {
  const size_t most = HWY_MAX_BYTES == 64 ? 4 : HWY_NATIVE_FMA ? 2 : 1;
  return HWY_MIN(registers, most) * HWY_MAX_BYTES / size_of(real_type(widest));
}

// Of a mask that spans several registers: the same in half as many.
template <size_t kWidth, size_t N>
SUANZI_FORMULA Mask<kWidth / 2, N> narrowed(Mask<kWidth, N> mask) {
  using Narrow = Mask<kWidth / 2, N>;
  if constexpr (Narrow::kSplit) {
    return {narrowed(mask.lo), narrowed(mask.hi)};
  } else {
    const typename Mask<kWidth, N / 2>::Tag wide;
    if constexpr (HWY_TARGET == HWY_AVX2 && kWidth == 8) {
      // Either half of a lane will do, where Highway would emulate a saturating conversion.
      const typename Narrow::Tag tag;
      const auto halves = [&](auto part) HWY_ATTR { return hn::BitCast(tag, hn::VecFromMask(wide, part.raw)); };
      return {hn::MaskFromVec(hn::ConcatEven(tag, halves(mask.hi), halves(mask.lo)))};
    }
    return {hn::OrderedDemote2MasksTo(typename Narrow::Tag(), wide, mask.lo.raw, mask.hi.raw)};
  }
}

template <size_t kWidth, size_t N>
SUANZI_FORMULA void store(Mask<kWidth, N> mask, void* to) {
  if constexpr (Mask<kWidth, N>::kSplit && kWidth > 1) {
    store(narrowed(mask), to);
  } else if constexpr (HWY_TARGET == HWY_AVX2 && kWidth > 2) {
    const auto lanes = hn::VecFromMask(typename Mask<kWidth, N>::Tag(), mask.raw);
    store(Pack<uint8_t, N>(hn::TruncateTo(typename Mask<1, N>::Tag(), lanes)) & Pack<uint8_t, N>(1), to);
  } else if constexpr (kWidth > 1) {
    store(Mask<1, N>{hn::DemoteMaskTo(typename Mask<1, N>::Tag(), typename Mask<kWidth, N>::Tag(), mask.raw)}, to);
  } else {
    store(select(mask, Pack<uint8_t, N>(1), Pack<uint8_t, N>(0)), to);
  }
}

// Where every operand and the result are complex, the lanes may hold the numbers in any order. This one needs only
// shuffles between neighbours. It turns two packs of memory into parts, and parts into two packs of memory.
template <class T, size_t N>
SUANZI_FORMULA Complex<Pack<T, N>> swap_neighbours(Pack<T, N> first, Pack<T, N> second) {
  using V = Pack<T, N>;
  if constexpr (V::kSplit) {
    const auto lower = swap_neighbours(first.lo, second.lo), upper = swap_neighbours(first.hi, second.hi);
    return {{lower.re, upper.re}, {lower.im, upper.im}};
  } else {
    const typename V::Tag tag;
    return {V(hn::InterleaveEven(tag, first.raw, second.raw)), V(hn::InterleaveOdd(tag, first.raw, second.raw))};
  }
}

// A complex formula on numbers as they lie in memory, where each is two lanes.
template <class Formula>
struct OnPairs {
  template <class... V>
  static SUANZI_FORMULA auto apply(V... operands) {
    const auto result = Formula::apply(swap_neighbours(operands.lo, operands.hi)...);
    const auto pairs = swap_neighbours(result.re, result.im);
    return join(pairs.re, pairs.im);
  }
};

// Reads an operand a block at a time. A uniform one is spread over a block that is read again and again, so one loop
// serves every mixture of operands.
template <DType kDType, size_t N, bool kInPairs = false>
struct Reader {
  using V = hwy::If<kInPairs, Pack<LaneOf<kDType>, 2 * N>, ValueOf<kDType, N>>;
  static constexpr size_t kBytes = N * size_of(kDType);

  const std::byte* next;
  size_t stride;
  bool prefetches;

  // `flags` is a step's `uniform`, shifted down by the operand's position.
  SUANZI_FORMULA Reader(const void* operand, unsigned flags, std::byte* spread)
      : next((flags & 1) != 0 ? spread : static_cast<const std::byte*>(operand)),
        stride((flags & 1) != 0 ? 0 : kBytes),
        prefetches((flags >> kMaxArity & 1) != 0) {
    if ((flags & 1) != 0) store(load_uniform<ValueOf<kDType, N>>(operand), spread);
  }

  SUANZI_FORMULA V read() {
    if (prefetches) {
#pragma GCC unroll 8
      for (size_t line = 0; line < kBytes; line += 64) prefetch(next + line);
    }
    const V value = load<V>(next);
    next += stride;
    return value;
  }
};

template <class Formula, class... Operands>
SUANZI_FORMULA void apply_to_blocks(std::byte* out, size_t blocks, size_t block_bytes, Operands... operands) {
  for (; blocks != 0; --blocks, out += block_bytes) store(Formula::apply(operands.read()...), out);
}

// For a formula of a few instructions, beside which the loop's own branches would count.
template <class Formula, class... Operands>
SUANZI_FORMULA void apply_in_cache(std::byte* out, size_t blocks, size_t block_bytes, Operands... operands) {
  ((operands.prefetches = false), ...);
#pragma GCC unroll 2
  for (; blocks != 0; --blocks, out += block_bytes) store(Formula::apply(operands.read()...), out);
}

// A uniform operand in registers, so that the compiler hoists whatever depends on such operands alone.
template <class V>
struct Parameter {
  V value;
  SUANZI_FORMULA V read() const { return value; }
};

template <class Formula, class First, class... Rest>
SUANZI_FORMULA void apply_with_parameters(std::byte* out, size_t blocks, size_t block_bytes, First first,
                                          Rest... rest) {
  if constexpr (requires { Formula::prepare(rest...); }) {
    using Prepared = decltype(Formula::prepare(rest...));
    apply_to_blocks<Formula>(out, blocks, block_bytes, first, Parameter<Prepared>{Formula::prepare(rest...)});
  } else {
    apply_to_blocks<Formula>(out, blocks, block_bytes, first, Parameter<Rest>{rest}...);
  }
}

// `Formula::apply` maps N lanes of each operand to N of the result. With Formula::kHasParameters, a second loop is
// compiled for when all operands but the first are uniform.
template <class Formula, size_t N, DType kResult, DType kFirst, DType... kRest>
struct Loop {
  static_assert(N * size_of(kResult) <= kMaxBlockBytes && N * size_of(kFirst) <= kMaxBlockBytes);

  template <size_t... kIndex>
  static SUANZI_FORMULA void run_blocks(std::byte* out, const void* const* in, unsigned uniform, size_t blocks,
                                        std::index_sequence<kIndex...> /*of the rest*/) {
    alignas(HWY_MAX_BYTES) std::byte spread[1 + sizeof...(kRest)][kMaxBlockBytes];
    constexpr bool kInPairs = kind_of(kResult) == Kind::complex && kFirst == kResult && ((kRest == kResult) && ...) &&
                              !Formula::kHasParameters && N > 1;
    const Reader<kFirst, N, kInPairs> first(in[0], uniform, spread[0]);
    if constexpr (Formula::kHasParameters) {
      constexpr unsigned kRestBits = (2U << sizeof...(kRest)) - 2;
      if ((uniform & kRestBits) == kRestBits) {
        return apply_with_parameters<Formula>(out, blocks, N * size_of(kResult), first,
                                              load_uniform<ValueOf<kRest, N>>(in[kIndex + 1])...);
      }
    }
    if constexpr (requires { requires Formula::kIsBrief; }) {
      if (uniform >> kMaxArity == 0) {
        return apply_in_cache<Formula>(
            out, blocks, N * size_of(kResult), first,
            Reader<kRest, N>(in[kIndex + 1], uniform >> (kIndex + 1), spread[kIndex + 1])...);
      }
    }
    apply_to_blocks<hwy::If<kInPairs, OnPairs<Formula>, Formula>>(
        out, blocks, N * size_of(kResult), first,
        Reader<kRest, N, kInPairs>(in[kIndex + 1], uniform >> (kIndex + 1), spread[kIndex + 1])...);
  }

  static void step(void* out, const void* const* in, unsigned uniform, size_t count) {
    static constexpr BlockLayout kLayout = {
        &step, N, 1 + sizeof...(kRest), size_of(kResult), {size_of(kFirst), size_of(kRest)...}};
    if (count >= N)
      run_blocks(static_cast<std::byte*>(out), in, uniform, count / N, std::make_index_sequence<sizeof...(kRest)>());
    if (count % N != 0) run_last_block(out, in, uniform, count, kLayout);
  }
};

}  // namespace suanzi::cpu::HWY_NAMESPACE::formula
HWY_AFTER_NAMESPACE();

#endif
