#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <map>
#include <optional>

#include "aclnnop/aclnn_ops.h"
#include "all_ops.h"
#include "allocations.hpp"
#include "ge/ge_api.h"
#include "plan/plan_cache.hpp"
#include "scenarios.hpp"
#include "suanzi/suanzi.hpp"

namespace suanzi::test {
namespace {

using EachScenario = testing::TestWithParam<Scenario>;
INSTANTIATE_TEST_SUITE_P(, EachScenario, testing::ValuesIn(scenarios()),
                         [](const auto& each) { return std::string(each.param.name); });

// Nothing if memory ran out.
template <class Body>
std::optional<uint64_t> attempt(const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return {};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory) return {};
    throw;
  }
}

// The time is quadratic in the allocations, so the slow build takes a sample of them.
#ifdef __SANITIZE_ADDRESS__
constexpr int kTurnStep = 11;
#else
constexpr int kTurnStep = 1;
#endif

// In odd turns the failure lasts, which catches an allocation on the way out.
template <class Body>
void fail_each_allocation(const Body& body) {
  const WatchedTensors watched(WatchedTensors::none);
  const uint64_t expected = body();
  // Reused handles and the cache's buckets keep their room, so they grow here first.
  for (int turn = 0; turn < 2; ++turn) {
    drop_cached_plans();
    body();
  }
  drop_cached_plans();
  const int64_t blocks = live_blocks();
  int64_t turn = 0;
  for (bool has_failed = true; has_failed; turn += kTurnStep) {
    std::optional<uint64_t> result;
    {
      const FailingAllocation failing(turn / 2, turn % 2 == 1);
      result = attempt(body);
      has_failed = failing.has_happened();
    }
    // Whatever the failed run left behind gives the right result.
    const uint64_t next = body();
    drop_cached_plans();
    ASSERT_TRUE(result ? *result == expected : has_failed) << "allocation " << turn / 2;
    ASSERT_EQ(next, expected) << "after allocation " << turn / 2;
    ASSERT_EQ(live_blocks(), blocks) << "after allocation " << turn / 2;
  }
  EXPECT_GT(turn, 100);
}

TEST_P(EachScenario, SurvivesEachAllocationFailing) {
  fail_each_allocation([] { return GetParam().run(300); });
}

TEST_P(EachScenario, StaysInsideItsBuffers) {
  for (const int64_t size : {3, 16, 17, 64, 255, 1024, 4099, 20'000}) {
    const uint64_t expected = GetParam().run(size);
    for (const auto fence : {WatchedTensors::before, WatchedTensors::after}) {
      const WatchedTensors watched(fence);
      EXPECT_EQ(GetParam().run(size), expected) << size;
    }
  }
}

TEST(Hessian, IsWholeAfterAFailedIndex) {
  fail_each_allocation([] {
    const Hessian hessian([](const Tensors& x) { return sum(sin(x[0])); }, sample({3}));
    attempt([&] { return digest_of(hessian[{1}]); });
    return digest_of(hessian[{1}]);
  });
}

TEST(Descriptor, IsWholeAfterAFailedInit) {
  const Tensor x = sample({4});
  const auto [four, two] = std::pair<int64_t, int64_t>(4, 2);
  aclTensor* tensor = aclCreateTensor(&four, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &four, 1, x.data());
  {
    const FailingAllocation failing(0, true);
    EXPECT_NE(aclInitTensor(tensor, &two, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &four, 1, x.data()), OK);
  }
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_EQ(aclnnInplaceZeroGetWorkspaceSize(tensor, &bytes, &executor), OK);
  ASSERT_EQ(aclnnInplaceZero(nullptr, bytes, executor, nullptr) | aclDestroyTensor(tensor), OK);
  EXPECT_FALSE(any(x).item().as<bool>());
}

TEST(Session, PlansOnceForEachShape) {
  const ge::op::Data x;
  ge::Session session({});
  ASSERT_EQ(session.AddGraph(0, ge::Graph().SetInputs({x}).SetOutputs({ge::op::Elu().set_input_x(x)})), ge::SUCCESS);
  const auto allocations_for = [&](int64_t length) {
    std::vector tensors{ge::Tensor(ge::TensorDesc({length}), std::vector<uint8_t>(4 * length))};
    const int64_t before = allocations_made();
    EXPECT_EQ(session.RunGraph(0, tensors, tensors), ge::SUCCESS);
    return allocations_made() - before;
  };
  for (int64_t length = 1; length <= 64; ++length) EXPECT_GT(allocations_for(length), 50);
  for (int64_t length = 1; length <= 64; ++length) EXPECT_LT(allocations_for(length), 15);
}

// No shape comes twice. The first tenth of the calls fills the caches.
void expect_bounded_memory(int64_t calls) {
  const Tensor source = sample({1 << 10, 1 << 10});
  const UnaryFunction compiled = jit(UnaryFunction([](const Tensor& x) { return sin(x) + x; }));
  const auto peak_kibibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  int64_t bytes = 0, peak = 0;
  for (int64_t call = 0; call < calls; ++call) {
    if (call == calls / 10) bytes = live_bytes(), peak = peak_kibibytes();
    const Tensor x = Tensor::over(source.data(), DType::float32, {1 + call % 97, 2}, {2 + call / 97, 1});
    call % 16 == 0 ? compiled(x) : call % 2 == 0 ? sum(x, 0) : elu(x);
  }
  EXPECT_LT(live_bytes() - bytes, 1 << 20);
  EXPECT_LT(peak_kibibytes() - peak, 16 << 10);
}

TEST(Memory, StaysBoundedAsShapesChange) { expect_bounded_memory(50'000); }
TEST(DISABLED_Large, MemoryStaysBoundedOverAMillionCalls) { expect_bounded_memory(1'000'000); }

// Needs 13 GB.
TEST(DISABLED_Large, MoreThanFourBillionElements) {
  constexpr int64_t kRows = 65'537, kColumns = 65'538;
  const auto value_at = [](int64_t row, int64_t column) { return row % 7 - column % 5; };
  const auto cycle = [](const Dims& shape, int64_t count, int period) {
    return reshape(astype(remainder(arange(0, count), period), DType::int8), shape);
  };
  Tensor x = cycle({1, kRows, 1}, kRows, 7) - cycle({kColumns}, kColumns, 5);
  ASSERT_GT(x.size(), int64_t{1} << 32);
  x = reflection_pad2d(x, {2, 1, 1, 3});
  x = astype(x, DType::float16);
  elu(x, 1, 1, 1, x);

  const auto mirrored = [](int64_t i, int64_t length) { return length - 1 - std::abs(length - 1 - std::abs(i)); };
  const auto expected_at = [&](int64_t row, int64_t column) {
    const auto value = static_cast<double>(value_at(mirrored(row - 1, kRows), mirrored(column - 2, kColumns)));
    return value > 0 ? value : std::expm1(value);
  };
  // Rows with one value in their first column are equal.
  std::map<double, double> row_sums;
  const Tensor sums = sum(x, 2, false, DType::float64);
  double total = 0;
  for (int64_t row = 0; row < kRows + 4; ++row) {
    const auto [known, is_new] = row_sums.try_emplace(expected_at(row, 2));
    for (int64_t column = 0; is_new && column < kColumns + 3; ++column) {
      const auto found = index(x, {0, row, column}).item().as<double>();
      ASSERT_NEAR(found, expected_at(row, column), 5e-4);
      known->second += found;
    }
    ASSERT_EQ(static_cast<const double*>(sums.data())[row], known->second) << row;
    ASSERT_NEAR(index(x, {0, row, -1}).item().as<double>(), expected_at(row, kColumns + 2), 5e-4) << row;
    total += known->second;
  }
  EXPECT_EQ(sum(x, {}, false, DType::float64).item().as<double>(), total);
}

}  // namespace
}  // namespace suanzi::test
