#include "cuda/routines.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ir/routine.hpp"
#include "plan/buffers.hpp"
#include "suanzi/tensor.hpp"

namespace suanzi::cuda {

void generate(Sequence& sequence, const RoutineKernel& kernel) {
  switch (kernel.routine) {
    case Routine::fft:
    case Routine::rfft:
    case Routine::irfft:
      return generate_fourier(sequence, kernel);
    case Routine::eig:
      return generate_eig(sequence, kernel);
    case Routine::solve:
      return generate_solve(sequence, kernel);
    case Routine::sparse_matmul:
      return generate_sparse_product(sequence, kernel);
    default:
      return generate_on_host(sequence, kernel);
  }
}

void generate_on_host(Sequence& sequence, const RoutineKernel& kernel) {
  // Dense copies of the operands and the result, which lie alike in scratch memory and on the host.
  RoutineKernel on_host = kernel;
  const auto start = static_cast<int64_t>(sequence.scratch_bytes());
  const auto stage = [&](RoutineKernel::Argument& argument) {
    const Access staged = sequence.reserve_dense(argument.access.dtype, argument.shape);
    argument.access = {0, staged.dtype, staged.offset - start / size_of(staged.dtype), staged.strides};
    return staged;
  };
  for (RoutineKernel::Argument& input : on_host.inputs) {
    const Access from = input.access, staged = stage(input);
    if (element_count(input.shape) > 0) generate_copy(sequence, input.shape, from, staged);
  }
  const size_t input_bytes = sequence.scratch_bytes() - start;
  const Access result = stage(on_host.out);
  const size_t bytes = sequence.scratch_bytes() - start;

  const std::shared_ptr<const Executable> executable = cpu_backend().compile(on_host);
  sequence.append([=](const Frame& frame) {
    Allocation memory;
    memory.acquire(cpu_backend().memory(), bytes + executable->scratch_bytes() + kWorkspaceAlignment);
    void* buffer = static_cast<std::byte*>(memory.get()) + -address_of(memory.get()) % kWorkspaceAlignment;
    read_back(frame, {kScratch, DType::uint8, start}, input_bytes, buffer);
    executable->run({&buffer, nullptr, static_cast<std::byte*>(buffer) + bytes, nullptr});
    driver().copy(address_of(address_in(frame, result)), address_of(buffer) + input_bytes, bytes - input_bytes,
                  frame.stream);
    driver().synchronize_stream(frame.stream);
  });
  generate_copy(sequence, kernel.out.shape, result, kernel.out.access);
}

void generate_requirement(Sequence& sequence, const Program& program, const char* complaint) {
  const Access all = sequence.reserve(DType::boolean, 1, Dims::filled(program.shape.size(), 0));
  generate(sequence, ReduceKernel{program, all, (1U << program.shape.size()) - 1, Opcode::minimum});
  sequence.append([=](const Frame& frame) {
    uint8_t holds = 0;
    read_back(frame, all, 1, &holds);
    if (holds == 0) fail(ErrorKind::invalid_argument, complaint);
  });
}

}  // namespace suanzi::cuda
