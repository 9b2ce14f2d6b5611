// Exact or correctly rounded operations on integers and real numbers, over the whole range. Integers wrap.

// Lanes in which +, - and * wrap: floats as they are, integers as unsigned. On a GPU narrow lanes are promoted to
// int, where a product could overflow, so a narrow scalar is widened first.
template <class V>
SUANZI_FORMULA auto wrapping(V x) {
  if constexpr (kIsFloat<V>) {
    return x;
  } else if constexpr (sizeof(V) < 4) {
    return convert<uint32_t>(x);
  } else {
    return bits_of(x);
  }
}

template <class V>
SUANZI_FORMULA V add(V a, V b) {
  return convert<Element<V>>(wrapping(a) + wrapping(b));
}

template <class V>
SUANZI_FORMULA V subtract(V a, V b) {
  return convert<Element<V>>(wrapping(a) - wrapping(b));
}

template <class V>
SUANZI_FORMULA V multiply(V a, V b) {
  return convert<Element<V>>(wrapping(a) * wrapping(b));
}

template <class V>
SUANZI_FORMULA V divide(V a, V b) {
  return a / b;
}

template <class V>
SUANZI_FORMULA V multiply_add(V a, V b, V c) {
  if constexpr (kIsFloat<V>) {
    return fma(a, b, c);
  } else {
    return add(multiply(a, b), c);
  }
}

template <class V>
SUANZI_FORMULA V negative(V x) {
  if constexpr (kIsFloat<V>) {
    return -x;
  } else {
    return subtract(V(0), x);
  }
}

template <class V>
SUANZI_FORMULA V abs(V x) {
  if constexpr (kIsFloat<V>) {
    return magnitude(x);
  } else if constexpr (kIsSigned<V>) {
    return at_least(x, negative(x));
  } else {
    return x;
  }
}

// Both zeros give +0.
template <class V>
SUANZI_FORMULA V sign(V x) {
  if constexpr (kIsFloat<V>) {
    return select(x > 0, V(1), select(x < 0, V(-1), magnitude(x)));
  } else if constexpr (kIsSigned<V>) {
    return at_least(at_most(x, V(1)), V(-1));
  } else {
    return at_most(x, V(1));
  }
}

template <class V>
SUANZI_FORMULA V floor(V x) {
  return round_down(x);
}

template <class V>
SUANZI_FORMULA V ceil(V x) {
  return round_up(x);
}

template <class V>
SUANZI_FORMULA V round(V x) {
  return round_even(x);
}

template <class V>
SUANZI_FORMULA V sqrt(V x) {
  return square_root(x);
}

// NaN if either operand is. Equal operands, such as the two zeros, give the first.
template <class V>
SUANZI_FORMULA V maximum(V a, V b) {
  if constexpr (kIsFloat<V>) {
    return select(is_nan(b), b, at_least(a, b));
  } else {
    return at_least(a, b);
  }
}

template <class V>
SUANZI_FORMULA V minimum(V a, V b) {
  if constexpr (kIsFloat<V>) {
    return select(is_nan(b), b, at_most(a, b));
  } else {
    return at_most(a, b);
  }
}

template <class V>
SUANZI_FORMULA V clip(V x, V low, V high) {
  return minimum(maximum(x, low), high);
}

// NaN gets the code of zero.
template <class V>
SUANZI_FORMULA V quantize(V x, V scale, V zero_point) {
  return select(is_nan(x), zero_point, round_even(x / scale) + zero_point);
}

template <class V>
SUANZI_FORMULA V dequantize(V code, V scale, V zero_point) {
  return (code - zero_point) * scale;
}

template <class V>
SUANZI_FORMULA auto isnan(V x) {
  return is_nan(x);
}

template <class V>
SUANZI_FORMULA auto isfinite(V x) {
  return is_finite(x);
}

template <class V>
SUANZI_FORMULA auto equal(V a, V b) {
  return a == b;
}

template <class V>
SUANZI_FORMULA auto not_equal(V a, V b) {
  return a != b;
}

template <class V>
SUANZI_FORMULA auto less(V a, V b) {
  return a < b;
}

template <class V>
SUANZI_FORMULA auto less_equal(V a, V b) {
  return a <= b;
}

template <class M, class V>
SUANZI_FORMULA V where(M condition, V a, V b) {
  return select(condition, a, b);
}

template <class V>
SUANZI_FORMULA V bitwise_and(V a, V b) {
  return V(a & b);
}

template <class V>
SUANZI_FORMULA V bitwise_or(V a, V b) {
  return V(a | b);
}

template <class V>
SUANZI_FORMULA V bitwise_xor(V a, V b) {
  return V(a ^ b);
}

// A negative count acts as one past the width.
template <class V>
SUANZI_FORMULA V shift_left(V x, V count) {
  const Bits<V> within = at_most(bits_of(count), Bits<V>(kLaneBits<V> - 1));
  return select(within == bits_of(count), from_bits<V>(Bits<V>(bits_of(x) << within)), V(0));
}

template <class V>
SUANZI_FORMULA V shift_right(V x, V count) {
  const V within = from_bits<V>(at_most(bits_of(count), Bits<V>(kLaneBits<V> - 1)));
  if constexpr (kIsSigned<V>) {
    return V(x >> within);
  } else {
    return select(within == count, V(x >> within), V(0));
  }
}
