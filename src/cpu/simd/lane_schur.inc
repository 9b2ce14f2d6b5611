// The QR algorithm, with a matrix in each lane. Part of lane_steps.cpp. The entries are no larger than about 1.
// A lane with nothing to do at some step gets the identity there, so that all lanes run one sequence of instructions.

// The Householder reflection I - weight v v^H, with v[0] = 1, that takes a column x to a multiple of the first axis.
template <class N, int kMostSize>
struct Reflection {
  using V = Real<N>;

  // An implicit constructor would not be compiled for the SIMD target.
  HWY_INLINE Reflection() {}

  // Turns the x in `v` into v, and returns the first entry of its image.
  HWY_INLINE N aim() {
    const int count = size();
    const N first = v[0];
    V largest = magnitude(first), tail = zero<V>();
    SUANZI_FEW(int i = 1; i < count; ++i) largest = hn::Max(largest, magnitude(v[i]));
    const Unit<V> unit(largest);
    SUANZI_FEW(int i = 1; i < count; ++i) {
      v[i] = v[i] * unit.inverse;
      tail = tail + squared_modulus(v[i]);
    }
    const Polar<N> head(first * unit.inverse);
    const Mask<V> idle = tail == zero<V>();
    const V norm = hn::Sqrt(hn::MulAdd(head.modulus, head.modulus, tail)), reach = head.modulus + norm;
    const N factor = conjugate(head.phase) * hn::IfThenZeroElse(idle, splat<V>(1) / reach);
    SUANZI_FEW(int i = 1; i < count; ++i) v[i] = v[i] * factor;
    weight = hn::IfThenZeroElse(idle, reach / norm);
    return choose(idle, first, head.phase * hn::Neg(norm * unit.size));
  }

  // On the rows from k, within some columns.
  HWY_INLINE void from_left(Block<N> m, int k, int first, int end) const {
    const int count = size();
    for (int j = first; j < end; ++j) {
      N dot = m(k, j);
      SUANZI_FEW(int i = 1; i < count; ++i) dot = add_product(dot, conjugate(v[i]), m(k + i, j));
      dot = dot * weight;
      SUANZI_FEW(int i = 1; i < count; ++i) m.set(k + i, j, subtract_product(m(k + i, j), v[i], dot));
      m.set(k, j, m(k, j) - dot);
    }
  }

  // On the columns from k, within some rows.
  HWY_INLINE void from_right(Block<N> m, int k, int first, int end) const {
    const int count = size();
    for (int i = first; i < end; ++i) {
      N dot = m(i, k);
      SUANZI_FEW(int j = 1; j < count; ++j) dot = add_product(dot, v[j], m(i, k + j));
      dot = dot * weight;
      SUANZI_FEW(int j = 1; j < count; ++j) m.set(i, k + j, subtract_product(m(i, k + j), conjugate(v[j]), dot));
      m.set(i, k, m(i, k) - dot);
    }
  }

  HWY_INLINE int size() const { return kMostSize <= 3 ? kMostSize : length; }

  int length;
  V weight;
  N v[kMostSize];
};

// The eigenvalues of [[a, b], [c, d]] are d + shift and d - bc / shift, and the first has the vector (shift, c).
// This is the larger choice of that shift, in which nothing cancels.
template <class N>
HWY_INLINE Complex<Real<N>> larger_root(N a, N d, N bc) {
  using V = Real<N>;
  const N half = (a - d) * splat<V>(0.5), square = add_product(bc, half, half);
  if constexpr (kIsComplex<N>) {
    const Unit<V> unit(magnitude(square));
    const V modulus = hn::Sqrt(squared_modulus(square * unit.inverse)) * unit.size;
    const V major = hn::Sqrt((modulus + hn::Abs(square.re)) * splat<V>(0.5));
    const V minor = hn::IfThenZeroElse(major == zero<V>(), square.im / (major + major));
    const N root = choose(square.re < zero<V>(), N{minor, major}, N{major, minor});
    return choose((root * conjugate(half)).re < zero<V>(), half - root, half + root);
  } else {
    const V root = hn::Sqrt(hn::Abs(square));
    return choose(square < zero<V>(), Complex<V>{half, root},
                  Complex<V>{half + Polar<V>(half).phase * root, zero<V>()});
  }
}

// Brings h to triangular form by a unitary similarity, which multiplies z if that has rows. A real h keeps blocks of
// 2 by 2 on its diagonal. Without z, only that diagonal is right.
template <class N>
class Schur {
 public:
  using V = Real<N>;

  // Returns the lanes that did not converge.
  static HWY_NOINLINE Mask<V> reduce(Block<N> h, Block<N> z) {
    make_hessenberg(h, z);
    const hn::DFromV<V> d;
    V sweeps = zero<V>(), last_high = zero<V>();
    Mask<V> failed = hn::MaskFalse(d);
    for (int end = h.rows;;) {
      Window window = deflate(h, end);
      sweeps = hn::IfThenElseZero(window.high == last_high, sweeps + splat<V>(1));
      last_high = window.high;
      failed = hn::Or(failed, hn::And(window.high > zero<V>(), sweeps >= splat<V>(kMostSweeps)));
      window.high = hn::IfThenZeroElse(failed, window.high);
      const Mask<V> open = window.high > zero<V>();
      if (!any<V>(open)) return failed;
      window.low = choose(open, window.low, splat<V>(h.rows));
      end = static_cast<int>(hn::ReduceMax(d, window.high)) + 1;
      const Mask<V> stuck = hn::Or(sweeps == splat<V>(kPatience), sweeps == splat<V>(2 * kPatience));
      if (any<V>(stuck)) window.unsettle(stuck);
      sweep(h, z, window, static_cast<int>(hn::ReduceMin(d, window.low)), end);
    }
  }

 private:
  // A real matrix takes two shifts at once, which keeps it real.
  static constexpr int kBulge = kIsComplex<N> ? 2 : 3;
  // Sweeps without a new eigenvalue, before the shifts are disturbed and before giving up.
  static constexpr int kPatience = 10, kMostSweeps = 40;

  // The last block on the diagonal that is still too large, from `low` to `high`, and its corner [[a, b], [c, d]].
  // Where there is none, `high` is 0.
  struct Window {
    // Shifts that have no relation to the matrix break a symmetry that the usual ones keep.
    HWY_INLINE void unsettle(Mask<V> lanes) {
      d = choose(lanes, d + from_real<N>(scale * splat<V>(0.75)), d);
      a = choose(lanes, d, a);
      bc = choose(lanes, from_real<N>(scale * scale * splat<V>(-0.4375)), bc);
    }

    V low, high;
    N a, d, bc;
    V scale;  // of the last two entries below the diagonal
  };

  static HWY_INLINE void make_hessenberg(Block<N> h, Block<N> z) {
    const int n = h.rows;
    Reflection<N, LaneSteps::kMostOrder> reflection;
    for (int k = 1; k + 1 < n; ++k) {
      reflection.length = n - k;
      for (int i = k; i < n; ++i) {
        reflection.v[i - k] = h(i, k - 1);
        h.set(i, k - 1, zero<N>());
      }
      h.set(k, k - 1, reflection.aim());
      reflection.from_left(h, k, k, n);
      reflection.from_right(h, k, 0, n);
      reflection.from_right(z, k, 1, z.rows);
    }
  }

  // Clears the entries below the diagonal that move no eigenvalue, by the test of Ahues and Tisseur.
  static HWY_INLINE Window deflate(Block<N> h, int end) {
    const V epsilon = splat<V>(Limits<V>::epsilon());
    Window window = {zero<V>(), zero<V>(), zero<N>(), zero<N>(), zero<N>(), zero<V>()};
    V start = zero<V>(), earlier = zero<V>();
    for (int k = 1; k < end; ++k) {
      const N a = h(k - 1, k - 1), b = h(k - 1, k), c = h(k, k - 1), d = h(k, k);
      const V size = magnitude(c), position = splat<V>(k);
      const Mask<V> harmless = hn::And(size <= epsilon * (magnitude(a) + magnitude(d)),
                                       size * magnitude(b) <= epsilon * magnitude(d) * magnitude(a - d));
      const Mask<V> split = hn::Or(harmless, size <= splat<V>(kTiny<V>));
      h.set(k, k - 1, choose(split, zero<N>(), c));
      start = choose(split, position, start);
      const Mask<V> open = position - start >= splat<V>(kBulge - 1);
      window = {choose(open, start, window.low), choose(open, position, window.high),
                choose(open, a, window.a),       choose(open, d, window.d),
                choose(open, b * c, window.bc),  choose(open, size + earlier, window.scale)};
      earlier = size;
    }
    return window;
  }

  // One implicit QR step, which chases a bulge down each lane's window.
  static HWY_INLINE void sweep(Block<N> h, Block<N> z, Window window, int first, int end) {
    if constexpr (kIsComplex<N>) {
      // Wilkinson's shift takes the place of d.
      const N root = larger_root(window.a, window.d, window.bc);
      window.d = choose(magnitude(root) == zero<V>(), window.d, window.d - divide(window.bc, root));
    }
    const int top = z.rows > 0 ? 0 : first, right = z.rows > 0 ? h.rows : end;
    for (int k = first; k + kBulge <= end; ++k)
      chase<kBulge>(h, z, window, k, top, right, std::min(k + kBulge + 1, end));
    if constexpr (kBulge == 3) chase<2>(h, z, window, end - 2, top, right, end);
  }

  // Outside a lane's window the column holds only zeros below its first entry.
  template <int kSize>
  static HWY_INLINE void chase(Block<N> h, Block<N> z, const Window& window, int k, int top, int right, int bottom) {
    Reflection<N, kSize> reflection;
    N* const x = reflection.v;
    SUANZI_FEW(int i = 0; i < kSize; ++i) x[i] = k > 0 ? h(k + i, k - 1) : zero<N>();
    const Mask<V> starts = window.low == splat<V>(k);
    if constexpr (kSize == kBulge) {
      if (any<V>(starts)) {
        N column[kSize];
        shifted_column(h, window, k, column);
        SUANZI_FEW(int i = 0; i < kSize; ++i) x[i] = choose(starts, column[i], x[i]);
      }
    }
    const N image = reflection.aim();
    if (k > 0) {
      h.set(k, k - 1, choose(starts, zero<N>(), image));
      SUANZI_FEW(int i = 1; i < kSize; ++i) h.set(k + i, k - 1, zero<N>());
    }
    reflection.from_left(h, k, k, right);
    reflection.from_right(h, k, top, bottom);
    reflection.from_right(z, k, 0, z.rows);
  }

  // The first column of h less the shift, or of the product of two such.
  static HWY_INLINE void shifted_column(Block<N> h, const Window& window, int k, N* column) {
    const N to_d = h(k, k) - window.d, below = h(k + 1, k);
    if constexpr (kIsComplex<N>) {
      column[0] = to_d;
      column[1] = below;
    } else {
      column[0] = add_product(to_d * (h(k, k) - window.a) - window.bc, below, h(k, k + 1));
      column[1] = below * (to_d + (h(k + 1, k + 1) - window.a));
      column[2] = below * h(k + 2, k + 1);
    }
  }
};
