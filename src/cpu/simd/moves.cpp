#include "cpu/simd/moves.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "cpu/simd/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/moves.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kVector = HWY_MAX_BYTES;
using Bytes = hn::FixedTag<uint8_t, kVector>;

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const std::byte* from) {
  return hn::BitCast(d, hn::LoadU(hn::Repartition<uint8_t, D>(), reinterpret_cast<const uint8_t*>(from)));
}

template <class V>
HWY_INLINE void store(V vector, std::byte* to) {
  const hn::Repartition<uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, vector), bytes, reinterpret_cast<uint8_t*>(to));
}

template <int kSize>
HWY_INLINE hn::Vec<Bytes> splat(const void* element) {
  if constexpr (kSize == 16) {
    return hn::LoadDup128(Bytes(), static_cast<const uint8_t*>(element));
  } else {
    hwy::UnsignedFromSize<kSize> lane;
    std::memcpy(&lane, element, kSize);
    return hn::BitCast(Bytes(), hn::Set(hn::Repartition<decltype(lane), Bytes>(), lane));
  }
}

struct Rectangle {
  std::byte* to;
  Pitch to_pitch;
  const std::byte* from;
  Pitch from_pitch;
  int64_t rows;
  int64_t columns;

  std::byte* target(int64_t row, int64_t column) const { return to + row * to_pitch.row + column * to_pitch.column; }
  const std::byte* source(int64_t row, int64_t column) const {
    return from + row * from_pitch.row + column * from_pitch.column;
  }
  Rectangle transposed() const {
    return {to, {to_pitch.column, to_pitch.row}, from, {from_pitch.column, from_pitch.row}, columns, rows};
  }
};

// Writes each row in the widest pieces that fit it, the last one overlapping. With kSplat > 0 a row repeats one
// element.
template <int64_t kPiece, int kSplat>
void write_rows(const Rectangle r, int64_t bytes) {
  if constexpr (kPiece > std::max(kSplat, 1)) {
    if (bytes < kPiece) return write_rows<kPiece / 2, kSplat>(r, bytes);
  }
  const hn::FixedTag<uint8_t, kPiece> d;
  [[maybe_unused]] const bool prefetches = bytes >= 1024;
  [[maybe_unused]] const int64_t ahead = bytes <= 128 && r.from_pitch.row > 128 ? r.rows * r.from_pitch.row : 0;
  for (int64_t row = 0; row < r.rows; ++row) {
    std::byte* to = r.target(row, 0);
    const std::byte* from = r.source(row, 0);
    if constexpr (kSplat > 0) {
      const auto piece = hn::ResizeBitCast(d, splat<kSplat>(from));
      for (int64_t i = 0; i < bytes - kPiece; i += kPiece) store(piece, to + i);
      store(piece, to + bytes - kPiece);
    } else {
      // Short rows far apart are no stream that the processor follows.
      if (ahead != 0) prefetch(from, ahead);
      for (int64_t i = 0; i < bytes - kPiece; i += kPiece) {
        if (kPiece == kVector && prefetches) prefetch(from + i);
        store(load(d, from + i), to + i);
      }
      store(load(d, from + bytes - kPiece), to + bytes - kPiece);
    }
  }
}

// Short rows into packed ones, with one piece each that runs on into the next row. The first row and the last are
// left out, as that could leave the span on either side.
template <int64_t kPiece>
void pack_inner_rows(const Rectangle r, int64_t bytes) {
  if constexpr (kPiece > 4) {
    if (2 * bytes <= kPiece) return pack_inner_rows<kPiece / 2>(r, bytes);
  }
  const hn::FixedTag<uint8_t, kPiece> d;
#pragma GCC unroll 4
  for (int64_t row = 1; row < r.rows - 1; ++row) store(load(d, r.source(row, 0)), r.to + row * bytes);
}

void copy_rows(const Rectangle r, int64_t bytes) {
  const bool packs =
      bytes > 2 && bytes <= kVector && r.rows > 8 && r.to_pitch.row == bytes && std::abs(r.from_pitch.row) >= bytes;
  if (!packs) return write_rows<kVector, 0>(r, bytes);
  pack_inner_rows<kVector>(r, bytes);
  const int64_t last = r.rows - 1;
  write_rows<kVector, 0>({r.to, {last * bytes, 0}, r.from, {last * r.from_pitch.row, 0}, 2, 0}, bytes);
}

// Interleaving the upper half of the vectors with the lower, once for each bit of an index, transposes them. Where a
// vector has two 128-bit blocks, shuffles between them are slow, so the loads do that part.
template <int kSize, int kSide>
HWY_INLINE void transpose_square(std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch) {
  constexpr bool kByBlocks = kSize * kSide == 32;
  constexpr int kCount = kByBlocks ? kSide / 2 : kSide;
  const hn::FixedTag<hwy::UnsignedFromSize<kSize>, kSide> d;
#pragma GCC unroll 2
  for (int first = 0; first < kSide; first += kCount) {
    hn::Vec<decltype(d)> now[kCount], next[kCount];
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) {
      const std::byte* row = from + i * from_pitch + first * kSize;
      if constexpr (kByBlocks) {
        const hn::Half<decltype(d)> block;
        now[i] = hn::Combine(d, load(block, row + kCount * from_pitch), load(block, row));
      } else {
        now[i] = load(d, row);
      }
    }
#pragma GCC unroll 4
    for (int round = 1; round < kCount; round *= 2) {
#pragma GCC unroll 8
      for (int i = 0; i < kCount / 2; ++i) {
        const auto a = now[i], b = now[i + kCount / 2];
        next[2 * i] = kByBlocks ? hn::InterleaveLower(d, a, b) : hn::InterleaveWholeLower(d, a, b);
        next[2 * i + 1] = kByBlocks ? hn::InterleaveUpper(d, a, b) : hn::InterleaveWholeUpper(d, a, b);
      }
#pragma GCC unroll 16
      for (int i = 0; i < kCount; ++i) now[i] = next[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) store(now[i], to + (first + i) * to_pitch);
  }
}

// The source is dense down its columns and the target along its rows. Squares at the edges overlap their neighbours.
template <int kSize, int kSide>
void transpose(const Rectangle r) {
  if constexpr (kSide > 2) {
    if (std::min(r.rows, r.columns) < kSide) return transpose<kSize, kSide / 2>(r);
  }
  for (int64_t i = 0; i < r.rows; i += kSide) {
    const int64_t row = std::min(i, r.rows - kSide);
    for (int64_t j = 0; j < r.columns; j += kSide) {
      const int64_t column = std::min(j, r.columns - kSide);
      transpose_square<kSize, kSide>(r.target(row, column), r.to_pitch.row, r.source(row, column), r.from_pitch.column);
    }
  }
}

// A transposition into dense rows of 2, 3 or 4, with at least a vector of rows.
template <int kSize>
void interleave(const Rectangle r) {
  using Lane = hwy::UnsignedFromSize<kSize>;
  const hn::Repartition<Lane, Bytes> d;
  for (int64_t i = 0; i < r.rows; i += kVector / kSize) {
    const int64_t row = std::min(i, r.rows - kVector / kSize);
    auto* to = reinterpret_cast<Lane*>(r.target(row, 0));
    const auto first = load(d, r.source(row, 0)), second = load(d, r.source(row, 1));
    if (r.columns == 2) {
      hn::StoreInterleaved2(first, second, d, to);
    } else if (r.columns == 3) {
      hn::StoreInterleaved3(first, second, load(d, r.source(row, 2)), d, to);
    } else {
      hn::StoreInterleaved4(first, second, load(d, r.source(row, 2)), load(d, r.source(row, 3)), d, to);
    }
  }
}

// The inverse: out of dense columns of 2, 3 or 4, with at least a vector of columns.
template <int kSize>
void deinterleave(const Rectangle r) {
  using Lane = hwy::UnsignedFromSize<kSize>;
  const hn::Repartition<Lane, Bytes> d;
  for (int64_t i = 0; i < r.columns; i += kVector / kSize) {
    const int64_t column = std::min(i, r.columns - kVector / kSize);
    const auto* from = reinterpret_cast<const Lane*>(r.source(0, column));
    hn::Vec<decltype(d)> first, second, third, fourth;
    prefetch(from);
    prefetch(from + kVector / kSize);
    if (r.rows == 2) {
      hn::LoadInterleaved2(d, from, first, second);
    } else if (r.rows == 3) {
      prefetch(from + 2 * kVector / kSize);
      hn::LoadInterleaved3(d, from, first, second, third);
      store(third, r.target(2, column));
    } else {
      prefetch(from + 2 * kVector / kSize);
      prefetch(from + 3 * kVector / kSize);
      hn::LoadInterleaved4(d, from, first, second, third, fourth);
      store(third, r.target(2, column));
      store(fourth, r.target(3, column));
    }
    store(first, r.target(0, column));
    store(second, r.target(1, column));
  }
}

// The source's rows run backwards, and have at least a vector.
template <int kSize>
void reverse_rows(const Rectangle r) {
  const hn::Repartition<hwy::UnsignedFromSize<kSize>, Bytes> d;
  constexpr int64_t kLanes = kVector / kSize;
  const int64_t last = (r.columns - kLanes) * kSize;
  for (int64_t row = 0; row < r.rows; ++row) {
    std::byte* to = r.target(row, 0);
    const std::byte* from = r.source(row, kLanes - 1);
    const auto move = [&](int64_t at) HWY_ATTR { store(hn::Reverse(d, load(d, from - at)), to + at); };
#pragma GCC unroll 2
    for (int64_t at = 0; at < last; at += kVector) move(at);
    move(last);
  }
}

// Every other element of the source's rows, which give more than a vector. The last one is taken from the odd lanes,
// as nothing after it may be read.
template <int kSize>
void halve_rows(const Rectangle r) {
  const hn::Repartition<hwy::UnsignedFromSize<kSize>, Bytes> d;
  const int64_t last = r.columns * kSize - kVector;
  for (int64_t row = 0; row < r.rows; ++row) {
    std::byte* to = r.target(row, 0);
    const std::byte* from = r.source(row, 0);
    for (int64_t at = 0; at < last; at += kVector) {
      prefetch(from + 2 * at);
      store(hn::ConcatEven(d, load(d, from + 2 * at + kVector), load(d, from + 2 * at)), to + at);
    }
    from += 2 * last - kSize;
    store(hn::ConcatOdd(d, load(d, from + kVector), load(d, from)), to + last);
  }
}

template <int kSize>
void copy_elements(const Rectangle r) {
  for (int64_t row = 0; row < r.rows; ++row) {
    std::byte* to = r.target(row, 0);
    const std::byte* from = r.source(row, 0);
#pragma GCC unroll 4
    for (int64_t i = 0; i < r.columns; ++i)
      std::memcpy(to + i * r.to_pitch.column, from + i * r.from_pitch.column, kSize);
  }
}

template <int kSize>
void copy_sized(Rectangle r) {
  if (r.columns == 1 || (r.to_pitch.row == kSize && r.to_pitch.column != kSize && r.rows > 1)) r = r.transposed();
  if (r.to_pitch.column == kSize) {
    if (r.from_pitch.column == kSize) return copy_rows(r, r.columns * kSize);
    if (r.from_pitch.column == 0) return write_rows<kVector, kSize>(r, r.columns * kSize);
    if constexpr (kSize < 16) {
      const bool is_long = r.columns * kSize >= kVector;
      if (r.from_pitch.column == -kSize && is_long) return reverse_rows<kSize>(r);
      const bool is_transposed = r.from_pitch.row == kSize && r.rows > 1 && r.columns > 1;
      if (r.from_pitch.column == 2 * kSize && r.columns * kSize > kVector && !is_transposed)
        return halve_rows<kSize>(r);
      if (is_transposed) {
        if (r.rows <= 4 && r.from_pitch.column == r.rows * kSize && is_long) return deinterleave<kSize>(r);
        const bool is_thin = r.columns <= 4 && r.to_pitch.row == r.columns * kSize && r.rows * kSize >= kVector;
        return is_thin ? interleave<kSize>(r) : transpose<kSize, std::min<int>(16, kVector / kSize)>(r);
      }
    }
  }
  copy_elements<kSize>(r.columns < 8 && r.rows > r.columns ? r.transposed() : r);
}

void copy(std::byte* to, Pitch to_pitch, const std::byte* from, Pitch from_pitch, int64_t rows, int64_t columns,
          int element_size) {
  constexpr decltype(&copy_sized<1>) kBySize[] = {copy_sized<1>, copy_sized<2>, copy_sized<4>, copy_sized<8>,
                                                  copy_sized<16>};
  kBySize[__builtin_ctz(element_size)]({to, to_pitch, from, from_pitch, rows, columns});
}

template <int kSize, bool kFills>
void shuffle_sized(std::byte* to, const std::byte* from, const ShuffleList list, int64_t repeats, const void* element) {
  using Lane = hwy::MakeSigned<hwy::UnsignedFromSize<std::min(kSize, 4)>>;
  const hn::Repartition<Lane, Bytes> d;
  const auto fill = kFills ? hn::BitCast(d, splat<kSize>(element)) : hn::Zero(d);
  const auto last_lane = hn::Set(d, 2 * kVector / sizeof(Lane) - 1);
  const int64_t ahead = list.source_advance < 0 ? -kPrefetchDistance : kPrefetchDistance;
  for (int64_t room = repeats * list.out_bytes; room > 0; room -= list.out_bytes) {
    for (size_t i = 0; i < list.count; ++i) {
      const Shuffle shuffle = list.shuffles[i];
      prefetch(from + shuffle.from, ahead);
      const auto lanes = load(d, list.indices + i * kVector);
      auto picked = hn::TwoTablesLookupLanes(d, load(d, from + shuffle.from), load(d, from + shuffle.from + kVector),
                                             hn::IndicesFromVec(d, kFills ? hn::And(lanes, last_lane) : lanes));
      if constexpr (kFills) picked = hn::IfNegativeThenElse(lanes, fill, picked);
      // What a whole vector writes past its own bytes, later shuffles write again.
      if (HWY_LIKELY(shuffle.to + kVector <= room)) {
        store(picked, to + shuffle.to);
      } else {
        hn::StoreN(picked, d, reinterpret_cast<Lane*>(to + shuffle.to), shuffle.bytes / sizeof(Lane));
      }
    }
    to += list.out_bytes;
    from += list.source_advance;
  }
}

template <bool kFills>
constexpr decltype(&shuffle_sized<1, true>) kShuffles[] = {shuffle_sized<1, kFills>, shuffle_sized<2, kFills>,
                                                           shuffle_sized<4, kFills>, shuffle_sized<8, kFills>,
                                                           shuffle_sized<16, kFills>};

void shuffle(std::byte* to, const std::byte* from, const ShuffleList& list, int64_t repeats, const void* fill) {
  (fill != nullptr ? kShuffles<true> : kShuffles<false>)[__builtin_ctz(list.element_size)](to, from, list, repeats,
                                                                                           fill);
}

template <class Real>
void sum_shuffles_of(std::byte* to, const std::byte* from, const ShuffleList list, int64_t repeats) {
  const hn::Repartition<int32_t, Bytes> words;
  const hn::Repartition<Real, Bytes> d;
  const auto nothing = hn::Set(d, -Real{0});
  for (; repeats > 0; --repeats, to += list.out_bytes, from += list.source_advance) {
    auto total = nothing;
    for (size_t i = 0; i < list.count; ++i) {
      const Shuffle shuffle = list.shuffles[i];
      const auto lanes = load(words, list.indices + i * kVector);
      prefetch(from + shuffle.from);
      const auto picked =
          hn::TwoTablesLookupLanes(words, load(words, from + shuffle.from), load(words, from + shuffle.from + kVector),
                                   hn::IndicesFromVec(words, hn::And(lanes, hn::Set(words, kVector / 2 - 1))));
      total = hn::Add(total, hn::BitCast(d, hn::IfNegativeThenElse(lanes, hn::BitCast(words, nothing), picked)));
      if (shuffle.bytes == 0) continue;
      if (shuffle.bytes == kVector) {
        store(total, to + shuffle.to);
      } else {
        hn::StoreN(total, d, reinterpret_cast<Real*>(to + shuffle.to), shuffle.bytes / sizeof(Real));
      }
      total = nothing;
    }
  }
}

void sum_shuffles(std::byte* to, const std::byte* from, const ShuffleList& list, int64_t repeats) {
  (list.element_size == 4 ? sum_shuffles_of<float> : sum_shuffles_of<double>)(to, from, list, repeats);
}

void stream(std::byte* to, const std::byte* from, int64_t bytes, const std::byte* upcoming) {
  constexpr int64_t kLine = 64;
  const int64_t head = std::min(static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % kLine), bytes);
  const int64_t end = bytes - (bytes - head) % kLine;
  if (head > 0) std::memcpy(to, from, head);
  for (int64_t i = head; i < end; i += kVector) {
    if (upcoming != nullptr) prefetch(upcoming, i);
    hn::Stream(load(Bytes(), from + i), Bytes(), reinterpret_cast<uint8_t*>(to + i));
  }
  if (end < bytes) std::memcpy(to + end, from + end, bytes - end);
}

void finish_streaming() { hwy::FlushStream(); }

void count_up(int64_t* to, int64_t start, int64_t step, int64_t count) {
  const hn::Repartition<int64_t, Bytes> d;
  constexpr int64_t kLanes = kVector / 8;
  auto values = hn::MulAdd(hn::Iota(d, 0), hn::Set(d, step), hn::Set(d, start));
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes, values = hn::Add(values, hn::Set(d, step * kLanes)))
    hn::StoreU(values, d, to + i);
  hn::StoreN(values, d, to + i, count - i);
}

void add_indices(int64_t* offsets, const int64_t* indices, int64_t count, int64_t length, int64_t stride) {
  const hn::Repartition<int64_t, Bytes> d;
  const auto moved = [&](auto offset, auto index) HWY_ATTR {
    return hn::MulAdd(hn::Add(index, hn::IfNegativeThenElseZero(index, hn::Set(d, length))), hn::Set(d, stride),
                      offset);
  };
  int64_t i = 0;
  for (; i + kVector / 8 <= count; i += kVector / 8) {
    prefetch(indices + i);
    hn::StoreU(moved(hn::LoadU(d, offsets + i), hn::LoadU(d, indices + i)), d, offsets + i);
  }
  const size_t rest = count - i;
  hn::StoreN(moved(hn::LoadN(d, offsets + i, rest), hn::LoadN(d, indices + i, rest)), d, offsets + i, rest);
}

bool are_in_range(const int64_t* indices, int64_t count, int64_t length) {
  const hn::Repartition<int64_t, Bytes> d;
  // An index and its complement are in range together.
  const auto folded = [](auto index) HWY_ATTR { return hn::Xor(index, hn::BroadcastSignBit(index)); };
  auto highest = folded(hn::LoadN(d, indices, count));
  for (int64_t i = count - kVector / 8; i > 0; i -= kVector / 8)
    highest = hn::Max(highest, folded(hn::LoadU(d, indices + i)));
  return hn::AllTrue(d, hn::Lt(highest, hn::Set(d, length)));
}

int64_t find_true(int64_t* to, const std::byte* mask, int64_t count, int64_t first) {
  const hn::Repartition<int64_t, Bytes> d;
  const hn::Rebind<uint8_t, decltype(d)> few;
  int64_t found = 0, i = 0;
  for (; i + kVector <= count; i += kVector) {
    if (hn::AllTrue(Bytes(), hn::Eq(load(Bytes(), mask + i), hn::Zero(Bytes())))) continue;
    for (int64_t at = i; at < i + kVector; at += kVector / 8) {
      const auto is_true = hn::Ne(hn::PromoteTo(d, load(few, mask + at)), hn::Zero(d));
      hn::StoreU(hn::Compress(hn::Iota(d, first + at), is_true), d, to + found);
      found += static_cast<int64_t>(hn::CountTrue(d, is_true));
    }
  }
  for (; i < count; ++i) {
    to[found] = first + i;
    found += mask[i] != std::byte{0} ? 1 : 0;
  }
  return found;
}

const Moves& target_moves() {
  static constexpr Moves kMoves{HWY_TARGET == HWY_SSE2 ? 0 : kVector,
                                copy,
                                shuffle,
                                sum_shuffles,
                                stream,
                                finish_streaming,
                                count_up,
                                add_indices,
                                are_in_range,
                                find_true};
  return kMoves;
}

}  // namespace
}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(target_moves);
const Moves& moves() { return HWY_DYNAMIC_DISPATCH(target_moves)(); }

}  // namespace suanzi::cpu
#endif
