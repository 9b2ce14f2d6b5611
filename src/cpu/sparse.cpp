#include "cpu/sparse.hpp"
#include "cpu/host_memory.hpp"

#include <algorithm>
#include <ranges>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/grid.hpp"
#include "cpu/simd/sparse_steps.hpp"
#include "cpu/thread_pool.hpp"
#include "ir/routine.hpp"
#include "plan/lower.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cpu {
namespace {

using Argument = RoutineKernel::Argument;

// The arguments, by their part in left = matrix * right.
enum Role : uint8_t { kOffsets, kColumns, kValues, kLeft, kRight, kRoleCount };

// One member of a batch of arguments, as contiguous memory: where it lies, or else a copy in the scratch.
class Packed {
 public:
  Packed() = default;
  Packed(const Argument& argument, int batch_rank, bool is_output, size_t& scratch_bytes) : access_(argument.access) {
    const int rank = argument.shape.size();
    const Dims shape = argument.shape.range(batch_rank, rank), dense = row_major_strides(shape);
    const Dims strides = access_.strides.range(batch_rank, rank);
    if (broadcast_strides(shape, strides, shape) == broadcast_strides(shape, dense, shape)) return;
    Access from{0, access_.dtype, 0, strides}, to{1, access_.dtype, 0, dense};
    if (is_output) std::swap(from, to);
    copy_ = make_executable(lower_map({shape, {from}, {{Instruction::Kind::load, access_.dtype, 0}}}, to));
    start_ = scratch_bytes;
    scratch_bytes += round_up(element_count(shape) * size_of(access_.dtype), 64);
  }

  std::byte* address(const Frame& frame, int64_t offset) const {
    return copy_ ? static_cast<std::byte*>(frame.scratch) + start_ : home(frame, offset);
  }
  // Fetches an input, or delivers the output.
  void transfer(const Frame& frame, int64_t offset) const {
    void* const buffers[] = {home(frame, offset), address(frame, offset)};
    if (copy_) copy_->run({buffers, nullptr, nullptr, nullptr});
  }

 private:
  std::byte* home(const Frame& frame, int64_t offset) const {
    return frame.address(access_) + offset * size_of(access_.dtype);
  }

  Access access_{};
  std::unique_ptr<Executable> copy_;
  size_t start_ = 0;
};

using Arguments = std::array<Argument, kRoleCount>;

// A batch of vectors that meet one matrix is a dense matrix, for which the sparse one is read once.
void join_vectors(Arguments& arguments) {
  const auto is_shared = [](const Argument& argument) { return argument.access.strides[0] == 0; };
  if (arguments[kOffsets].shape.size() != 2 || arguments[kLeft].shape.back() != 1 ||
      !std::all_of(&arguments[kOffsets], &arguments[kLeft], is_shared)) {
    return;
  }
  for (int role = 0; role < kRoleCount; ++role) {
    for (Dims* dims : {&arguments[role].shape, &arguments[role].access.strides}) {
      if (role >= kLeft) dims->back() = (*dims)[0];
      dims->erase(0);
    }
  }
}

class SparseProduct final : public Executable {
 public:
  SparseProduct(Arguments arguments, Role output) : output_(output) {
    if (output != kValues) join_vectors(arguments);
    const Dims& shape = arguments[kOffsets].shape;
    const int batch_rank = shape.size() - 1;
    std::vector<Dims> tracks;
    for (int role = 0; role < kRoleCount; ++role) {
      packed_[role] = Packed(arguments[role], batch_rank, role == output, scratch_bytes_);
      tracks.push_back(arguments[role].access.strides.range(0, batch_rank));
    }
    batch_ = Grid(shape.range(0, batch_rank), tracks);
    rows_ = shape.back() - 1;
    columns_ = arguments[kRight].shape[batch_rank];
    count_ = arguments[kColumns].shape.back();
    width_ = arguments[kLeft].shape.back();
    const DType dtype = arguments[kValues].access.dtype;
    row_bytes_ = width_ * size_of(dtype);
    const SparseSteps& steps = sparse_steps(dtype, arguments[kColumns].access.dtype);
    step_ = output == kLeft ? steps.to_left : output == kRight ? steps.to_right : steps.to_values;
  }

  size_t scratch_bytes() const override { return scratch_bytes_; }

  void run(const Frame& frame) const override {
    Grid::Walk walk(batch_, 0);
    for (int64_t member = 0; member < batch_.size(); ++member, walk.next()) {
      for (int role = 0; role < kRoleCount; ++role) {
        if (role != output_) packed_[role].transfer(frame, walk[role]);
      }
      const auto address = [&](Role role) { return packed_[role].address(frame, walk[role]); };
      const SparseOperands operands{reinterpret_cast<const int64_t*>(address(kOffsets)),
                                    address(kColumns),
                                    address(kValues),
                                    address(kLeft),
                                    address(kRight),
                                    rows_,
                                    width_,
                                    columns_ * row_bytes_ <= kCoreCacheBytes};
      output_ == kRight ? run_by_columns(operands) : run_by_rows(operands);
      packed_[output_].transfer(frame, walk[output_]);
    }
  }

 private:
  double nanoseconds() const {
    return static_cast<double>(count_ + rows_) * (0.5 + 0.01 * static_cast<double>(row_bytes_));
  }

  // Threads get equal shares of the entries and rows together.
  void run_by_rows(const SparseOperands& operands) const {
    const auto row_at = [&](int64_t work) {
      return *std::ranges::partition_point(std::views::iota(int64_t{0}, rows_),
                                           [&](int64_t row) { return operands.offsets[row] + row < work; });
    };
    parallel_ranges(count_ + rows_, nanoseconds(),
                    [&](int64_t begin, int64_t end) { step_(operands, row_at(begin), row_at(end)); });
  }

  // Every thread looks at all the entries, which pays only if each brings a long row.
  void run_by_columns(const SparseOperands& operands) const {
    const int64_t shares = row_bytes_ < 128 || nanoseconds() < 1e5 ? 1 : std::min(available_threads(), 8);
    parallel_for(shares,
                 [&](int64_t share) { step_(operands, columns_ * share / shares, columns_ * (share + 1) / shares); });
  }

  Role output_;
  std::array<Packed, kRoleCount> packed_;
  size_t scratch_bytes_ = 0;
  Grid batch_;
  int64_t rows_, columns_, count_, width_, row_bytes_;
  SparseSteps::Step step_;
};

}  // namespace

std::unique_ptr<Executable> make_sparse_product(const RoutineKernel& kernel) {
  const Role output = kernel.routine == Routine::sampled_matmul ? kValues : kernel.attributes[0] == 0 ? kLeft : kRight;
  Arguments arguments;
  for (int role = 0, input = 0; role < kRoleCount; ++role) {
    arguments[role] = role == output ? kernel.out : kernel.inputs[input++];
  }
  return std::make_unique<SparseProduct>(arguments, output);
}

}  // namespace suanzi::cpu
