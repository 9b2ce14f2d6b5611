#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "scenarios.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::test {
namespace {

constexpr int64_t kVariables = 24;

Hessian rosenbrock_hessian() {
  const Function rosenbrock = [](const Tensors& arguments) {
    const Tensor head = index(arguments[0], {Slice{0, -1}}), tail = index(arguments[0], {Slice{1}});
    return sum(100 * square(tail - square(head)) + square(1 - head));
  };
  // Whole numbers make each entry exact, however the rows are batched.
  return {rosenbrock, arange(0, kVariables, 1, DType::float64)};
}

// What each thread shares with the others, beyond the cache of plans.
struct Shared {
  uint64_t run(int64_t job) const {
    const auto& scenario = scenarios()[job % scenarios().size()];
    const int64_t size = 5 + job % 4 * 1500;
    return scenario.run(size) ^ digest_of(hessian[{job % kVariables}]) ^ digest_of(compiled(sample({size})));
  }

  Hessian hessian = rosenbrock_hessian();
  UnaryFunction compiled = jit(grad([](const Tensor& x) { return sum(tanh(x) * x); }));
};

TEST(Threads, EightGetTheSerialResults) {
  constexpr int kThreads = 8, kJobs = 72;
  std::vector<std::vector<uint64_t>> digests(kThreads, std::vector<uint64_t>(kJobs));
  const Shared shared, serial;
  {
    std::vector<std::jthread> threads(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads[thread] = std::jthread([&, thread] {
        // Pairs of threads race for the same plans.
        for (int turn = 0; turn < kJobs; ++turn) {
          const int job = (turn + thread / 2 * 19) % kJobs;
          digests[thread][job] = shared.run(job);
        }
      });
    }
  }
  for (int job = 0; job < kJobs; ++job) {
    const uint64_t expected = serial.run(job);
    for (const auto& own : digests) EXPECT_EQ(own[job], expected) << job;
  }
}

TEST(Fork, AChildUsesWhatOtherThreadsWereUsing) {
  const Shared shared;
  const Tensor x = sample({5});
  const uint64_t expected = shared.run(0);
  const std::jthread calling([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) shared.compiled(x);
  });
  for (int repeat = 0; repeat < 100; ++repeat) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      _exit(shared.run(0) == expected ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << repeat;
  }
}

}  // namespace
}  // namespace suanzi::test
