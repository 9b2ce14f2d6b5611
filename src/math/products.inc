// What derivative rules multiply with. A product is 0 if either factor is, even where the other is NaN or infinite.
// That can differ from the plain product only where that is NaN, which is rare.

template <class V>
SUANZI_FORMULA V multiply_or_zero(V a, V b) {
  const V product = a * b;
  if (!any(is_nan(product))) return product;
  return select(is_nan(product) && (a == 0 || b == 0), V(0), product);
}

template <class V>
SUANZI_FORMULA Complex<V> multiply_or_zero(Complex<V> a, Complex<V> b) {
  return where(is_zero(a) || is_zero(b), complex(V(0), V(0)), multiply(a, b));
}

template <class V>
SUANZI_FORMULA V product_plus(V a, V b, V c) {
  const V sum = fma(a, b, c);
  if (!any(is_nan(sum))) return sum;
  return select(is_nan(sum) && (a == 0 || b == 0), c, sum);
}

template <class V>
SUANZI_FORMULA V sum_of_products(V a, V b, V c, V d) {
  const V sum = fma(a, b, c * d);
  if (!any(is_nan(sum))) return sum;
  return select(is_nan(sum), product_plus(a, b, multiply_or_zero(c, d)), sum);
}

template <class V>
SUANZI_FORMULA V one_minus_square(V x) {
  return fma(-x, x, V(1));
}
