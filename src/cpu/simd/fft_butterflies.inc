// Short transforms in registers, and the loops that apply them. Part of fft_steps.cpp.

// The first factor that a radix is split by, or the radix itself if it is prime.
constexpr int first_factor(int radix) {
  if (radix % 4 == 0 && radix > 8) return 4;
  int factor = 2;
  while (factor < radix && radix % factor != 0) ++factor;
  return factor;
}

template <int kRadix>
struct RootTable {
  double cosines[kRadix], sines[kRadix];

  constexpr RootTable() : cosines(), sines() {
    for (int k = 0; k < kRadix; ++k) {
      cosines[k] = static_cast<double>(unit_root(k, kRadix).cosine);
      sines[k] = static_cast<double>(unit_root(k, kRadix).sine);
    }
  }
};

template <class T, int kRadix>
struct Butterfly {
  using N = Numbers<T>;
  using V = typename N::V;
  static constexpr RootTable<kRadix> kRoots = {};

  static HWY_INLINE void apply(V (&x)[kRadix], V turn) {
    if constexpr (kRadix == 2) {
      const V difference = x[0] - x[1];
      x[0] = x[0] + x[1];
      x[1] = difference;
    } else if constexpr (kRadix == 4) {
      const V even = x[0] + x[2], odd = x[1] + x[3], base = x[0] - x[2], side = N::swapped(x[1] - x[3]);
      x[0] = even + odd;
      x[1] = hn::MulAdd(side, turn, base);
      x[2] = even - odd;
      x[3] = hn::NegMulAdd(side, turn, base);
    } else if constexpr (first_factor(kRadix) < kRadix) {
      apply_composite(x, turn);
    } else if constexpr (kRadix > 1) {
      apply_prime(x, turn);
    }
  }

  // Elements j and radix - j have equal cosines and opposite sines, and so have their results.
  static HWY_INLINE void apply_prime(V (&x)[kRadix], V turn) {
    constexpr int kPairs = kRadix / 2;
    const V first = x[0];
    V sums[kPairs], differences[kPairs];
    SUANZI_UNROLLED(int j = 0; j < kPairs; ++j) {
      sums[j] = x[j + 1] + x[kRadix - 1 - j];
      differences[j] = N::swapped(x[j + 1] - x[kRadix - 1 - j]);
      x[0] = x[0] + sums[j];
    }
    SUANZI_UNROLLED(int k = 1; k <= kPairs; ++k) {
      V base = first, side = differences[0] * N::all(kRoots.sines[k]);
      SUANZI_UNROLLED(int j = 0; j < kPairs; ++j) {
        const int power = (j + 1) * k % kRadix, low = power <= kPairs ? power : kRadix - power;
        base = hn::MulAdd(sums[j], N::all(kRoots.cosines[low]), base);
        const V sine = N::all(kRoots.sines[low]);
        if (j > 0)
          side = low == power ? hn::MulAdd(differences[j], sine, side) : hn::NegMulAdd(differences[j], sine, side);
      }
      x[k] = hn::MulAdd(side, turn, base);
      x[kRadix - k] = hn::NegMulAdd(side, turn, base);
    }
  }

  // Transforms of one factor, then of the other. Coprime factors need no twiddles between them, given Good's order.
  static HWY_INLINE void apply_composite(V (&x)[kRadix], V turn) {
    constexpr int kA = first_factor(kRadix), kB = kRadix / kA;
    constexpr bool kCoprime = std::gcd(kA, kB) == 1;
    V rows[kA][kB];
    SUANZI_UNROLLED(int b = 0; b < kB; ++b) {
      V column[kA];
      SUANZI_UNROLLED(int a = 0; a < kA; ++a) column[a] = x[(a * kB + b * (kCoprime ? kA : 1)) % kRadix];
      Butterfly<T, kA>::apply(column, turn);
      SUANZI_UNROLLED(int a = 0; a < kA; ++a) rows[a][b] = kCoprime ? column[a] : twiddled(column[a], a * b, turn);
    }
    SUANZI_UNROLLED(int a = 0; a < kA; ++a) Butterfly<T, kB>::apply(rows[a], turn);
    SUANZI_UNROLLED(int k = 0; k < kRadix; ++k) x[k] = rows[k % kA][kCoprime ? k % kB : k / kA];
  }

  static HWY_INLINE V twiddled(V v, int power, V turn) {
    if (power == 0) return v;
    if (4 * power == kRadix) return N::swapped(v) * turn;
    return hn::MulAdd(v, N::all(kRoots.cosines[power]), N::swapped(v) * (turn * N::all(kRoots.sines[power])));
  }
};

template <class T, int kCount, class V>
HWY_INLINE void store_all(V (&x)[kCount], std::byte* to, int64_t step, double scale) {
  if (scale != 1) {
    SUANZI_UNROLLED(int k = 0; k < kCount; ++k) x[k] = x[k] * Numbers<T>::all(scale);
  }
  SUANZI_UNROLLED(int k = 0; k < kCount; ++k, advance(to, step)) Numbers<T>::store(x[k], to);
}

template <class T, int kRadix, bool kTwiddled>
void butterflies(const Stage& stage, const Sequences& in, const Sequences& out, int64_t count, double scale) {
  using N = Numbers<T>;
  const auto turn = N::turn_of(stage.sign);
  const std::byte* twiddles = stage.twiddles;
  for (Sequences from = in, to = out; count != 0; --count, from = from.from(1), to = to.from(1)) {
    typename N::V x[kRadix];
    std::byte* element = from.data;
    SUANZI_UNROLLED(int j = 0; j < kRadix; ++j, advance(element, from.step)) {
      x[j] = N::load(element);
      if (kTwiddled && j > 0) x[j] = N::times_number(x[j], twiddles + (j - 1) * N::kBytes);
    }
    if constexpr (kTwiddled) twiddles += (kRadix - 1) * N::kBytes;
    Butterfly<T, kRadix>::apply(x, turn);
    store_all<T>(x, to.data, to.step, scale);
  }
}

// Butterfly::apply_prime, for any odd radix.
template <class T, bool kTwiddled>
void odd_butterflies(const Stage& stage, const Sequences& in, const Sequences& out, int64_t count, double scale) {
  using N = Numbers<T>;
  using V = typename N::V;
  const int radix = stage.radix, pairs = radix / 2;
  const V turn = N::turn_of(stage.sign), factor = N::all(scale);
  for (int64_t i = 0; i < count; ++i) {
    const Sequences from = in.from(i), to = out.from(i);
    const V first = N::load(from.data);
    V sums[kLargestRadix / 2], differences[kLargestRadix / 2], total = first;
    for (int j = 0; j < pairs; ++j) {
      V low = N::load(from.from(0, j + 1).data), high = N::load(from.from(0, radix - 1 - j).data);
      if constexpr (kTwiddled) {
        const std::byte* twiddles = stage.twiddles + i * (radix - 1) * N::kBytes;
        low = N::times_number(low, twiddles + j * N::kBytes);
        high = N::times_number(high, twiddles + (radix - 2 - j) * N::kBytes);
      }
      sums[j] = low + high;
      differences[j] = N::swapped(low - high);
      total = total + sums[j];
    }
    N::store(total * factor, to.data);
    const T* roots = N::parts(stage.roots);
    for (int k = 1; k <= pairs; k += kRootGroup) {
      V bases[kRootGroup], sides[kRootGroup];
      SUANZI_UNROLLED(int g = 0; g < kRootGroup; ++g) bases[g] = first, sides[g] = N::all(0);
      for (int j = 0; j < pairs; ++j) {
        SUANZI_UNROLLED(int g = 0; g < kRootGroup; ++g, roots += 2) {
          bases[g] = hn::MulAdd(sums[j], hn::Set(N::kTag, roots[0]), bases[g]);
          sides[g] = hn::MulAdd(differences[j], hn::Set(N::kTag, roots[1]), sides[g]);
        }
      }
      SUANZI_UNROLLED(int g = 0; g < kRootGroup; ++g) {
        if (k + g > pairs) continue;
        N::store(hn::MulAdd(sides[g], turn, bases[g]) * factor, to.from(0, k + g).data);
        N::store(hn::NegMulAdd(sides[g], turn, bases[g]) * factor, to.from(0, radix - k - g).data);
      }
    }
  }
}

template <class T, bool kHasAll>
void unfold(const Sequences& in, const Sequences& out, int64_t count, int64_t length, const std::byte* twiddles,
            int sign, double scale, const Sequences& coming) {
  using N = Numbers<T>;
  using V = typename N::V;
  const V turn = N::turn_of(sign);
  const std::byte* next_in = coming.data;
  const int64_t ahead = count * out.next;
  constexpr int64_t kRunBytes = N::kLanes * sizeof(V);
  constexpr int64_t kFactorBytes = kHasAll ? 2 * sizeof(V) : N::kBytes;
  V real[N::kLanes], imaginary[N::kLanes];
  SUANZI_UNROLLED(int j = 1; j < N::kLanes && !kHasAll; ++j, twiddles += sizeof(V)) {
    real[j] = hn::DupEven(N::load(twiddles)), imaginary[j] = hn::DupOdd(N::load(twiddles));
  }
  for (Sequences from = in, to = out; count != 0;
       --count, from = from.from(1), to = to.from(1), next_in += coming.next) {
    const std::byte* factors = twiddles;
    for (int64_t run = 0; run < length; run += N::kLanes, factors += (N::kLanes - 1) * kFactorBytes) {
      const int64_t first = std::min(run, length - N::kLanes);
      V x[N::kLanes];
      SUANZI_UNROLLED(int j = 0; j < N::kLanes; ++j) x[j] = N::load(from.data + (first + j) * sizeof(V));
      // Spread over the arithmetic, these hide the wait for main memory.
      if (coming.data != nullptr) {
        SUANZI_UNROLLED(int64_t line = 0; line < kRunBytes; line += 64) {
          prefetch(next_in, first * sizeof(V) + line);
          prefetch(to.data, ahead + first * sizeof(V) + line);
        }
      }
      N::transpose(x);
      SUANZI_UNROLLED(int j = 1; j < N::kLanes; ++j) {
        if constexpr (kHasAll) {
          const std::byte* const own = factors + (j - 1) * kFactorBytes;
          real[j] = N::load(own), imaginary[j] = N::load(own + sizeof(V));
        }
        x[j] = N::times(x[j], real[j], imaginary[j]);
      }
      if (!kHasAll && run != 0) {
        SUANZI_UNROLLED(int j = 1; j < N::kLanes; ++j) x[j] = N::times_number(x[j], factors + (j - 1) * N::kBytes);
      }
      Butterfly<T, N::kLanes>::apply(x, turn);
      store_all<T>(x, to.data + first * N::kBytes, length * N::kBytes, scale);
    }
  }
}
