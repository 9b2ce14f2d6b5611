// Floor division, remainders and integer powers, as NumPy defines them. Exact, apart from one rounding of floats.

// Whether a remainder is on the wrong side of zero for the divisor b.
template <class V>
SUANZI_FORMULA auto opposes(V rest, V b) {
  if constexpr (kIsFloat<V>) {
    return flip_sign(rest, bits_of(b)) < 0;
  } else {
    return rest != 0 && (rest ^ b) < 0;
  }
}

// floor(a / b) for integers that the float type F holds with four bits to spare. Moving a by a half keeps the quotient
// further from every integer than a rounded reciprocal can err, so the floor is the nearest integer to a half less.
template <class F, class V>
SUANZI_FORMULA V short_floor_divide(V a, V b) {
  using W = Like<F, V>;
  const W divisor = convert<F>(b), inverse = select(divisor == 0, W(0), 1 / divisor);
  const W lowered = fma(convert<F>(a), inverse, fma(magnitude(inverse), W(0.5), W(-0.5)));
  const Bits<W> rounded = bits_of(lowered + W(kRounder<W>));
  return convert<Element<V>>(kLaneBits<V> < 64 ? rounded : rounded - bits_of(W(kRounder<W>)));
}

template <class V>
SUANZI_OUTLINED V long_floor_divide(V a, V b) {
  if constexpr (kIsSigned<V>) {
    const V divisor = select(b == 0 || b == -1, V(1), b), quotient = a / divisor;
    const V floored = subtract(quotient, select(opposes(a - quotient * divisor, divisor), V(1), V(0)));
    return select(b == 0, V(0), select(b == -1, negative(a), floored));
  } else {
    return select(b == 0, V(0), a / at_least(b, V(1)));
  }
}

// Integers give 0 when divided by 0, and the most negative one wraps when divided by -1.
template <class V>
SUANZI_FORMULA V floor_divide(V a, V b) {
  if constexpr (kIsFloat<V>) {
    // The rounded quotient can reach an integer that the true one falls short of.
    const V guess = round_down(a / b);
    const auto too_high = opposes(select(guess == 0, a, fma(-guess, b, a)), b);
    const V quotient = select(too_high && magnitude(guess) <= per_type<V>(0x1p24, 0x1p53), guess - 1, guess);
    return select(is_infinite(a) && b != 0, not_a_number<V>(), quotient);
  } else if constexpr (kLaneBits<V> <= 16) {
    return short_floor_divide<float>(a, b);
  } else {
    if constexpr (kLaneBits<V> == 64) {
      if (any((bits_of(abs(a)) | bits_of(abs(b))) >= Bits<V>(uint64_t{1} << 49))) return long_floor_divide(a, b);
    }
    return short_floor_divide<double>(a, b);
  }
}

// For a finite b other than zero, and a quotient below 2^mantissa.
template <class V>
SUANZI_FORMULA V short_remainder(V a, V b, V quotient) {
  const V guess = round_down(quotient), rest = fma(-guess, b, a);
  return copy_sign(select(opposes(rest, b), fma(1 - guess, b, a), rest), b);
}

// Long division, nearly a mantissa's worth of digits at a time.
template <class V>
SUANZI_OUTLINED V long_remainder(V a, V b) {
  const auto defined = is_finite(a) && magnitude(b) > 0;
  const V divisor = magnitude(b);
  V rest = select(defined, magnitude(a), not_a_number<V>());
  while (any(rest >= divisor)) {
    const V shift = at_least(exponent_of(rest) - exponent_of(divisor) - (kMantissaBits<V> - 1), V(0));
    const V multiple = times_any_power_of_two(divisor, shift);
    rest = select(rest >= divisor, short_remainder(rest, multiple, rest / multiple), rest);
  }
  rest = copy_sign(rest, a);
  return copy_sign(select(opposes(rest, b), rest + b, rest), b);
}

// Takes the divisor's sign. Integers give 0 when divided by 0.
template <class V>
SUANZI_FORMULA V remainder(V a, V b) {
  if constexpr (kIsFloat<V>) {
    const V quotient = a / b;
    if (!all(magnitude(quotient) < per_type<V>(0x1p23, 0x1p52) && is_finite(b))) return long_remainder(a, b);
    return short_remainder(a, b, quotient);
  } else {
    return select(b == 0, b, subtract(a, multiply(floor_divide(a, b), b)));
  }
}

// Wraps. A negative exponent truncates, which leaves 0 unless the base is 1 or -1.
template <class V>
SUANZI_FORMULA V integer_pow(V base, V exponent) {
  V result = select((exponent & 1) == 0, V(1), base), left = V(exponent >> 1);
  if constexpr (kIsSigned<V>) {
    result = select(exponent < 0 && abs(base) != 1, V(0), result);
    left = at_least(left, V(0));
  }
  for (; any(left != 0); left = V(left >> 1)) {
    base = multiply(base, base);
    result = select((left & 1) == 0, result, multiply(result, base));
  }
  return result;
}
