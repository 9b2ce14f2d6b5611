#include "cpu/fft/fft.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/fail.hpp"
#include "cpu/fft/pass.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/thread_pool.hpp"
#include "ir/routine.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::cpu::fft {
namespace {

Layout layout_of(const RoutineKernel::Argument& argument) {
  return {argument.access.dtype, argument.shape, argument.access.strides};
}

Layout last_axes(const Layout& layout, int first) {
  const int rank = layout.shape.size();
  return {layout.dtype, layout.shape.range(first, rank), layout.strides.range(first, rank)};
}

Dims byte_strides(const Layout& layout, int axes) {
  Dims strides = layout.strides.range(0, axes);
  for (int64_t& stride : strides) stride *= size_of(layout.dtype);
  return strides;
}

int densest_axis(const Layout& layout) {
  int densest = -1;
  for (int64_t axis : axes_by_stride(layout.strides)) {
    if (layout.shape[static_cast<int>(axis)] > 1) densest = static_cast<int>(axis);
  }
  return densest;
}

// Whether each member of the batch should have all its passes while it is in one core's cache.
bool goes_by_member(const Layout& in, const Layout& out, int batch_axes) {
  const int64_t members = element_count(out.shape.range(0, batch_axes));
  const int64_t bytes = element_count(out.shape) / members * size_of(out.dtype);
  return out.shape.size() - batch_axes > 1 && bytes >= 4 << 10 && members >= std::max<int64_t>(4, bytes >> 15) &&
         bytes <= 4 << 20 && std::min(densest_axis(in), densest_axis(out)) >= batch_axes;
}

// A pass for each axis. The first leaves the input and the others work in place, on the output or, if that is real, on
// a copy of the spectrum.
class Fourier final : public Executable {
 public:
  explicit Fourier(const RoutineKernel& kernel) : in_(kernel.inputs[0].access), out_(kernel.out.access) {
    Layout in = layout_of(kernel.inputs[0]), out = layout_of(kernel.out);
    const auto rank = static_cast<int>(kernel.attributes[0]), sign = static_cast<int>(kernel.attributes[1]);
    const int batch_axes = out.shape.size() - rank;
    const Dims& lengths = kernel.routine == Routine::rfft ? in.shape : out.shape;
    const auto points = static_cast<double>(element_count(lengths.range(batch_axes, lengths.size())));
    scale_ = std::pow(points, -0.5 * static_cast<double>(kernel.attributes[2]));

    if (goes_by_member(in, out, batch_axes)) {
      members_ = Grid(out.shape.range(0, batch_axes), {byte_strides(in, batch_axes), byte_strides(out, batch_axes)});
      in = last_axes(in, batch_axes);
      out = last_axes(out, batch_axes);
    }
    const Dims axes = order_of(kernel.routine, in, rank);
    const bool copies = kernel.routine == Routine::irfft && axes.size() > 1;
    const Layout middle = copies ? Layout{in.dtype, in.shape, dense_strides_like(in.shape, out.strides)} : out;
    middle_bytes_ = copies ? round_up(element_count(in.shape) * size_of(in.dtype), 64) : 0;
    for (int i = 0; i < axes.size(); ++i) {
      const Pass& pass = passes_.emplace_back(PassProblem{i == 0 ? in : middle, i + 1 == axes.size() ? out : middle,
                                                          static_cast<int>(axes[i]), sign, members_.size() == 1});
      slot_bytes_ = std::max(slot_bytes_, middle_bytes_ + pass.scratch_bytes());
      nanoseconds_ += pass.nanoseconds() * static_cast<double>(members_.size());
    }
  }

  size_t scratch_bytes() const override { return slot_bytes_ * (members_.size() == 1 ? 1 : thread_count()); }

  void run(const Frame& frame) const override {
    std::byte *const in = frame.address(in_), *const out = frame.address(out_);
    auto* const scratch = static_cast<std::byte*>(frame.scratch);
    if (members_.size() == 1) return run_passes(in, out, scratch);
    parallel_ranges(members_.size(), nanoseconds_, [&](int64_t begin, int64_t end) {
      for (Grid::Walk walk(members_, begin); begin < end; ++begin, walk.next()) {
        run_passes(in + walk[0], out + walk[1], scratch + worker_index() * slot_bytes_);
      }
    });
  }

 private:
  // The real axis is next to the real data. Of the others the densest goes first, and those of length 1 are left out.
  static Dims order_of(Routine routine, const Layout& in, int rank) {
    const int last = in.shape.size() - 1;
    Dims axes;
    for (int64_t axis : axes_by_stride(in.strides)) {
      const bool is_real = axis == last && routine != Routine::fft;
      if (axis > last - rank && !is_real && in.shape[static_cast<int>(axis)] > 1) axes.insert(0, axis);
    }
    if (routine != Routine::fft || axes.empty()) axes.insert(routine == Routine::rfft ? 0 : axes.size(), last);
    return axes;
  }

  void run_passes(std::byte* in, std::byte* out, std::byte* scratch) const {
    std::byte* const middle = middle_bytes_ > 0 ? scratch : out;
    for (const Pass& pass : passes_) {
      const bool is_last = &pass == &passes_.back();
      pass.run(in, is_last ? out : middle, is_last ? scale_ : 1, scratch + middle_bytes_);
      in = middle;
    }
  }

  const Access in_;
  const Access out_;
  double scale_;
  Grid members_;
  std::vector<Pass> passes_;
  size_t middle_bytes_ = 0;
  size_t slot_bytes_ = 0;
  double nanoseconds_ = 0;
};

}  // namespace
}  // namespace suanzi::cpu::fft

std::unique_ptr<suanzi::Executable> suanzi::cpu::make_fourier(const RoutineKernel& kernel) {
  // Tables are made before the result is allocated, and would take long.
  const int64_t bytes = element_count(kernel.out.shape) * size_of(kernel.out.access.dtype);
  if (static_cast<size_t>(bytes) > host_memory_info().total) {
    fail(ErrorKind::out_of_memory, "the result has ", bytes, " bytes, which is more than the host's memory");
  }
  return std::make_unique<fft::Fourier>(kernel);
}
