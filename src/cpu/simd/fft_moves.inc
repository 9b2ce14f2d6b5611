// Steps::gather and Steps::scatter, which are one walk taken in two directions. Part of fft_steps.cpp.

// How the complex numbers that make up a vector lie in memory.
enum class Run : uint8_t {
  dense,
  planar,  // the real parts side by side, and the imaginary ones too
  scattered,
};

template <class T, bool kGathers>
struct Moves {
  using N = Numbers<T>;
  using V = typename N::V;
  static constexpr int kLanes = N::kLanes;

  static HWY_INLINE Run run_of(int64_t stride, int64_t part) {
    if (stride == N::kBytes && part == sizeof(T)) return Run::dense;
    return stride == sizeof(T) ? Run::planar : Run::scattered;
  }

  template <Run kRun>
  static HWY_INLINE V load(const std::byte* from, int64_t stride, int64_t part, int count) {
    if constexpr (kRun == Run::dense) return count == kLanes ? N::load(from) : N::load(from, count);
    if constexpr (kRun == Run::planar) {
      const V imaginary = part == Lines::kReal ? N::all(0) : hn::LoadN(N::kTag, N::parts(from + part), count);
      return hn::InterleaveWholeLower(N::kTag, hn::LoadN(N::kTag, N::parts(from), count), imaginary);
    }
    T parts[2 * kLanes] = {};
    for (int i = 0; i < count; ++i, from += stride) {
      parts[2 * i] = *N::parts(from);
      if (part != Lines::kReal) parts[2 * i + 1] = *N::parts(from + part);
    }
    return hn::LoadU(N::kTag, parts);
  }

  template <Run kRun>
  static HWY_INLINE void store(V v, std::byte* to, int64_t stride, int64_t part, int count) {
    if constexpr (kRun == Run::dense) {
      count == kLanes ? N::store(v, to) : N::store(v, to, count);
    } else if constexpr (kRun == Run::planar) {
      hn::StoreN(hn::ConcatEven(N::kTag, v, v), N::kTag, N::parts(to), count);
      if (part != Lines::kReal) hn::StoreN(hn::ConcatOdd(N::kTag, v, v), N::kTag, N::parts(to + part), count);
    } else {
      T parts[2 * kLanes];
      hn::StoreU(v, N::kTag, parts);
      for (int i = 0; i < count; ++i, to += stride) {
        *N::parts(to) = parts[2 * i];
        if (part != Lines::kReal) *N::parts(to + part) = parts[2 * i + 1];
      }
    }
  }

  // For runs that go across the lines. An element of every line is moved before the next, as they are neighbours.
  template <Run kRun>
  static void copy(const Lines lines, const Sequences vectors, int64_t count, int64_t length) {
    constexpr int64_t kAhead = 8;
    for (int64_t j = 0; j < length; ++j) {
      std::byte *run = lines.from(0, j).data, *vector = vectors.from(0, j).data;
      for (int64_t left = count; left > 0; left -= kLanes, run += kLanes * lines.next, vector += vectors.next) {
        const int width = std::min<int64_t>(left, kLanes);
        __builtin_prefetch(run + kAhead * lines.step, !kGathers);
        if constexpr (kGathers) {
          N::store(load<kRun>(run, lines.next, lines.part, width), vector);
        } else {
          store<kRun>(N::load(vector), run, lines.next, lines.part, width);
        }
      }
    }
  }

  template <Run kRun>
  static HWY_INLINE void transpose_square(const Lines& lines, std::byte* vector, int count, int length) {
    V rows[kLanes];
    std::byte* run = lines.data;
    SUANZI_UNROLLED(int i = 0; i < kLanes; ++i) {
      if constexpr (kGathers) {
        rows[i] = i < count ? load<kRun>(run, lines.step, lines.part, length) : N::all(0);
        advance(run, lines.next);
      } else {
        rows[i] = i < length ? N::load(vector + i * sizeof(V)) : N::all(0);
      }
    }
    N::transpose(rows);
    SUANZI_UNROLLED(int i = 0; i < kLanes; ++i) {
      if constexpr (kGathers) {
        if (i < length) N::store(rows[i], vector + i * sizeof(V));
      } else {
        if (i < count) store<kRun>(rows[i], run, lines.step, lines.part, length);
        advance(run, lines.next);
      }
    }
  }

  // For runs that go along the lines.
  template <Run kRun>
  static void transpose(const Lines lines, const Sequences vectors, int64_t count, int64_t length) {
    for (int64_t i = 0; i < count; i += kLanes) {
      const int width = std::min<int64_t>(count - i, kLanes);
      const Sequences block = vectors.from(i / kLanes);
      // Short lines end before the processor's own prefetcher has started on them.
      if (lines.next <= 512) {
        for (int64_t at = 0; at < kLanes * lines.next; at += 64) prefetch(lines.from(i, 0).data + at);
      }
      int64_t j = 0;
      for (; width == kLanes && j + kLanes <= length; j += kLanes) {
        transpose_square<kRun>(lines.from(i, j), block.from(0, j).data, kLanes, kLanes);
      }
      for (; j < length; j += kLanes) {
        transpose_square<kRun>(lines.from(i, j), block.from(0, j).data, width, std::min<int64_t>(length - j, kLanes));
      }
    }
  }

  static void move(const Lines& lines, const Sequences& vectors, int64_t count, int64_t length) {
    const Run across = run_of(lines.next, lines.part), along = run_of(lines.step, lines.part);
    if (across == Run::dense) return copy<Run::dense>(lines, vectors, count, length);
    if (along == Run::dense) return transpose<Run::dense>(lines, vectors, count, length);
    if (across == Run::planar) return copy<Run::planar>(lines, vectors, count, length);
    if (along == Run::planar) return transpose<Run::planar>(lines, vectors, count, length);
    copy<Run::scattered>(lines, vectors, count, length);
  }
};

template <class T>
void scatter(const Sequences& in, const Lines& out, int64_t count, int64_t length) {
  Moves<T, false>::move(out, in, count, length);
}
