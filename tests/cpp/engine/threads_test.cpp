#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "cpu/thread_pool.hpp"
#include "support.hpp"

namespace suanzi::test {
namespace {

using cpu::parallel_for;
using namespace std::chrono_literals;

bool runs_each_task_once(int64_t count) {
  std::vector<std::atomic<int>> runs(count);
  parallel_for(count, [&](int64_t task) { ++runs.at(task); });
  return std::all_of(runs.begin(), runs.end(), [](const std::atomic<int>& each) { return each == 1; });
}

// Two tasks that wait for each other can only finish on two threads.
bool uses_a_worker() {
  std::atomic<int> arrived{0};
  std::atomic<bool> met{true};
  parallel_for(2, [&](int64_t) {
    ++arrived;
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    while (arrived < 2 && met) met = std::chrono::steady_clock::now() < deadline;
  });
  return met;
}

TEST(ParallelFor, RunsEachTaskOnce) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    for (const int64_t count : {0, 1, 2, 3, 7, 64, 1001}) ASSERT_TRUE(runs_each_task_once(count)) << count;
  }
}

TEST(ParallelFor, RangesCoverTheCountWhateverTheEstimate) {
  for (const double nanoseconds : {0.0, 4e3, 1e5, 1e12}) {
    for (const int64_t count : {1, 2, 5, 1000}) {
      std::vector<int> runs(count);
      cpu::parallel_ranges(count, nanoseconds, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++runs.at(i);
      });
      EXPECT_EQ(runs, std::vector<int>(count, 1)) << nanoseconds;
    }
  }
}

TEST(ParallelFor, WakesWorkersThatHaveGoneToSleep) {
  if (thread_count() == 1) GTEST_SKIP() << "there are no workers";
  for (int repeat = 0; repeat < 3; ++repeat) {
    EXPECT_TRUE(uses_a_worker());
    std::this_thread::sleep_for(10ms);
  }
}

TEST(ParallelFor, Nests) {
  std::atomic<int> complete{0};
  parallel_for(16, [&](int64_t) { complete += runs_each_task_once(50) ? 1 : 0; });
  EXPECT_EQ(complete, 16);
}

TEST(ParallelFor, ServesConcurrentCallers) {
  std::atomic<int> complete{0};
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int repeat = 0; repeat < 2000; ++repeat) complete += runs_each_task_once(9) ? 1 : 0;
      });
    }
  }
  EXPECT_EQ(complete, 8000);
}

TEST(ParallelFor, ThrowsATasksExceptionAndCarriesOn) {
  for (const int64_t failing : {0, 31, 63}) {
    const auto task = [&](int64_t index) {
      if (index == failing) throw std::domain_error("from a task");
    };
    EXPECT_THROW(parallel_for(64, task), std::domain_error);
    EXPECT_TRUE(runs_each_task_once(64));
  }
}

TEST(ParallelFor, StopsWhenInterrupted) {
  set_interrupt_check([] { throw std::domain_error("interrupted"); });
  std::atomic<int> started{0};
  const auto task = [&](int64_t) {
    ++started;
    std::this_thread::sleep_for(1ms);
  };
  EXPECT_THROW(parallel_for(1'000'000, task), std::domain_error);
  set_interrupt_check(nullptr);
  EXPECT_LT(started, 1'000'000);
}

TEST(ParallelFor, WorksInAChildForkedWhileOperatorsRun) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) sum(ones({100'000}));
  });
  for (int repeat = 0; repeat < 10; ++repeat) {
    std::this_thread::sleep_for(2ms);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      const bool works = sum(ones({300'000})).item().as<double>() == 300'000;
      _exit(works && (thread_count() == 1 || uses_a_worker()) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace suanzi::test
