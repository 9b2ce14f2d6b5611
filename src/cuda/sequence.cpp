#include "cuda/sequence.hpp"

#include <algorithm>
#include <optional>

#include "core/layout.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda {

Access with_strides(Access access, const Dims& strides) {
  access.strides = strides;
  return access;
}

void read_back(const Frame& frame, const Access& from, size_t count, void* to) {
  driver().copy(address_of(to), address_of(address_in(frame, from)), count * size_of(from.dtype), frame.stream);
  driver().synchronize_stream(frame.stream);
}

Access Sequence::reserve(DType dtype, int64_t count, const Dims& strides) {
  constexpr int64_t kAlignment = 256;
  check_shape({count}, dtype);
  const int64_t offset = static_cast<int64_t>(scratch_bytes_) / size_of(dtype);
  scratch_bytes_ += round_up(count * size_of(dtype), kAlignment);
  return {kScratch, dtype, offset, strides};
}

Access Sequence::reserve_dense(DType dtype, const Dims& shape) {
  return reserve(dtype, element_count(shape), row_major_strides(shape));
}

int Sequence::add_literal(const Scalar& value) {
  literals_.push_back(value);
  return -static_cast<int>(literals_.size());
}

void Sequence::run(const Frame& frame) const {
  const ContextScope scope(machine_.context());
  for (const Step& step : steps_) step(frame);
}

std::unique_ptr<Executable> make_executable(const Kernel& kernel, Machine& machine, const Limits& limits) {
  const ContextScope scope(machine.context());
  auto sequence = std::make_unique<Sequence>(machine, limits);
  std::visit([&](const auto& kind) { generate(*sequence, kind); }, kernel);
  return sequence;
}

Program loading(const Dims& shape, const Access& in) { return {shape, {in}, {{Instruction::Kind::load, in.dtype}}}; }

void generate_aligned(Sequence& sequence, const std::vector<Access>& accesses, int alignment,
                      const std::function<void(Sequence&, bool)>& generate_steps) {
  struct Fallback {
    std::once_flag once;
    std::optional<Sequence> steps;
  };
  Sequence direct(sequence.machine(), sequence.limits());
  generate_steps(direct, false);
  const Access scratch = sequence.reserve(DType::uint8, static_cast<int64_t>(direct.scratch_bytes()));
  sequence.append([=, fallback = std::make_shared<Fallback>()](const Frame& frame) {
    const auto is_aligned = [&](const Access& access) {
      return address_of(address_in(frame, access)) % alignment == 0;
    };
    if (std::all_of(accesses.begin(), accesses.end(), is_aligned)) {
      return direct.run({frame.buffers, frame.parameters, address_in(frame, scratch), frame.stream});
    }
    std::call_once(fallback->once,
                   [&] { generate_steps(fallback->steps.emplace(direct.machine(), direct.limits()), true); });
    Allocation own;
    own.acquire(direct.machine().memory(), fallback->steps->scratch_bytes());
    fallback->steps->run({frame.buffers, frame.parameters, own.get(), frame.stream});
  });
}

}  // namespace suanzi::cuda
