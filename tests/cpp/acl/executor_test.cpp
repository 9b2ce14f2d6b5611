#include <thread>

#include "client.hpp"

namespace client {
namespace {

TEST(Executor, RunsOnce) {
  const Dense x(ACL_FLOAT, {2}, {1, 2});
  const Planned first = PLAN(aclnnInplaceMuls, x, number(2));
  ASSERT_OK(run(first, aclnnInplaceMuls));
  // This one takes over the first one's slot.
  const Planned second = PLAN(aclnnInplaceMuls, x, number(10));
  EXPECT_TRUE(invalid(run(first, aclnnInplaceMuls), "executor has already run"));
  EXPECT_TRUE(invalid(aclSetAclOpExecutorRepeatable(first.executor), "executor has already run"));
  EXPECT_TRUE(invalid(aclDestroyAclOpExecutor(first.executor), "executor has already run"));
  EXPECT_TRUE(refused(aclnnInplaceMuls(nullptr, 0, nullptr, nullptr), 161001, "executor is null"));
  ASSERT_OK(aclDestroyAclOpExecutor(second.executor));
  EXPECT_TRUE(invalid(run(second, aclnnInplaceMuls), "destroyed"));
  EXPECT_EQ(x.values(), (Values{2, 4}));
}

TEST(Executor, OutlivesItsDescriptorsAndRunsOnTheNullStream) {
  const Memory memory(ACL_FLOAT, {1, 2});
  aclScalar* factor = number(3);
  const Planned planned = PLAN(aclnnInplaceMuls, View(memory.data(), ACL_FLOAT, {2}, {1}, 0, {2}), factor);
  ASSERT_OK(aclDestroyScalar(factor));
  number(-1);
  ASSERT_OK(aclnnInplaceMuls(nullptr, 0, planned.executor, nullptr));
  ASSERT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(memory.values(ACL_FLOAT), (Values{3, 6}));
}

TEST(Executor, SurvivesARefusedRun) {
  const Dense a(ACL_FLOAT, {8, 8}, Values(64, 1)), out(ACL_FLOAT, {8, 8});
  const Planned planned = PLAN(aclnnEinsum, list({a, a, a}), "ij,jk,kl->il", out);
  ASSERT_GT(planned.workspace_size, 0);
  const Memory workspace(planned.workspace_size + 1);
  aclrtStream stale = nullptr;
  ASSERT_OK(aclrtCreateStream(&stale));
  ASSERT_OK(aclrtDestroyStream(stale));
  const auto [status, size, executor] = planned;
  EXPECT_TRUE(invalid(aclnnEinsum(workspace.data(), size - 1, executor, nullptr), "workspaceSize is"));
  EXPECT_TRUE(refused(aclnnEinsum(nullptr, size, executor, nullptr), 161001, "workspace is null"));
  EXPECT_TRUE(invalid(aclnnEinsum(workspace.data(), size, executor, stale), "stream has been destroyed"));
  EXPECT_TRUE(out.is_unwritten() && workspace.is_unwritten());
  ASSERT_OK(aclnnEinsum(static_cast<char*>(workspace.data()) + 1, size, executor, nullptr));
  EXPECT_EQ(out.values(), Values(64, 64));
}

TEST(Executor, PlansWithoutAddressesAndRepeatsWithNewOnes) {
  const View a(nullptr, ACL_FLOAT, {2}, {1}, 1, {3}), b(nullptr, ACL_FLOAT, {}, {}, 0, {});
  const View c(nullptr, ACL_FLOAT, {2}, {1}, 0, {2});
  const Memory first(ACL_FLOAT, {0, 1, 2}), second(ACL_FLOAT, {0, 10, 20}), term(ACL_FLOAT, {5}), out(8), other(8);
  const Planned planned = PLAN(aclnnAdd, a, b, number(2), c);
  aclOpExecutor* executor = planned.executor;
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  EXPECT_TRUE(refused(run(planned, aclnnAdd), 161001, "the data of self is null"));
  ASSERT_OK(aclSetTensorAddr(executor, 0, a, first.data()));
  ASSERT_OK(AclSetTensorAddr(executor, 1, b, term.data()));
  ASSERT_OK(aclSetTensorAddr(executor, 2, c, static_cast<char*>(out.data()) + 1));
  EXPECT_TRUE(invalid(run(planned, aclnnAdd), "the data of out is not aligned"));
  ASSERT_OK(aclSetTensorAddr(executor, 2, c, out.data()));
  ASSERT_OK(run(planned, aclnnAdd));

  ASSERT_OK(aclSetInputTensorAddr(executor, 0, a, second.data()));
  ASSERT_OK(AclSetOutputTensorAddr(executor, 0, c, other.data()));
  EXPECT_TRUE(invalid(aclSetTensorAddr(executor, 3, c, out.data()), "index is 3"));
  EXPECT_TRUE(invalid(AclSetInputTensorAddr(executor, 2, c, out.data()), "index is 2"));
  EXPECT_TRUE(invalid(aclSetOutputTensorAddr(executor, 1, c, out.data()), "index is 1"));
  EXPECT_TRUE(invalid(aclSetTensorAddr(executor, 0, b, term.data()), "differs in dtype, shape or strides from self"));
  EXPECT_TRUE(refused(aclSetTensorAddr(executor, 0, nullptr, term.data()), 161001, "tensor is null"));
  ASSERT_OK(run(planned, aclnnAdd));
  EXPECT_EQ(out.values(ACL_FLOAT), (Values{11, 12}));
  EXPECT_EQ(other.values(ACL_FLOAT), (Values{20, 30}));
  ASSERT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_TRUE(invalid(run(planned, aclnnAdd), "destroyed"));
}

TEST(Executor, ADescriptorTakesAnAddressWithoutOne) {
  const View x(nullptr, ACL_FLOAT, {1}, {1}, 0, {1});
  const Memory memory(ACL_FLOAT, {4});
  ASSERT_OK(AclSetTensorAddr(nullptr, 0, x, memory.data()));
  ASSERT_OK(RUN(aclnnSqrt, x, x));
  EXPECT_EQ(memory.values(ACL_FLOAT), Values{2});
}

TEST(Executor, RebindsBothSidesOfAnInPlaceTensor) {
  const Dense x(ACL_FLOAT, {1}, {1});
  const Memory second(ACL_FLOAT, {10}), third(ACL_FLOAT, {100});
  const Planned planned = PLAN(aclnnInplaceMuls, x, number(2));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(planned.executor));
  ASSERT_OK(aclSetInputTensorAddr(planned.executor, 0, x, second.data()));
  ASSERT_OK(run(planned, aclnnInplaceMuls));
  ASSERT_OK(aclSetOutputTensorAddr(planned.executor, 0, x, third.data()));
  ASSERT_OK(run(planned, aclnnInplaceMuls));
  EXPECT_EQ(x.values(), Values{1});
  EXPECT_EQ(second.values(ACL_FLOAT), Values{20});
  EXPECT_EQ(third.values(ACL_FLOAT), Values{200});
  ASSERT_OK(aclDestroyAclOpExecutor(planned.executor));
}

TEST(Executor, RebindsTheMembersOfAList) {
  const Dense a(ACL_INT32, {1}, {1}), b(ACL_INT32, {2}, {2, 3}), out(ACL_INT32, {3});
  const Memory new_a(ACL_INT32, {7}), new_b(ACL_INT32, {8, 9}), new_out(12);
  aclTensorList *parts = list({a, b}), *outputs = list({out});
  const Planned planned = PLAN(aclnnCat, parts, 0, out);
  aclOpExecutor* executor = planned.executor;
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  ASSERT_OK(aclSetDynamicInputTensorAddr(executor, 0, 1, parts, new_b.data()));
  ASSERT_OK(run(planned, aclnnCat));
  EXPECT_EQ(out.values(), (Values{1, 8, 9}));

  ASSERT_OK(AclSetDynamicTensorAddr(executor, 0, 0, parts, new_a.data()));
  ASSERT_OK(aclSetTensorAddr(executor, 1, b, b.data()));
  ASSERT_OK(aclSetDynamicOutputTensorAddr(executor, 0, 0, outputs, new_out.data()));
  EXPECT_TRUE(invalid(aclSetDynamicTensorAddr(executor, 0, 2, parts, a.data()), "relativeIndex is 2"));
  EXPECT_TRUE(invalid(AclSetDynamicInputTensorAddr(executor, 1, 0, parts, a.data()), "irIndex is 1"));
  EXPECT_TRUE(invalid(AclSetDynamicOutputTensorAddr(executor, 0, 1, parts, a.data()), "relativeIndex is 1"));
  ASSERT_OK(run(planned, aclnnCat));
  EXPECT_EQ(new_out.values(ACL_INT32), (Values{7, 2, 3}));
  ASSERT_OK(aclDestroyAclOpExecutor(executor));
}

TEST(Executor, ReadsAnOverlappingInputFirst) {
  const Memory memory(ACL_FLOAT, ramp(5001));
  const View early(memory.data(), ACL_FLOAT, {5000}, {1}, 0, {5001});
  ASSERT_OK(RUN(aclnnNeg, early, View(memory.data(), ACL_FLOAT, {5000}, {1}, 1, {5001})));
  Values expected = ramp(5001, 1, -1);
  expected[0] = 0;
  EXPECT_EQ(memory.values(ACL_FLOAT), expected);
}

TEST(Executor, OnlyTheOldestOfTooManyThatNeverRanAreDropped) {
  constexpr int kKept = 32768;
  const Dense x(ACL_FLOAT, {1}, {1});
  aclScalar* two = number(2);
  const Planned repeatable = PLAN(aclnnInplaceMuls, x, two);
  ASSERT_OK(aclSetAclOpExecutorRepeatable(repeatable.executor));
  std::vector<Planned> waiting(3 * kKept);
  for (Planned& planned : waiting) planned = PLAN(aclnnInplaceMuls, x, two);
  EXPECT_TRUE(invalid(run(waiting.front(), aclnnInplaceMuls), "destroyed"));
  ASSERT_OK(run(waiting[2 * kKept], aclnnInplaceMuls));

  ASSERT_OK(aclnnFinalize());
  EXPECT_TRUE(invalid(run(waiting.back(), aclnnInplaceMuls), "destroyed"));
  ASSERT_OK(run(repeatable, aclnnInplaceMuls));
  ASSERT_OK(aclDestroyAclOpExecutor(repeatable.executor));
  EXPECT_EQ(x.values(), Values{4});
}

TEST(Executor, OfThreadsThatShareOneExactlyOneRunsIt) {
  constexpr int kRounds = 500;
  const Dense x(ACL_INT32, {kRounds}, Values(kRounds, 0));
  aclScalar* one = number(1, ACL_INT64);
  std::vector<Planned> shared(kRounds);
  for (int i = 0; i < kRounds; ++i) {
    shared[i] = PLAN(aclnnInplaceAdds, View(x.data(), ACL_INT32, {}, {}, i, {kRounds}), one, one);
  }
  const auto work = [&] {
    const Dense own(ACL_INT32, {1}, {0});
    for (const Planned& planned : shared) {
      aclnnInplaceAdds(nullptr, 0, planned.executor, nullptr);
      ASSERT_OK(aclnnInplaceAdds(nullptr, 0, PLAN(aclnnInplaceAdds, own, one, one).executor, nullptr));
    }
    EXPECT_EQ(own.values(), Values{kRounds});
  };
  std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(x.values(), Values(kRounds, 1));
}

}  // namespace
}  // namespace client
