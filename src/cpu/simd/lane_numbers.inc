// Real and complex numbers with a lane for each matrix, under one set of names. Part of lane_steps.cpp.
// V is a vector, and N is a vector or a Complex of vectors.

template <class V>
struct Complex {
  // An implicit constructor would not be compiled for the SIMD target.
  Complex() {}
  Complex(V re, V im) : re(re), im(im) {}

  V re, im;
};

template <class N>
struct PartOf {
  using Type = N;
};
template <class V>
struct PartOf<Complex<V>> {
  using Type = V;
};
template <class N>
using Real = typename PartOf<N>::Type;
template <class N>
constexpr bool kIsComplex = !std::is_same_v<N, Real<N>>;
template <class V>
using Mask = hn::Mask<hn::DFromV<V>>;
template <class V>
using Limits = std::numeric_limits<hn::TFromV<V>>;

// The square of anything from here up is a normal number.
template <class V>
constexpr double kTiny = sizeof(hn::TFromV<V>) == 4 ? 0x1p-61 : 0x1p-509;

template <class V>
HWY_INLINE V splat(double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}
template <class V>
HWY_INLINE bool any(Mask<V> mask) {
  return !hn::AllFalse(hn::DFromV<V>(), mask);
}
template <class N>
HWY_INLINE N from_real(Real<N> x) {
  if constexpr (kIsComplex<N>) {
    return {x, splat<Real<N>>(0)};
  } else {
    return x;
  }
}
template <class N>
HWY_INLINE N zero() {
  return from_real<N>(splat<Real<N>>(0));
}

// A power of two near x >= 0, and its reciprocal. Both are normal numbers, whatever x is.
template <class V>
struct Unit {
  explicit HWY_INLINE Unit(V x) {
    const hn::RebindToUnsigned<hn::DFromV<V>> bits;
    const V least = splat<V>(Limits<V>::min()), most = splat<V>(1 / Limits<V>::min());
    size = hn::And(hn::Clamp(x, least, most), splat<V>(Limits<V>::infinity()));
    const auto one = hn::BitCast(bits, splat<V>(1));
    inverse = hn::BitCast(hn::DFromV<V>(), one + one - hn::BitCast(bits, size));
  }

  V size, inverse;
};

// clang-format off
template <class V> HWY_INLINE Complex<V> operator+(Complex<V> a, Complex<V> b) { return {a.re + b.re, a.im + b.im}; }
template <class V> HWY_INLINE Complex<V> operator-(Complex<V> a, Complex<V> b) { return {a.re - b.re, a.im - b.im}; }
template <class V> HWY_INLINE Complex<V> operator*(Complex<V> a, V b) { return {a.re * b, a.im * b}; }
template <class V> HWY_INLINE Complex<V> operator*(Complex<V> a, Complex<V> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V> HWY_INLINE V conjugate(V x) { return x; }
template <class V> HWY_INLINE Complex<V> conjugate(Complex<V> x) { return {x.re, hn::Neg(x.im)}; }

// Within a factor of 2 of the modulus.
template <class V> HWY_INLINE V magnitude(V x) { return hn::Abs(x); }
template <class V> HWY_INLINE V magnitude(Complex<V> x) { return hn::Abs(x.re) + hn::Abs(x.im); }

template <class V> HWY_INLINE V squared_modulus(V x) { return x * x; }
template <class V> HWY_INLINE V squared_modulus(Complex<V> x) { return x.re * x.re + x.im * x.im; }

template <class M, class V> HWY_INLINE V choose(M mask, V yes, V no) { return hn::IfThenElse(mask, yes, no); }
template <class M, class V> HWY_INLINE Complex<V> choose(M mask, Complex<V> yes, Complex<V> no) {
  return {choose(mask, yes.re, no.re), choose(mask, yes.im, no.im)};
}

template <class V> HWY_INLINE V add_product(V sum, V a, V b) { return hn::MulAdd(a, b, sum); }
template <class V> HWY_INLINE Complex<V> add_product(Complex<V> sum, V a, Complex<V> b) {
  return {hn::MulAdd(a, b.re, sum.re), hn::MulAdd(a, b.im, sum.im)};
}
template <class V> HWY_INLINE Complex<V> add_product(Complex<V> sum, Complex<V> a, Complex<V> b) {
  sum = add_product(sum, a.re, b);
  return {hn::NegMulAdd(a.im, b.im, sum.re), hn::MulAdd(a.im, b.re, sum.im)};
}

template <class V> HWY_INLINE V subtract_product(V sum, V a, V b) { return hn::NegMulAdd(a, b, sum); }
template <class V> HWY_INLINE Complex<V> subtract_product(Complex<V> sum, Complex<V> a, Complex<V> b) {
  return {hn::MulAdd(a.im, b.im, hn::NegMulAdd(a.re, b.re, sum.re)),
          hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, sum.im))};
}

// Gives exactly 1 for equal operands.
template <class V> HWY_INLINE V divide(V a, V b) { return a / b; }
template <class V> HWY_INLINE Complex<V> divide(Complex<V> a, Complex<V> b) {
  const V unit = Unit<V>(magnitude(b)).inverse * splat<V>(0.25);
  const Complex<V> product = (a * unit) * conjugate(b * unit);
  const V squares = squared_modulus(b * unit);
  return {product.re / squares, product.im / squares};
}
// clang-format on

// For an x no larger than about 1: x = phase * modulus, where |phase| is 1 to within rounding.
template <class N>
struct Polar {
  using V = Real<N>;

  explicit HWY_INLINE Polar(N x) {
    if constexpr (kIsComplex<N>) {
      modulus = hn::Sqrt(squared_modulus(x));
      phase = choose(modulus < splat<V>(kTiny<V>), from_real<N>(splat<V>(1)), x * (splat<V>(1) / modulus));
    } else {
      modulus = hn::Abs(x);
      phase = choose(x < zero<V>(), splat<V>(-1), splat<V>(1));
    }
  }

  V modulus;
  N phase;
};

template <class N>
struct Block {
  using V = Real<N>;
  using T = hn::TFromV<V>;
  static constexpr int kLanes = sizeof(V) / sizeof(T);

  HWY_INLINE Block(void* memory, int rows, int columns) : data(static_cast<T*>(memory)), rows(rows), columns(columns) {}

  HWY_INLINE T* at(ptrdiff_t i, ptrdiff_t j) const { return data + (i * columns + j) * kLanes; }
  HWY_INLINE N operator()(int i, int j) const {
    const hn::DFromV<V> d;
    if constexpr (kIsComplex<N>) {
      return {hn::Load(d, at(i, j)), hn::Load(d, at(i + rows, j))};
    } else {
      return hn::Load(d, at(i, j));
    }
  }
  HWY_INLINE void set(int i, int j, N x) const {
    const hn::DFromV<V> d;
    if constexpr (kIsComplex<N>) {
      hn::Store(x.re, d, at(i, j));
      hn::Store(x.im, d, at(i + rows, j));
    } else {
      hn::Store(x, d, at(i, j));
    }
  }

  // A real block with room behind it, as a complex one.
  HWY_INLINE Block<Complex<V>> made_complex() const {
    if constexpr (!kIsComplex<N>) std::fill(at(rows, 0), at(2 * rows, 0), T(0));
    return {data, rows, columns};
  }

  T* data;
  int rows, columns;
};

// Of the first `columns` columns.
template <class N>
HWY_INLINE Mask<Real<N>> is_finite(Block<N> block, int columns) {
  Mask<Real<N>> finite = hn::SetMask(hn::DFromV<Real<N>>(), true);
  const Block<Real<N>> parts(block.data, (kIsComplex<N> ? 2 : 1) * block.rows, block.columns);
  for (int i = 0; i < parts.rows; ++i) {
    for (int j = 0; j < columns; ++j) finite = hn::And(finite, hn::IsFinite(parts(i, j)));
  }
  return finite;
}
