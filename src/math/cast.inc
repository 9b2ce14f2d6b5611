// Conversions between dtypes, each rounded once. Half types travel as their bits, in uint16_t lanes.

// Between integers, float and double. Floats saturate to integers with NaN as 0, and integers wrap.
template <class To, class V>
SUANZI_FORMULA Like<To, V> cast(V x) {
  using Result = Like<To, V>;
  if constexpr (kIsFloat<V> && !kIsFloat<Result>) {
    constexpr int kDigits = kLaneBits<Result> - (kIsSigned<Result> ? 1 : 0);
    constexpr uint64_t kHighest = ~uint64_t{0} >> (64 - kDigits);
    constexpr double kPastHighest = 2.0 * static_cast<double>(uint64_t{1} << (kDigits - 1));
    const V floored = at_least(select(is_nan(x), V(0), x), V(kIsSigned<Result> ? -kPastHighest : 0.0));
    if constexpr (kDigits <= kMantissaBits<V>) {
      return convert<To>(at_most(floored, V(kHighest)));
    } else if constexpr (kLaneBits<Result> != kLaneBits<V>) {
      return cast<To>(convert<double>(x));
    } else {
      const auto past = x >= V(kPastHighest);
      return select(past, Result(kHighest), convert<To>(select(past, V(0), floored)));
    }
  } else {
    return convert<To>(x);
  }
}

// x as a float that rounds to a half type just as x would: an inexact result has its last bit set.
template <class V>
SUANZI_FORMULA Like<float, V> float_rounded_to_odd(V x) {
  if constexpr (kLaneBits<V> < 32 || (kIsFloat<V> && kIsSingle<V>)) {
    return convert<float>(x);
  } else if constexpr (kIsFloat<V>) {
    // Keeps 13 bits, two more than float16 has, so that the conversion is exact well below bfloat16's subnormals.
    const Bits<V> dropped = Bits<V>((uint64_t{1} << 40) - 1), bits = bits_of(x);
    return convert<float>(from_bits<V>((bits | ((bits & dropped) + dropped)) & ~dropped));
  } else {
    // The same for an integer too long for the float type of its width.
    using Float = typename Either<kIsSingle<V>, float, double>::Type;
    constexpr int kDigits = kMantissaBits<V> + 1, kDropped = (1 << (kLaneBits<V> - kDigits)) - 1;
    const V odd = (x | ((x & kDropped) + kDropped)) & ~V(kDropped);
    return float_rounded_to_odd(convert<Float>(select(bits_of(abs(x)) < Bits<V>(uint64_t{1} << kDigits), x, odd)));
  }
}

template <class V>
SUANZI_FORMULA Like<uint16_t, V> to_float16(V x) {
  if constexpr (kIsFloat<V>) {
    return float16_bits(float_rounded_to_odd(x));
  } else {
    return float16_bits(convert<float>(x));  // An integer that float cannot hold overflows float16 anyway.
  }
}

// The bfloat16 is the upper half of each lane.
template <class V>
SUANZI_FORMULA Bits<V> rounded_to_upper_half(V single) {
  const Bits<V> bits = bits_of(single);
  return select(is_nan(single), bits | 0x400000, bits + 0x7fff + ((bits >> 16) & 1));
}

template <class V>
SUANZI_FORMULA Like<uint16_t, V> to_bfloat16(V x) {
  return convert<uint16_t>(rounded_to_upper_half(float_rounded_to_odd(x)) >> 16);
}

template <class V>
SUANZI_FORMULA Like<float, V> from_float16(V bits) {
  return float16_value(bits);
}

template <class V>
SUANZI_FORMULA Like<float, V> from_bfloat16(V bits) {
  return reinterpret<float>(convert<uint32_t>(bits) << 16);
}

// A mask. NaN is true.
template <class V>
SUANZI_FORMULA auto to_bool(V x) {
  return x != 0;
}

template <class V>
SUANZI_FORMULA auto to_bool(Complex<V> z) {
  return !is_zero(z);
}
