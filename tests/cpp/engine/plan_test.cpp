#include "plan/plan.hpp"

#include <array>

#include "ops/call.hpp"
#include "plan/plan_cache.hpp"
#include "support.hpp"

namespace suanzi::test {
namespace {

using Inputs = std::span<const Tensor>;

TEST(Plan, StridedEluWithACastIsOnePassWithNoWorkspace) {
  const Tensor x = matrix_transpose(index(empty({600, 500}, DType::float16), {Slice{.step = 2}}));
  const Tensor out = index(empty({500, 900}, DType::float32), {Ellipsis{}, Slice{.step = 3}});
  const auto plan = Call("test").into(out).plan([](Inputs in) { return elu(in[0], 0.5); }, {&x, 1});
  EXPECT_EQ(plan->schedule().kernels.size(), 1);
  EXPECT_EQ(plan->workspace_bytes(), 0);
}

TEST(Plan, ElementwiseWorkFusesIntoTheSumThatUsesIt) {
  const std::array inputs{empty({1000, 1000}), empty({1000})};
  const auto plan = Call("test").plan([](Inputs in) { return sum(square(tanh(in[0]) - in[1])); }, inputs);
  EXPECT_EQ(plan->schedule().kernels.size(), 1);
  EXPECT_LT(plan->workspace_bytes(), 8192);
}

TEST(Plan, PaddingNeedsNoWorkspace) {
  const Tensor x = permute_dims(empty({9, 30, 20, 10}), {3, 1, 0, 2});
  const auto plan = Call("test").plan([](Inputs in) { return reflection_pad3d(in[0], {1, 2, 3, 4, 5, 6}); }, {&x, 1});
  EXPECT_EQ(plan->workspace_bytes(), 0);
}

TEST(Plan, ASpectrumTakesTheRoomThatItsSignalLeft) {
  const Tensor x = empty({1 << 20});
  const auto body = [](Inputs in) { return fft::irfft(square(fft::rfft(exp(in[0])))); };
  EXPECT_LT(Call("test").plan(body, {&x, 1})->schedule().temporary_bytes, 2.1 * x.size() * size_of(x.dtype()));
}

// Counts how often a call has to be planned.
struct Probe {
  int plans = 0;

  Tensor operator()(const Tensor& x, const Tensor& factor = 2) {
    const auto body = [&](const Tensor& x, const Tensor& factor) {
      ++plans;
      return x * factor;
    };
    return Call("probe").run(body, x, factor);
  }
};

TEST(PlanCache, PlansAgainForANewLayoutButNotForNewValues) {
  drop_cached_plans();
  Probe probe;
  const Tensor x = ones({3, 3});
  EXPECT_EQ(sum(probe(x, 2)).item().as<double>(), 18);
  EXPECT_EQ(sum(probe(x + x, 5)).item().as<double>(), 90);
  EXPECT_EQ(probe.plans, 1);
  for (const Tensor& other : {matrix_transpose(x), reshape(x, {9}), astype(x, DType::float32)}) probe(other);
  EXPECT_EQ(probe.plans, 4);
}

TEST(PlanCache, DropsTheLeastRecentlyUsedPastItsBound) {
  drop_cached_plans();
  Probe probe;
  const Tensor kept = empty({0, 0}), dropped = empty({0});
  probe(kept);
  probe(dropped);
  for (int64_t i = 1; i < static_cast<int64_t>(kCachedPlans); ++i) {
    probe(empty({0, i}));
    probe(kept);
  }
  EXPECT_EQ(probe.plans, kCachedPlans + 1);
  probe(dropped);
  EXPECT_EQ(probe.plans, kCachedPlans + 2);
}

}  // namespace
}  // namespace suanzi::test
