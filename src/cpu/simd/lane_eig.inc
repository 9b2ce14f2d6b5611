// LaneSteps::eig: what comes before and after the QR algorithm. Part of lane_steps.cpp.

template <class N>
class Eig {
 public:
  static uint64_t run(int n, bool vectors, void* matrices, void* results, void* places, void* work) {
    const Block<N> a(matrices, n, n), h(work, n, n), z(h.at(2 * n, 0), vectors ? n : 0, n);
    const Block<V> balances(h.at(4 * n, 0), 1, n);
    const Block<C> result(results, vectors ? 1 + n : 1, n), column(balances.at(1, 0), 1, n);
    const hn::DFromV<V> d;

    Mask<V> failed = hn::Not(is_finite(a, n));
    const Unit<V> unit(largest_in(a));
    failed = hn::Or(failed, has_faint_entry(a, unit));
    scale(a, a, unit.inverse, failed);
    failed = hn::Or(failed, has_bare_value(a));
    if (hn::AllTrue(d, failed)) return hn::BitsFromMask(d, failed);
    scale(h, a, splat<V>(1), failed);
    balance(h, balances);
    const Unit<V> balanced_unit(largest_in(h));
    scale(h, h, balanced_unit.inverse, failed);

    for (int i = 0; i < z.rows; ++i) {
      for (int j = 0; j < n; ++j) z.set(i, j, from_real<N>(splat<V>(i == j ? 1 : 0)));
    }
    failed = hn::Or(failed, Schur<N>::reduce(h, z));
    const Block<C> t = vectors ? h.made_complex() : Block<C>(h.data, 0, n), q = z.made_complex();
    read_values(h, t, q, result);
    if (vectors) {
      for (int j = 0; j < n; ++j) find_vector(t, q, balances, j, column, result);
      failed = hn::Or(failed, hn::Not(has_small_residual(a, result, balanced_unit.size)));
    }
    // Adding 0 takes the sign off a zero, which the other lanes' steps may have flipped.
    for (int j = 0; j < n; ++j) result.set(0, j, result(0, j) * balanced_unit.size * unit.size + zero<C>());
    rank_values(result, Block<V>(places, 1, n));
    return hn::BitsFromMask(d, failed);
  }

 private:
  using V = Real<N>;
  using C = Complex<V>;

  static constexpr int kMostBalancingSweeps = 64;

  static HWY_INLINE V largest_in(Block<N> m) {
    V largest = zero<V>();
    for (int i = 0; i < m.rows * m.columns; ++i) largest = hn::Max(largest, magnitude(m(0, i)));
    return largest;
  }

  static HWY_INLINE void scale(Block<N> to, Block<N> from, V factor, Mask<V> cleared) {
    for (int i = 0; i < to.rows * to.columns; ++i) to.set(0, i, choose(cleared, zero<N>(), from(0, i) * factor));
  }

  // One so far below the largest that products of its digits would underflow.
  static HWY_INLINE Mask<V> has_faint_entry(Block<N> a, Unit<V> unit) {
    Mask<V> found = hn::MaskFalse(hn::DFromV<V>());
    for (int i = 0; i < a.rows * a.columns; ++i) {
      const V size = magnitude(a(0, i));
      found = hn::Or(found, hn::And(size > zero<V>(), size * unit.inverse < splat<V>(kTiny<V> / Limits<V>::epsilon())));
    }
    return found;
  }

  // Of row k and column k, without the entry that they share.
  struct Cross {
    HWY_INLINE Cross(Block<N> m, int k) : row(zero<V>()), column(zero<V>()) {
      for (int i = 0; i < m.rows; ++i) {
        if (i == k) continue;
        row = row + magnitude(m(k, i));
        column = column + magnitude(m(i, k));
      }
    }

    V row, column;
  };

  // LAPACK reads such an eigenvalue off exactly, where iterating would blur a repeated one.
  static HWY_INLINE Mask<V> has_bare_value(Block<N> a) {
    Mask<V> found = hn::MaskFalse(hn::DFromV<V>());
    for (int k = 0; k < a.rows && a.rows > 2; ++k) {
      const Cross cross(a, k);
      found = hn::Or(found, hn::Min(cross.row, cross.column) == zero<V>());
    }
    return found;
  }

  // Makes each row about as large as its column, by a diagonal similarity in powers of two. Counting the diagonal
  // entry in both leaves alone the matrices that balancing would harm.
  static HWY_INLINE void balance(Block<N> h, Block<V> balances) {
    const hn::RebindToSigned<hn::DFromV<V>> bits;
    for (int k = 0; k < h.rows; ++k) balances.set(0, k, splat<V>(1));
    bool changed = true;
    for (int sweep = 0; changed && sweep < kMostBalancingSweeps; ++sweep) {
      changed = false;
      for (int k = 0; k < h.rows; ++k) {
        const Cross cross(h, k);
        const V row = cross.row + magnitude(h(k, k)), column = cross.column + magnitude(h(k, k));
        // A number's bits are nearly its logarithm, so this is the power of two nearest to sqrt(row / column).
        const auto logarithm = hn::ShiftRight<1>(hn::BitCast(bits, row) - hn::BitCast(bits, column));
        const Unit<V> factor(hn::BitCast(hn::DFromV<V>(), logarithm + hn::BitCast(bits, splat<V>(1.5))));
        const Mask<V> gains = hn::And(hn::Min(cross.row, cross.column) > zero<V>(),
                                      column * factor.size + row * factor.inverse < splat<V>(0.95) * (row + column));
        if (!any<V>(gains)) continue;
        changed = true;
        const V up = choose(gains, factor.size, splat<V>(1)), down = choose(gains, factor.inverse, splat<V>(1));
        balances.set(0, k, balances(0, k) * up);
        for (int i = 0; i < h.rows; ++i) {
          h.set(k, i, h(k, i) * down);
          h.set(i, k, h(i, k) * up);
        }
      }
    }
  }

  // Fills the result's first row. For a real h, it also makes t triangular, if that has rows: t and q are h and z
  // as complex matrices. The value of a conjugate pair that has the positive imaginary part comes first.
  static HWY_INLINE void read_values(Block<N> h, Block<C> t, Block<C> q, Block<C> result) {
    const int n = h.rows;
    if constexpr (kIsComplex<N>) {
      for (int k = 0; k < n; ++k) result.set(0, k, h(k, k));
    } else {
      for (int k = 0; k < n; ++k) result.set(0, k, from_real<C>(h(k, k)));
      for (int k = 0; k + 1 < n; ++k) {
        const V c = h(k + 1, k), d = h(k + 1, k + 1), bc = h(k, k + 1) * c;
        const Mask<V> paired = c != zero<V>();
        if (!any<V>(paired)) continue;
        const C root = larger_root(h(k, k), d, bc);
        const C first = choose(bc == zero<V>(), from_real<C>(h(k, k)), C{d + root.re, root.im});
        const V other = d - hn::IfThenZeroElse(root.re == zero<V>(), bc / root.re);
        result.set(0, k, choose(paired, first, result(0, k)));
        const C second = choose(first.im > zero<V>(), conjugate(first), from_real<C>(other));
        result.set(0, k + 1, choose(paired, second, result(0, k + 1)));
        if (t.rows == 0) continue;
        Reflection<C, 2> reflection;
        reflection.v[0] = root;
        reflection.v[1] = from_real<C>(c);
        reflection.aim();
        reflection.from_left(t, k, k, n);
        reflection.from_right(t, k, 0, k + 2);
        reflection.from_right(q, k, 0, n);
      }
    }
  }

  // By back substitution in t, into y. Numbers that overflow are caught by the residual.
  static HWY_INLINE void find_vector(Block<C> t, Block<C> q, Block<V> balances, int j, Block<C> y, Block<C> result) {
    const int n = t.rows;
    const C value = result(0, j);
    // A repeated value is moved by as much as rounding may have moved it.
    const V least = hn::Max(magnitude(value) * splat<V>(Limits<V>::epsilon()), splat<V>(kTiny<V>));
    for (int i = j - 1; i >= 0; --i) {
      C sum = t(i, j), gap = value - result(0, i);
      for (int k = j - 1; k > i; --k) sum = add_product(sum, t(i, k), y(0, k));
      gap = choose(magnitude(gap) < least, from_real<C>(least), gap);
      y.set(0, i, sum * (conjugate(gap) * (splat<V>(1) / squared_modulus(gap))));
    }
    V largest = zero<V>();
    for (int i = 0; i < n; ++i) {
      C sum = q(i, j);
      for (int k = j - 1; k >= 0; --k) sum = add_product(sum, q(i, k), y(0, k));
      if constexpr (!kIsComplex<N>) sum.im = hn::IfThenZeroElse(value.im == zero<V>(), sum.im);
      sum = sum * balances(0, i);
      largest = hn::Max(largest, magnitude(sum));
      result.set(1 + i, j, sum);
    }
    normalize(result, j, Unit<V>(largest).inverse);
    if constexpr (!kIsComplex<N>) {
      for (int i = 1; i <= n && j > 0; ++i) {
        result.set(i, j, choose(value.im < zero<V>(), conjugate(result(i, j - 1)) + zero<C>(), result(i, j)));
      }
    }
  }

  static HWY_INLINE void normalize(Block<C> result, int j, V unit) {
    V total = zero<V>(), largest = zero<V>(), position = zero<V>();
    for (int i = 1; i < result.rows; ++i) {
      const V square = squared_modulus(result(i, j) * unit);
      total = total + square;
      largest = hn::Max(largest, square);
    }
    C anchor = zero<C>();
    for (int i = result.rows - 1; i >= 1; --i) {
      const C entry = result(i, j) * unit;
      const Mask<V> large = squared_modulus(entry) >= largest * splat<V>(kEigAnchor);
      anchor = choose(large, entry, anchor);
      position = choose(large, splat<V>(i), position);
    }
    const C factor = conjugate(anchor) * (splat<V>(1) / hn::Sqrt(squared_modulus(anchor) * total));
    for (int i = 1; i < result.rows; ++i) {
      const C entry = result(i, j) * unit * factor + zero<C>();
      result.set(i, j, {entry.re, hn::IfThenZeroElse(position == splat<V>(i), entry.im)});
    }
  }

  // Whether |a v - value v| is within a few roundings of a's Frobenius norm for each v. Balancing does not promise it.
  static HWY_INLINE Mask<V> has_small_residual(Block<N> a, Block<C> result, V value_unit) {
    constexpr double kBound = 8 * Limits<V>::epsilon();
    const int n = a.rows;
    V squares = zero<V>();
    for (int i = 0; i < n * n; ++i) squares = squares + squared_modulus(a(0, i));
    Mask<V> small = hn::SetMask(hn::DFromV<V>(), true);
    for (int j = 0; j < n; ++j) {
      const C shift = result(0, j) * hn::Neg(value_unit);
      V residual = zero<V>();
      for (int i = 0; i < n; ++i) {
        C entry = shift * result(1 + i, j);
        for (int k = 0; k < n; ++k) entry = add_product(entry, a(i, k), result(1 + k, j));
        residual = residual + squared_modulus(entry);
      }
      small = hn::And(small, residual <= squares * splat<V>(kBound * kBound));
    }
    return small;
  }

  static HWY_INLINE void rank_values(Block<C> result, Block<V> places) {
    for (int j = 0; j < result.columns; ++j) {
      const C own = result(0, j);
      V place = splat<V>(j);
      for (int i = 0; i < j; ++i) {
        const C other = result(0, i);
        const Mask<V> earlier = hn::Or(own.re < other.re, hn::And(own.re == other.re, own.im < other.im));
        const V swaps = hn::IfThenElseZero(earlier, splat<V>(1));
        place = place - swaps;
        places.set(0, i, places(0, i) + swaps);
      }
      places.set(0, j, place);
    }
  }
};
