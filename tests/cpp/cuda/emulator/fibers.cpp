#include "fibers.hpp"

#include <ucontext.h>

#include <algorithm>
#include <span>
#include <vector>

#include "cuda/device/threads.cuh"
#include "queue.hpp"

namespace suanzi::cuda::emulator {
namespace {

enum class Stop { ended, at_barrier, at_shuffle };

struct Fiber {
  ucontext_t context;
  Stop stop;
  unsigned posted, received;
  int distance;
  char stack[1 << 17];
};

Fiber fibers[kThreads];
ucontext_t scheduler;
ThreadState state;
ThreadBody current_body;
const int64_t* current_words;

void stop(Stop reason) {
  Fiber& fiber = fibers[state.thread.x];
  fiber.stop = reason;
  swapcontext(&fiber.context, &scheduler);
}

void wait_for_block() { stop(Stop::at_barrier); }

unsigned shuffle(unsigned value, int distance) {
  Fiber& fiber = fibers[state.thread.x];
  fiber.posted = value;
  fiber.distance = distance;
  stop(Stop::at_shuffle);
  return fiber.received;
}

void serve_blocks() {
  while (true) {
    current_body(&state, current_words);
    stop(Stop::ended);
  }
}

bool create_fibers() {
  for (Fiber& fiber : fibers) {
    getcontext(&fiber.context);
    fiber.context.uc_stack = {.ss_sp = fiber.stack, .ss_size = sizeof(fiber.stack)};
    makecontext(&fiber.context, serve_blocks, 0);
  }
  return true;
}

bool all_stop_alike(std::span<const Fiber> group) {
  return std::all_of(group.begin(), group.end(), [&](const Fiber& fiber) { return fiber.stop == group[0].stop; });
}

void run_warp(unsigned first) {
  const std::span warp(fibers + first, kWarpSize);
  do {
    for (state.thread.x = first; state.thread.x < first + kWarpSize; ++state.thread.x) {
      swapcontext(&scheduler, &fibers[state.thread.x].context);
    }
    require(all_stop_alike(warp), "only part of a warp reached a shuffle or a barrier");
    for (int lane = 0; lane < kWarpSize; ++lane) warp[lane].received = warp[lane ^ warp[lane].distance].posted;
  } while (warp[0].stop == Stop::at_shuffle);
}

}  // namespace

void run_grid(ThreadBody body, unsigned blocks, size_t shared_bytes, const int64_t* words) {
  [[maybe_unused]] static const bool created = create_fibers();
  current_body = body;
  current_words = words;
  std::vector<unsigned char> shared(shared_bytes);
  state = {{}, {blocks}, shared.data(), wait_for_block, shuffle};
  while (state.block.x-- > 0) {
    std::fill(shared.begin(), shared.end(), 0xff);
    do {
      for (unsigned first = 0; first < kThreads; first += kWarpSize) run_warp(first);
      require(all_stop_alike(fibers), "only part of a block reached a barrier");
    } while (fibers[0].stop == Stop::at_barrier);
  }
}

}  // namespace suanzi::cuda::emulator
