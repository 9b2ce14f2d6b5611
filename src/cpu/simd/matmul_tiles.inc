// The three products of MatmulSteps. Each sums a tile of c in registers. Part of matmul_steps.cpp.

// Zeroes an array of vectors, of any rank. `= {}` would leave NEON's uninitialised.
template <class Part, int kCount>
HWY_INLINE void clear(Part (&parts)[kCount]) {
  SUANZI_UNROLLED(int i = 0; i < kCount; ++i) {
    if constexpr (std::is_array_v<Part>) {
      clear(parts[i]);
    } else {
      parts[i] = hn::Zero(hn::DFromV<Part>());
    }
  }
}

// Each number of a is spread over a vector and multiplies a row of b. The two parts of a complex row of a are summed
// as if they were two real rows, and joined at the end.
template <class T, int kParts>
struct ByColumns {
  using E = Elements<T, kParts>;
  using V = typename E::V;
  static constexpr int kMostVectors = kHas32Registers ? 4 : 2;
  static constexpr int kMostRows = 8 / kParts;
  static constexpr int rows_for(int vectors) { return vectors == kMostVectors ? 6 / kParts : kMostRows; }

  template <int kRows>
  static void store_partly(const V (&column)[kRows], std::byte* c, int64_t row, int64_t count, bool accumulate) {
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i, c += row) {
      E::store(accumulate ? hn::Add(column[i], E::load(c, count)) : column[i], c, count);
    }
  }

  // The last vector has `last` elements.
  template <int kRows, int kVectors>
  static void tile(const Product& product, std::byte* a, std::byte* b, std::byte* c, int64_t last) {
    const int64_t a_row = product.a.row, a_column = product.a.column, b_row = product.b.row, c_row = product.c.row;
    V sums[kRows * kParts][kVectors];
    clear(sums);
    int64_t left = product.k;
#pragma GCC unroll 2
    do {
      V row[kVectors];
      SUANZI_UNROLLED(int j = 0; j < kVectors; ++j) row[j] = E::load(b + j * sizeof(V));
      SUANZI_UNROLLED(int i = 0; i < kRows * kParts; ++i) {
        const V factor = E::spread(a + i / kParts * a_row + i % kParts * sizeof(T));
        SUANZI_UNROLLED(int j = 0; j < kVectors; ++j) sums[i][j] = hn::MulAdd(factor, row[j], sums[i][j]);
      }
      a += a_column;
      b += b_row;
    } while (--left != 0);

    const bool accumulate = product.accumulate, ragged = last != E::kLanes;
    V last_column[kRows];
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i) {
      SUANZI_UNROLLED(int j = 0; j < kVectors; ++j) {
        V sum = sums[i * kParts][j];
        if constexpr (kParts == 2) sum = hn::Add(sum, E::times_i(sums[2 * i + 1][j]));
        std::byte* const to = c + i * c_row + j * sizeof(V);
        if (j == kVectors - 1) last_column[i] = sum;
        if (j < kVectors - 1 || !ragged) E::store(accumulate ? hn::Add(sum, E::load(to)) : sum, to);
      }
    }
    if (ragged) store_partly(last_column, c + (kVectors - 1) * sizeof(V), c_row, last, accumulate);
  }

  template <int... kIndex>
  static HWY_INLINE auto tile_for(int64_t rows, int64_t vectors, std::integer_sequence<int, kIndex...> /*all*/) {
    static constexpr decltype(&tile<1, 1>) kTiles[] = {
        &tile<std::min(kIndex % kMostRows + 1, rows_for(kIndex / kMostRows + 1)), kIndex / kMostRows + 1>...};
    return kTiles[(vectors - 1) * kMostRows + rows - 1];
  }

  static void multiply(const Product& product, Panels panels) {
    const int64_t height = rows_for(panels.vectors), width = panels.vectors * E::kLanes;
    // A tall a is not in the core's caches. Each tile then asks for a row of the next strip, and for its own part of c.
    const int64_t row_bytes = product.k * E::kBytes;
    const bool prefetches = product.a.column == E::kBytes && row_bytes >= 512 && product.m * row_bytes > 256 << 10;
    for (int64_t i = 0; i < product.m; i += height) {
      std::byte* b = product.b.data;
      for (int64_t j = 0, next = i + height; j < product.n; j += width, b += panels.stride, ++next) {
        if (prefetches && i + 2 * height <= product.m) {
          if (next < i + 2 * height) prefetch_run(product.a.from(next, 0).data, row_bytes);
          for (int64_t row = i; row < i + height; ++row)
            prefetch_run(product.c.from(row, j).data, width * E::kBytes + 63);
        }
        const int64_t columns = std::min(product.n - j, width), whole = (columns - 1) / E::kLanes;
        tile_for(std::min(product.m - i, height), whole + 1,
                 std::make_integer_sequence<int, kMostRows * kMostVectors>())(product, product.a.from(i, 0).data, b,
                                                                              product.c.from(i, 0).data + j * E::kBytes,
                                                                              columns - whole * E::kLanes);
      }
    }
  }
};

// A complex dot product has two sums: of like parts, whose difference is real, and of unlike parts.
template <class T, int kParts>
struct ByDots {
  using E = Elements<T, kParts>;
  using V = typename E::V;
  static constexpr int kMostRows = MatmulSteps::kDotGroup;
  static constexpr int kMostColumns = (kHas32Registers ? 4 : 2) / kParts;

  template <int kRows, int kColumns, bool kWhole>
  static HWY_INLINE void add_vector(V (&sums)[kRows][kColumns][kParts], Matrix a, Matrix b, int64_t p, int64_t count) {
    V column[kColumns][kParts];
    SUANZI_UNROLLED(int j = 0; j < kColumns; ++j) {
      std::byte* const from = b.from(0, j).data + p * E::kBytes;
      column[j][0] = kWhole ? E::load(from) : E::load(from, count);
      if constexpr (kParts == 2) column[j][1] = hn::Reverse2(E::kTag, column[j][0]);
    }
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i) {
      std::byte* const from = a.from(i, 0).data + p * E::kBytes;
      const V row = kWhole ? E::load(from) : E::load(from, count);
      SUANZI_UNROLLED(int j = 0; j < kColumns * kParts; ++j) {
        V& sum = sums[i][j / kParts][j % kParts];
        sum = hn::MulAdd(row, column[j / kParts][j % kParts], sum);
      }
    }
  }

  template <int kRows, int kColumns>
  static void tile(const Product& product, int64_t first_row, int64_t first_column) {
    const Matrix a = product.a.from(first_row, 0), b = product.b.from(0, first_column);
    const Matrix c = product.c.from(first_row, first_column);
    const int64_t k = product.k;
    const bool accumulate = product.accumulate;
    // A lone dot product is summed in several chains, as each addition waits for the one before.
    constexpr int kChains = kRows * kColumns == 1 ? 4 : 1;
    V sums[kChains][kRows][kColumns][kParts];
    clear(sums);
    int64_t p = 0;
    for (; p + kChains * E::kLanes <= k; p += kChains * E::kLanes) {
      SUANZI_UNROLLED(int chain = 0; chain < kChains; ++chain) {
        add_vector<kRows, kColumns, true>(sums[chain], a, b, p + chain * E::kLanes, 0);
      }
    }
    for (; p < k; p += E::kLanes) {
      add_vector<kRows, kColumns, false>(sums[0], a, b, p, std::min<int64_t>(k - p, E::kLanes));
    }
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i) {
      SUANZI_UNROLLED(int j = 0; j < kColumns * kParts; ++j) {
        const int column = j / kParts, part = j % kParts;
        V sum = sums[0][i][column][part];
        SUANZI_UNROLLED(int chain = 1; chain < kChains; ++chain) sum = hn::Add(sum, sums[chain][i][column][part]);
        if constexpr (kParts == 2) sum = part == 0 ? hn::OddEven(hn::Neg(sum), sum) : sum;
        T& to = E::numbers(c.from(i, column).data)[part];
        to = hn::ReduceSum(E::kTag, sum) + (accumulate ? to : 0);
      }
    }
  }

  static void multiply(const Product& product) {
    for (int64_t i = 0; i < product.m;) {
      const bool tall = product.m - i >= kMostRows;
      for (int64_t j = 0; j < product.n;) {
        const bool wide = product.n - j >= kMostColumns;
        const auto run = tall ? (wide ? &tile<kMostRows, kMostColumns> : &tile<kMostRows, 1>)
                              : (wide ? &tile<1, kMostColumns> : &tile<1, 1>);
        run(product, i, j);
        j += wide ? kMostColumns : 1;
      }
      i += tall ? kMostRows : 1;
    }
  }
};

// A complex a times b is re(a) times b, plus im(a) times i b.
template <class T, int kParts>
struct ByBatch {
  using E = Elements<T, kParts>;
  using V = typename E::V;
  static constexpr int kMostRows = 4;
  static constexpr int kMostColumns = kHas32Registers ? 4 : 2;

  template <int kRows, int kColumns>
  static void tile(const Product& product, int64_t first_row, int64_t first_column) {
    Matrix a = product.a.from(first_row, 0), b = product.b.from(0, first_column);
    V sums[kRows][kColumns];
    clear(sums);
    int64_t left = product.k;
    do {
      V row[kColumns], turned[kColumns];
      SUANZI_UNROLLED(int j = 0; j < kColumns; ++j) {
        row[j] = E::load(b.from(0, j).data);
        if constexpr (kParts == 2) turned[j] = E::times_i(row[j]);
      }
      SUANZI_UNROLLED(int i = 0; i < kRows; ++i) {
        const V factor = E::load(a.from(i, 0).data);
        SUANZI_UNROLLED(int j = 0; j < kColumns; ++j) {
          sums[i][j] = hn::MulAdd(kParts == 2 ? hn::DupEven(factor) : factor, row[j], sums[i][j]);
          if constexpr (kParts == 2) sums[i][j] = hn::MulAdd(hn::DupOdd(factor), turned[j], sums[i][j]);
        }
      }
      a.data += a.column;
      b.data += b.row;
    } while (--left != 0);

    const Matrix c = product.c.from(first_row, first_column);
    const bool accumulate = product.accumulate;
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i) {
      SUANZI_UNROLLED(int j = 0; j < kColumns; ++j) {
        std::byte* const to = c.from(i, j).data;
        E::store(accumulate ? hn::Add(sums[i][j], E::load(to)) : sums[i][j], to);
      }
    }
  }

  template <int... kIndex>
  static HWY_INLINE auto tile_for(int64_t rows, int64_t columns, std::integer_sequence<int, kIndex...> /*all*/) {
    static constexpr decltype(&tile<1, 1>) kTiles[] = {&tile<kIndex % kMostRows + 1, kIndex / kMostRows + 1>...};
    return kTiles[(std::min<int64_t>(columns, kMostColumns) - 1) * kMostRows + std::min<int64_t>(rows, kMostRows) - 1];
  }

  static void multiply(const Product& product) {
    for (int64_t i = 0; i < product.m; i += kMostRows) {
      for (int64_t j = 0; j < product.n; j += kMostColumns) {
        tile_for(product.m - i, product.n - j, std::make_integer_sequence<int, kMostRows * kMostColumns>())(product, i,
                                                                                                            j);
      }
    }
  }
};
