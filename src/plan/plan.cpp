#include "plan/plan.hpp"

#include <algorithm>
#include <cstring>

#include "core/small_vector.hpp"
#include "plan/buffers.hpp"

namespace suanzi {
namespace {

// Skips a copy onto itself. That is the first half of an update in place, and would cost as much as the whole tensor.
class UnlessInPlace final : public Executable {
 public:
  UnlessInPlace(const MapKernel& kernel, std::unique_ptr<Executable> copy)
      : from_(kernel.program.loads[0]), to_(kernel.out), copy_(std::move(copy)) {}

  static bool suits(const MapKernel& kernel) {
    const std::vector<Access>& loads = kernel.program.loads;
    return kernel.program.instructions.size() == 1 && !loads.empty() && loads[0].buffer != kPositions &&
           loads[0].strides == kernel.out.strides;
  }

  size_t scratch_bytes() const override { return copy_->scratch_bytes(); }
  void run(const Frame& frame) const override {
    if (frame.address(from_) != frame.address(to_)) copy_->run(frame);
  }

 private:
  Access from_, to_;
  std::unique_ptr<Executable> copy_;
};

}  // namespace

Plan::Plan(Problem problem) : problem_(std::move(problem)), schedule_(make_schedule(problem_)) {
  Backend& backend = backend_of(problem_.device);
  size_t scratch_bytes = 0;
  for (const Kernel& kernel : schedule_.kernels) {
    executables_.push_back(backend.compile(kernel));
    if (const auto* map = std::get_if<MapKernel>(&kernel); map != nullptr && UnlessInPlace::suits(*map)) {
      executables_.back() = std::make_unique<UnlessInPlace>(*map, std::move(executables_.back()));
    }
    scratch_bytes = std::max(scratch_bytes, executables_.back()->scratch_bytes());
  }
  workspace_bytes_ = schedule_.temporary_bytes + scratch_bytes;
  if (workspace_bytes_ > 0) workspace_bytes_ += kWorkspaceAlignment;
  for (const Layout& input : problem_.inputs) extents_.push_back(extent_of(input));
  for (const Layout& output : problem_.outputs) extents_.push_back(extent_of(output));
}

void Plan::run(void* const* arguments, void* workspace, Stream stream) const {
  if (output_clobbers_input(arguments)) [[unlikely]] {
    run_staged(arguments, stream);
  } else {
    run_apart(arguments, workspace, stream);
  }
}

bool Plan::output_clobbers_input(void* const* arguments) const {
  const size_t output = problem_.inputs.size();
  const auto out = reinterpret_cast<intptr_t>(arguments[output]);
  for (size_t i = 0; i < output; ++i) {
    const auto in = reinterpret_cast<intptr_t>(arguments[i]);
    const bool overlaps =
        in + extents_[i].low < out + extents_[output].high && out + extents_[output].low < in + extents_[i].high;
    if (overlaps && schedule_.sharing[i] > (in == out ? Sharing::same_place : Sharing::any)) return true;
  }
  return false;
}

void Plan::run_staged(void* const* arguments, Stream stream) const {
  std::call_once(staged_once_, [&] {
    Problem problem = problem_;
    problem.staged = true;
    staged_ = std::make_unique<Plan>(std::move(problem));
  });
  Backend& backend = backend_of(device());
  Allocation workspace;
  workspace.acquire(backend.memory(), staged_->workspace_bytes());
  // The allocator orders the reuse of blocks on the default stream only.
  if (stream != nullptr) backend.synchronize_stream(nullptr);
  staged_->run_apart(arguments, workspace.get(), stream);
  if (stream != nullptr) backend.synchronize_stream(stream);
}

void Plan::run_apart(void* const* arguments, void* workspace, Stream stream) const {
  SmallVector<Cell, 16> cells(schedule_.parameters.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto& [dtype, input, literal] = schedule_.parameters[i];
    (input < 0 ? literal : Scalar::load(problem_.inputs[input].dtype, arguments[input])).store(dtype, &cells[i]);
  }

  const size_t argument_count = extents_.size();
  SmallVector<void*, 16> buffers(argument_count + 1);
  for (size_t i = 0; i < argument_count; ++i) buffers[i] = arguments[i];
  auto* aligned = static_cast<std::byte*>(workspace) + (-reinterpret_cast<uintptr_t>(workspace) % kWorkspaceAlignment);
  buffers[argument_count] = aligned;

  const Frame frame{buffers.data(), cells.data(), aligned + schedule_.temporary_bytes, stream};
  for (const std::unique_ptr<Executable>& executable : executables_) executable->run(frame);
}

}  // namespace suanzi
