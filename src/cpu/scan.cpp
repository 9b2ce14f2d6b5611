#include <algorithm>
#include <cmath>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/tiling.hpp"

namespace suanzi::cpu {
namespace {

// Integers wrap, and float32 is summed in float64.
template <class T, class Total = T>
struct RunningSum {
  using Element = T;
  Total total = -Total{0};

  T add(T term) { return static_cast<T>(total += term); }
};

// Keeps what each addition rounded away.
struct CompensatedSum {
  using Element = double;
  double total = -0.0, error = -0.0;

  double add(double term) {
    const double before = total;
    total += term;
    const double taken = total - before;
    error -= (total - taken - before) + (taken - term);
    return std::isfinite(total) ? total + error : total;
  }
};

// Neighbouring sums advance together, so that memory is read in order.
constexpr int64_t kColumns = 256;

template <class Sum>
void scan(std::byte* out, Pitch out_pitch, const std::byte* in, Pitch in_pitch, Tile tile) {
  using T = typename Sum::Element;
  const auto advance = [=](Sum& sum, int64_t row, int64_t column) {
    *reinterpret_cast<T*>(out + row * out_pitch.row + column * out_pitch.column) =
        sum.add(*reinterpret_cast<const T*>(in + row * in_pitch.row + column * in_pitch.column));
  };
  if (tile.columns == 1 || out_pitch.row < out_pitch.column) {
    for (int64_t column = 0; column < tile.columns; ++column) {
      Sum sum;
      for (int64_t row = 0; row < tile.rows; ++row) advance(sum, row, column);
    }
    return;
  }
  Sum sums[kColumns];
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t column = 0; column < tile.columns; ++column) advance(sums[column], row, column);
  }
}

auto scan_of(DType dtype) {
  if (dtype == DType::float32) return scan<RunningSum<float, double>>;
  if (dtype == DType::float64) return scan<CompensatedSum>;
  if (size_of(dtype) == 1) return scan<RunningSum<uint8_t>>;
  if (size_of(dtype) == 2) return scan<RunningSum<uint16_t>>;
  return size_of(dtype) == 4 ? scan<RunningSum<uint32_t>> : scan<RunningSum<uint64_t>>;
}

class Scan final : public Executable {
 public:
  explicit Scan(ScanKernel kernel) : accesses_{kernel.in, kernel.out}, scan_(scan_of(real_type(kernel.in.dtype))) {
    // A complex number's parts are summed apart, and an only axis needs another for the columns.
    const int parts = kind_of(kernel.in.dtype) == Kind::complex ? 2 : 1;
    if (parts == 2 || kernel.shape.size() == 1) {
      kernel.shape.push_back(parts);
      for (Access& access : accesses_) {
        for (int64_t& stride : access.strides) stride *= parts;
        access.strides.push_back(1);
        access.offset *= parts;
        access.dtype = real_type(access.dtype);
      }
    }
    const int last = kernel.shape.size() - 1, column_axis = kernel.axis == last ? last - 1 : last;
    const int64_t rows = kernel.shape[kernel.axis];
    const int64_t widest = column_axis == last ? kColumns : std::clamp<int64_t>(4096 / rows, 1, kColumns);
    tiling_ = {kernel.shape, kernel.axis, column_axis, 1, {rows, std::min(kernel.shape[column_axis], widest)}};
    grid_ = tiling_.grid(accesses_);
  }

  void run(const Frame& frame) const override {
    const Access &in = accesses_[0], &out = accesses_[1];
    const auto nanoseconds = 0.6 * static_cast<double>(element_count(tiling_.shape));
    parallel_ranges(grid_.size(), nanoseconds, [&](int64_t begin, int64_t end) {
      Grid::Walk walk(grid_, begin);
      for (int64_t index = begin; index < end; ++index, walk.next()) {
        scan_(frame.address(out) + walk[Tiling::kFirstAccessTrack + 1], tiling_.pitch_of(out),
              frame.address(in) + walk[Tiling::kFirstAccessTrack], tiling_.pitch_of(in),
              tiling_.tile_at(0, walk[Tiling::kColumnTrack]));
      }
    });
  }

 private:
  std::array<Access, 2> accesses_;
  decltype(&scan<CompensatedSum>) scan_;
  Tiling tiling_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const ScanKernel& kernel) { return std::make_unique<Scan>(kernel); }

}  // namespace suanzi::cpu
