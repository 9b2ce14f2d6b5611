#include "ops/random_bits.hpp"

#include <pthread.h>
#include <unistd.h>

#include "core/fail.hpp"
#include "core/tensor_state.hpp"
#include "cpu/simd/steps.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "plan/backend.hpp"

namespace suanzi::random {
namespace {

// The process's own key, or 0 until one is drawn.
std::atomic<uint64_t> fresh_key = 0;
std::atomic<uint64_t> fresh_stream = 0;
[[maybe_unused]] const int kForgetsKeyOnFork = pthread_atfork(nullptr, nullptr, [] { fresh_key = 0; });

void refuse_in_jit() {
  if (!ir::is_tracing() || !ir::Trace::active().is_replayed()) return;
  throw Error(
      ErrorKind::invalid_argument, "random",
      "jit would repeat this draw on every call; draw outside and pass the numbers in, or give an integer seed");
}

}  // namespace

Seed Generator::next() {
  refuse_in_jit();
  return {key_, stream_++};
}

Seed Seed::fresh() {
  refuse_in_jit();
  uint64_t key = fresh_key;
  if (key == 0) {
    if (getentropy(&key, sizeof(key)) != 0) {
      throw Error(ErrorKind::internal, "random", "the system gave no entropy; pass a seed");
    }
    fresh_key = key;
  }
  return {key, fresh_stream++};
}

void fill_with_bits(std::span<uint64_t> words, uint64_t first, Seed seed) {
  for (uint64_t& word : words) word = first++;
  const void* const operands[] = {words.data(), &seed.stream, &seed.key};
  cpu::elementwise_step(Opcode::random_bits, DType::uint64)(words.data(), operands, 0b110, words.size());
}

Tensor host_tensor(const Dims& shape, DType dtype) {
  check_shape(shape, dtype);
  return allocate_tensor({dtype, shape, row_major_strides(shape)}, {}, cpu_backend().memory());
}

}  // namespace suanzi::random
