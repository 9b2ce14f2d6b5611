// The steps between transforms, which multiply by a table. Part of fft_steps.cpp.

template <class T>
void multiply_across(const Sequences& in, const Sequences& out, int64_t length, const std::byte* factors,
                     double scale) {
  using N = Numbers<T>;
  const auto factor = N::all(scale);
  for (Sequences from = in, to = out; length != 0; --length, from = from.from(0, 1), to = to.from(0, 1)) {
    N::store(N::times_number(N::load(from.data), factors) * factor, to.data);
    factors += N::kBytes;
  }
}

template <class T>
void multiply_along(const Sequences& in, const Sequences& out, int64_t length, const std::byte* factors, double scale) {
  using N = Numbers<T>;
  const auto factor = N::all(scale);
  std::byte *from = in.data, *to = out.data;
  const int64_t rest = length % N::kLanes, whole = (length - rest) * N::kBytes;
  for (int64_t at = 0; at < whole; at += sizeof(factor)) {
    N::store(N::times(N::load(from + at), N::load(factors + at)) * factor, to + at);
  }
  if (rest != 0)
    N::store(N::times(N::load(from + whole, rest), N::load(factors + whole, rest)) * factor, to + whole, rest);
}

template <class T>
void twist(const Sequences& vectors, int64_t length, const std::byte* lane_factors, const std::byte* factors) {
  using N = Numbers<T>;
  for (Sequences at = vectors; length != 0; --length, at = at.from(0, 1)) {
    N::store(N::times(N::times_number(N::load(at.data), factors), N::load(lane_factors)), at.data);
    factors += N::kBytes;
    lane_factors += N::kLanes * N::kBytes;
  }
}

template <class T>
struct Untangler {
  using N = Numbers<T>;
  using V = typename N::V;

  // A real line's spectrum is real at both ends, and the complex line's has the two in its first element.
  static HWY_INLINE void ends(const Sequences& in, const Sequences& out, int64_t half, int lanes, int sign,
                              double scale) {
    const V first = N::load(in.data, lanes), zero = N::all(0);
    const V a = hn::DupEven(first),
            b = sign < 0 ? hn::DupOdd(first) : hn::DupEven(N::load(in.from(0, half).data, lanes));
    const V sum = (a + b) * N::all(scale), difference = (a - b) * N::all(scale);
    N::store(hn::OddEven(sign < 0 ? zero : difference, sum), out.data, lanes);
    if (sign < 0) N::store(hn::OddEven(zero, difference), out.from(0, half).data, lanes);
  }

  static HWY_INLINE V weight_of(int sign, double scale) { return N::all(sign < 0 ? scale / 2 : scale); }

  // The sum and the difference are the spectra of the even samples and of the odd ones.
  static HWY_INLINE void pair(V& low, V& high, V real, V imaginary, V weight) {
    const V mirrored = N::conjugate(high);
    const V even = low + mirrored, odd = N::times(low - mirrored, real, imaginary);
    low = (even + odd) * weight;
    high = (even - odd) * N::conjugate(weight);
  }
};

template <class T>
void untangle_across(const Sequences& in, const Sequences& out, int64_t half, int64_t begin, int64_t end,
                     const std::byte* factors, int sign, double scale) {
  using N = Numbers<T>;
  const Sequences from = in, to = out;
  const auto weight = Untangler<T>::weight_of(sign, scale);
  if (begin == 0) Untangler<T>::ends(from, to, half, N::kLanes, sign, scale);
  for (int64_t k = std::max<int64_t>(begin, 1); k < end; ++k) {
    auto low = N::load(from.from(0, k).data), high = N::load(from.from(0, half - k).data);
    const T* factor = N::parts(factors) + 2 * (k - begin);
    Untangler<T>::pair(low, high, hn::Set(N::kTag, factor[0]), hn::Set(N::kTag, factor[1]), weight);
    N::store(low, to.from(0, k).data);
    N::store(high, to.from(0, half - k).data);
  }
}

template <class T>
void untangle_along(const Sequences& in, const Sequences& out, int64_t half, int64_t begin, int64_t end,
                    const std::byte* factors, int sign, double scale) {
  using N = Numbers<T>;
  std::byte *from = in.data, *to = out.data;
  const auto weight = Untangler<T>::weight_of(sign, scale);
  if (begin == 0) Untangler<T>::ends(in, out, half, 1, sign, scale);
  for (int64_t run = std::max<int64_t>(begin, 1); run < end; run += N::kLanes) {
    const int64_t k = std::min(run, end - N::kLanes), at = k * N::kBytes,
                  mirror = (half - k - N::kLanes + 1) * N::kBytes;
    auto low = N::load(from + at), high = N::reversed(N::load(from + mirror));
    const auto factor = N::load(factors + (k - begin) * N::kBytes);
    Untangler<T>::pair(low, high, hn::DupEven(factor), hn::DupOdd(factor), weight);
    N::store(low, to + at);
    N::store(N::reversed(high), to + mirror);
  }
}
