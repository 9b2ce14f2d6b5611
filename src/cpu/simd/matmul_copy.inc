// MatmulSteps::copy, which packs operands and unpacks results. Part of matmul_steps.cpp.

template <class T, int kParts>
struct Copy {
  using E = Elements<T, kParts>;
  using V = typename E::V;
  static constexpr int kLanes = E::kLanes;

  static HWY_INLINE void store_some(V v, std::byte* to, int64_t count, bool pad) {
    if (pad) return E::store(v, to);
    E::store(v, to, count);
  }

  static HWY_INLINE void copy_rows(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
    const int64_t rest = columns % kLanes, whole_bytes = (columns - rest) * E::kBytes;
    for (; rows != 0; --rows, to.data += to.row, from.data += from.row) {
      for (int64_t at = 0; at < whole_bytes; at += sizeof(V)) E::store(E::load(from.data + at), to.data + at);
      if (rest != 0) store_some(E::load(from.data + whole_bytes, rest), to.data + whole_bytes, rest, pad);
    }
  }

  // At most kRows by kLanes. Inlined in a loop, it would spend longer on the addresses of its lines than on their data.
  template <int kRows, bool kWhole>
  static HWY_NOINLINE void transpose_block(std::byte* to, int64_t to_row, std::byte* from, int64_t from_column,
                                           int rows, int columns, bool pad) {
    V lines[kLanes];
    SUANZI_UNROLLED(int j = 0; j < kLanes; ++j, from += from_column) {
      lines[j] = kWhole ? E::load(from) : j < columns ? E::load(from, rows) : E::zero();
    }
    SUANZI_UNROLLED(int round = 0; round < __builtin_ctz(kLanes); ++round) {
      V mixed[kLanes];
      SUANZI_UNROLLED(int j = 0; j < kLanes / 2; ++j) {
        mixed[2 * j] = hn::InterleaveWholeLower(E::kTag, lines[j], lines[j + kLanes / 2]);
        mixed[2 * j + 1] = hn::InterleaveWholeUpper(E::kTag, lines[j], lines[j + kLanes / 2]);
      }
      SUANZI_UNROLLED(int j = 0; j < kLanes; ++j) lines[j] = mixed[j];
    }
    SUANZI_UNROLLED(int i = 0; i < kRows; ++i, to += to_row) {
      if (kWhole || i < rows) store_some(lines[i], to, columns, kWhole || pad);
    }
  }

  static void transpose(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, bool pad) {
    // A few rows need only a few of the shuffles.
    constexpr int kFewRows = std::min(kLanes, 4);
    for (int64_t j = 0; j < columns; j += kLanes) {
      const int across = std::min<int64_t>(columns - j, kLanes);
      for (int64_t i = 0; i < rows; i += kLanes) {
        const int down = std::min<int64_t>(rows - i, kLanes);
        const auto block = down == kLanes && across == kLanes ? &transpose_block<kLanes, true>
                           : down <= kFewRows                 ? &transpose_block<kFewRows, false>
                                                              : &transpose_block<kLanes, false>;
        block(to.from(i, j).data, to.row, from.from(i, j).data, from.column, down, across, pad || across == kLanes);
      }
    }
  }

  static HWY_INLINE void copy_elements(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
    for (int64_t i = 0; i < rows; ++i) {
      if (pad) E::store(E::zero(), to.from(i, (columns - 1) / kLanes * kLanes).data);
      for (int64_t j = 0; j < columns; ++j) std::memcpy(to.from(i, j).data, from.from(i, j).data, E::kBytes);
    }
  }

  static void copy(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, bool pad) {
    if (to.column == E::kBytes && from.column == E::kBytes) return copy_rows(to, from, rows, columns, pad);
    if constexpr (kParts == 1) {
      if (to.column == E::kBytes && from.row == E::kBytes) return transpose(to, from, rows, columns, pad);
      if (to.row == E::kBytes && from.column == E::kBytes && !pad) {
        return transpose(to.transposed(), from.transposed(), columns, rows, false);
      }
    }
    copy_elements(to, from, rows, columns, pad);
  }
};

template <size_t kBytes>
using CopyOf = Copy<hwy::If<kBytes == 4, float, double>, kBytes == 16 ? 2 : 1>;
