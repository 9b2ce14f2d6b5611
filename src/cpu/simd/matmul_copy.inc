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

  static void copy_rows(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
    const int64_t rest = columns % kLanes, whole_bytes = (columns - rest) * E::kBytes;
    for (; rows != 0; --rows, to.data += to.row, from.data += from.row) {
      for (int64_t at = 0; at < whole_bytes; at += sizeof(V)) E::store(E::load(from.data + at), to.data + at);
      if (rest != 0) store_some(E::load(from.data + whole_bytes, rest), to.data + whole_bytes, rest, pad);
    }
  }

  // A square of at most kLanes each way.
  template <bool kWhole>
  static HWY_INLINE void transpose_square(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
    V lines[kLanes];
    SUANZI_UNROLLED(int j = 0; j < kLanes; ++j, from.data += from.column) {
      lines[j] = kWhole ? E::load(from.data) : j < columns ? E::load(from.data, rows) : E::zero();
    }
    SUANZI_UNROLLED(int round = 0; round < __builtin_ctz(kLanes); ++round) {
      V mixed[kLanes];
      SUANZI_UNROLLED(int j = 0; j < kLanes / 2; ++j) {
        mixed[2 * j] = hn::InterleaveWholeLower(E::kTag, lines[j], lines[j + kLanes / 2]);
        mixed[2 * j + 1] = hn::InterleaveWholeUpper(E::kTag, lines[j], lines[j + kLanes / 2]);
      }
      SUANZI_UNROLLED(int j = 0; j < kLanes; ++j) lines[j] = mixed[j];
    }
    SUANZI_UNROLLED(int i = 0; i < kLanes; ++i, to.data += to.row) {
      if (kWhole || i < rows) store_some(lines[i], to.data, columns, kWhole || pad);
    }
  }

  static void transpose(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
    for (int64_t j = 0; j < columns; j += kLanes) {
      const int64_t across = std::min<int64_t>(columns - j, kLanes);
      for (int64_t i = 0; i < rows; i += kLanes) {
        const int64_t down = std::min<int64_t>(rows - i, kLanes);
        if (down == kLanes && across == kLanes) {
          transpose_square<true>(to.from(i, j), from.from(i, j), down, across, pad);
        } else {
          transpose_square<false>(to.from(i, j), from.from(i, j), down, across, pad);
        }
      }
    }
  }

  static void copy_elements(Matrix to, Matrix from, int64_t rows, int64_t columns, bool pad) {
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
