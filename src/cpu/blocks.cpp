#include <cstring>

#include "core/small_vector.hpp"
#include "cpu/executables.hpp"
#include "cpu/thread_pool.hpp"
#include "plan/plan.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::cpu {
namespace {

// Each thread has a workspace of its own, which stays in its cache from one block to the next.
class Blocks final : public Executable {
 public:
  explicit Blocks(const BlockKernel& kernel) : kernel_(kernel) {
    const SingleThreaded single_threaded;
    body_ = std::make_unique<Plan>(*kernel.body);
    if (kernel.last_body) last_body_ = std::make_unique<Plan>(*kernel.last_body);
    const size_t bytes = std::max(body_->workspace_bytes(), last_body_ ? last_body_->workspace_bytes() : 0);
    worker_bytes_ = round_up(static_cast<int64_t>(bytes), 4096);
  }

  size_t scratch_bytes() const override { return thread_count() * worker_bytes_; }

  void run(const Frame& frame) const override {
    parallel_for(kernel_.shares, [&](int64_t share) { run_share(frame, share); });
  }

 private:
  void run_share(const Frame& frame, int64_t share) const {
    const SingleThreaded single_threaded;
    std::byte* workspace = static_cast<std::byte*>(frame.scratch) + worker_index() * worker_bytes_;
    const auto address = [&](const BlockKernel::Argument& argument, int64_t block) {
      const int64_t offset = argument.per_block * block + argument.per_share * share;
      return frame.address(argument.access) + offset * size_of(argument.access.dtype);
    };
    for (const BlockKernel::Argument& output : kernel_.outputs) {
      std::memset(address(output, 0), 0, output.per_share * size_of(output.access.dtype));
    }

    SmallVector<void*, 256> arguments(kernel_.inputs.size() + kernel_.outputs.size());
    const auto start_of = [&](int64_t index) { return kernel_.blocks * index / kernel_.shares; };
    for (int64_t block = start_of(share); block < start_of(share + 1); ++block) {
      void** argument = arguments.data();
      for (const BlockKernel::Argument& input : kernel_.inputs) *argument++ = address(input, block);
      for (const BlockKernel::Argument& output : kernel_.outputs) *argument++ = address(output, block);
      (last_body_ && block + 1 == kernel_.blocks ? last_body_ : body_)->run_apart(arguments.data(), workspace, nullptr);
    }
  }

  BlockKernel kernel_;
  size_t worker_bytes_;
  std::unique_ptr<const Plan> body_, last_body_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const BlockKernel& kernel) { return std::make_unique<Blocks>(kernel); }

}  // namespace suanzi::cpu
