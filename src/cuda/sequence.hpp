#pragma once

#include <functional>
#include <vector>

#include "cuda/machine.hpp"
#include "plan/backend.hpp"
#include "suanzi/scalar.hpp"

namespace suanzi::cuda {

// The buffer of an Access that lies in the frame's scratch memory.
inline constexpr int kScratch = -2;

inline std::byte* buffer_start(const Frame& frame, int buffer) {
  return static_cast<std::byte*>(buffer == kScratch ? frame.scratch : frame.buffers[buffer]);
}

Access with_strides(Access access, const Dims& strides);

// `skipped` counts elements.
template <class T = void>
T* address_in(const Frame& frame, const Access& access, int64_t skipped = 0) {
  return reinterpret_cast<T*>(buffer_start(frame, access.buffer) + (access.offset + skipped) * size_of(access.dtype));
}

// Copies `count` adjacent elements to the host, and waits for them.
void read_back(const Frame& frame, const Access& from, size_t count, void* to);

// Tests lower these, to reach with small arrays what only huge ones would.
struct Limits {
  int64_t blocks_in_grid = (int64_t{1} << 31) - 1;
  // Counts and offsets past this take 64-bit arithmetic. Kernels need room to double them.
  int64_t narrow_index = (int64_t{1} << 30) - (1 << 20);
  // Below this order the CPU finds eigenvalues sooner than cuSOLVER, the transfers included.
  int64_t smallest_eig = 256;
};

// The launches and library calls that carry out one of the planner's kernels.
class Sequence final : public Executable {
 public:
  // It is called with the machine's context current.
  using Step = std::function<void(const Frame&)>;

  Sequence(Machine& machine, const Limits& limits) : machine_(machine), limits_(limits) {}

  Machine& machine() const { return machine_; }
  const Limits& limits() const { return limits_; }
  void append(Step step) { steps_.push_back(std::move(step)); }
  // Scratch memory for `count` elements, which the strides keep within.
  Access reserve(DType dtype, int64_t count, const Dims& strides = {});
  Access reserve_dense(DType dtype, const Dims& shape);

  // A number for our own programs, as the negative index of a parameter.
  int add_literal(const Scalar& value);
  const Scalar& literal_at(int source) const { return literals_[~source]; }

  size_t scratch_bytes() const override { return scratch_bytes_; }
  void run(const Frame& frame) const override;

 private:
  Machine& machine_;
  Limits limits_;
  std::vector<Step> steps_;
  std::vector<Scalar> literals_;
  size_t scratch_bytes_ = 0;
};

std::unique_ptr<Executable> make_executable(const Kernel& kernel, Machine& machine, const Limits& limits = {});

// Each appends the steps for one kind of kernel.
void generate(Sequence& sequence, const MapKernel& kernel);
void generate(Sequence& sequence, const ReduceKernel& kernel);
void generate(Sequence& sequence, const ScanKernel& kernel);
void generate(Sequence& sequence, const PadKernel& kernel);
void generate(Sequence& sequence, const UnpadKernel& kernel);
void generate(Sequence& sequence, const MatmulKernel& kernel);
void generate(Sequence& sequence, const IndexedKernel& kernel);
void generate(Sequence& sequence, const NonzeroKernel& kernel);
void generate(Sequence& sequence, const RoutineKernel& kernel);
void generate(Sequence& sequence, const BlockKernel& kernel);

// A program whose value is the element loaded.
Program loading(const Dims& shape, const Access& in);
void generate_copy(Sequence& sequence, const Dims& shape, const Access& from, const Access& to);

// For a library that wants `accesses` aligned, which only a run can tell. `generate_steps` fills an empty sequence; it
// is called again, and told to work on copies, when a run first needs that.
void generate_aligned(Sequence& sequence, const std::vector<Access>& accesses, int alignment,
                      const std::function<void(Sequence&, bool must_copy)>& generate_steps);

}  // namespace suanzi::cuda
