#include <cmath>
#include <thread>

#include "client.hpp"

namespace client {
namespace {

TEST(Runtime, StartsAndEndsMoreThanOnce) {
  for (int round = 0; round < 2; ++round) {
    ASSERT_OK(aclInit(nullptr));
    EXPECT_TRUE(refused(aclInit("acl.json"), 100002, "aclInit: "));
    ASSERT_OK(aclnnInit(nullptr));
    ASSERT_OK(aclnnFinalize());
    ASSERT_OK(aclFinalize());
    EXPECT_TRUE(refused(aclFinalize(), 100037, "already"));
  }
}

TEST(Runtime, DescribesItsDevices) {
  uint32_t count = 0;
  aclrtRunMode mode = ACL_DEVICE;
  size_t free = 0, total = 0;
  ASSERT_OK(aclrtGetDeviceCount(&count));
  ASSERT_OK(aclrtGetRunMode(&mode));
  ASSERT_OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  EXPECT_EQ(mode, ACL_HOST);
  EXPECT_TRUE(free > 0 && free <= total);
  EXPECT_TRUE(std::string(aclrtGetSocName()).starts_with("Suanzi "));
  ASSERT_OK(aclrtSetDevice(count - 1));
  ASSERT_OK(aclrtResetDevice(count - 1));
  EXPECT_TRUE(refused(aclrtSetDevice(count), 107001, "deviceId is"));
  EXPECT_TRUE(refused(aclrtResetDevice(-1), 107001, "deviceId is -1"));
  EXPECT_TRUE(refused(aclrtGetDeviceCount(nullptr), 100000, "count is null"));
}

TEST(Runtime, OneResetUndoesRepeatedSets) {
  int32_t device = -1;
  ASSERT_OK(aclrtSetDevice(0));
  ASSERT_OK(aclrtSetDevice(0));
  ASSERT_OK(aclrtGetDevice(&device));
  EXPECT_EQ(device, 0);
  ASSERT_OK(aclrtSynchronizeDevice());
  ASSERT_OK(aclrtResetDevice(0));
  EXPECT_TRUE(refused(aclrtGetDevice(&device), 107002, "aclrtSetDevice"));
}

TEST(Runtime, ContextsBelongToThreads) {
  aclrtContext standing = nullptr, made = nullptr, seen = nullptr;
  ASSERT_OK(aclrtSetDevice(0));
  ASSERT_OK(aclrtGetCurrentContext(&standing));
  ASSERT_OK(aclrtCreateContext(&made, 0));
  std::thread([&] {
    EXPECT_EQ(aclrtGetCurrentContext(&seen), ACL_ERROR_RT_CONTEXT_NULL);
    ASSERT_OK(aclrtSetCurrentContext(standing));
    ASSERT_OK(aclrtGetCurrentContext(&seen));
  }).join();
  EXPECT_EQ(seen, standing);
  ASSERT_OK(aclrtGetCurrentContext(&seen));
  EXPECT_EQ(seen, made);
  EXPECT_TRUE(refused(aclrtDestroyContext(standing), 100000, "aclrtResetDevice"));
  ASSERT_OK(aclrtDestroyContext(made));
  EXPECT_TRUE(refused(aclrtSetCurrentContext(made), 107017, "context has been destroyed"));
  ASSERT_OK(aclrtResetDevice(0));
}

TEST(Runtime, MessagesBelongToThreads) {
  EXPECT_EQ(aclrtFree(nullptr), ACL_ERROR_INVALID_PARAM);
  std::thread([] { EXPECT_STREQ(aclGetRecentErrMsg(), ""); }).join();
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclrtFree: devPtr is null");
}

TEST(Runtime, EventsOrderAndTimeStreams) {
  constexpr size_t kSize = 1 << 20;
  const Memory first(kSize), second(kSize);
  aclrtStream filler = nullptr, copier = nullptr;
  aclrtEvent start = nullptr, filled = nullptr;
  ASSERT_OK(aclrtCreateStream(&filler));
  ASSERT_OK(aclrtCreateStreamWithConfig(&copier, 0, ACL_STREAM_FAST_LAUNCH));
  ASSERT_OK(aclrtCreateEventWithFlag(&start, ACL_EVENT_TIME_LINE));
  ASSERT_OK(aclrtCreateEventExWithFlag(&filled, ACL_EVENT_SYNC));
  float elapsed = -1;
  EXPECT_TRUE(refused(aclrtEventElapsedTime(&elapsed, start, filled), 100000, "recorded"));

  ASSERT_OK(aclrtRecordEvent(start, filler));
  ASSERT_OK(aclrtMemsetAsync(first.data(), kSize, 7, kSize, filler));
  ASSERT_OK(aclrtRecordEvent(filled, filler));
  ASSERT_OK(aclrtStreamWaitEvent(copier, filled));
  ASSERT_OK(aclrtMemcpyAsync(second.data(), kSize, first.data(), kSize, ACL_MEMCPY_DEVICE_TO_DEVICE, copier));
  ASSERT_OK(aclrtSynchronizeStreamWithTimeout(copier, 60000));
  EXPECT_EQ(second.bytes(), Bytes(kSize, 7));

  aclrtStreamStatus stream_status = ACL_STREAM_STATUS_RESERVED;
  aclrtEventStatus status = ACL_EVENT_STATUS_RESERVED;
  aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  ASSERT_OK(aclrtSynchronizeEvent(filled));
  ASSERT_OK(aclrtStreamQuery(copier, &stream_status));
  ASSERT_OK(aclrtQueryEvent(filled, &status));
  ASSERT_OK(aclrtQueryEventStatus(filled, &recorded));
  ASSERT_OK(aclrtEventElapsedTime(&elapsed, start, filled));
  EXPECT_EQ(stream_status, ACL_STREAM_STATUS_COMPLETE);
  EXPECT_EQ(status, ACL_EVENT_STATUS_COMPLETE);
  EXPECT_EQ(recorded, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_GE(elapsed, 0);

  ASSERT_OK(aclrtResetEvent(filled, copier));
  ASSERT_OK(aclrtQueryEventStatus(filled, &recorded));
  EXPECT_EQ(recorded, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  ASSERT_OK(aclrtDestroyEvent(start));
  ASSERT_OK(aclrtDestroyEvent(filled));
  ASSERT_OK(aclrtDestroyStream(filler));
  ASSERT_OK(aclrtDestroyStreamForce(copier));
}

TEST(Runtime, StaleHandlesAreCaughtAfterTheirSlotsAreReused) {
  aclrtStream stale = nullptr, live = nullptr;
  aclrtEvent event = nullptr;
  ASSERT_OK(aclrtCreateStream(&stale));
  ASSERT_OK(aclrtDestroyStream(stale));
  ASSERT_OK(aclrtCreateStream(&live));
  ASSERT_OK(aclrtCreateEvent(&event));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(refused(aclrtDestroyStream(stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(refused(aclrtRecordEvent(event, stale), 107017, "stream has been destroyed"));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(event), 107017, "not a handle of that type"));
  EXPECT_TRUE(refused(aclrtSynchronizeStream(&event), 107017, "not a handle of that type"));
  EXPECT_TRUE(refused(aclrtSynchronizeStreamWithTimeout(live, -2), 100000, "timeout is -2"));
  ASSERT_OK(aclrtDestroyEvent(event));
  EXPECT_TRUE(refused(aclrtStreamWaitEvent(live, event), 107017, "event has been destroyed"));
  EXPECT_TRUE(refused(aclrtDestroyEvent(event), 107017, "event has been destroyed"));
  ASSERT_OK(aclrtSynchronizeStream(live));
  ASSERT_OK(aclrtDestroyStream(live));
}

TEST(Memory, BlocksAreAlignedAndRoundedUp) {
  const struct {
    decltype(&aclrtMalloc) allocate;
    size_t usable;
  } cases[] = {{aclrtMalloc, 96}, {aclrtMallocCached, 96}, {aclrtMallocAlign32, 64}};
  for (const auto& [allocate, usable] : cases) {
    void* block = nullptr;
    ASSERT_OK(allocate(&block, 33, ACL_MEM_MALLOC_NORMAL_ONLY));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0);
    ASSERT_OK(aclrtMemset(block, usable, 0, usable));
    EXPECT_TRUE(refused(aclrtMemset(block, usable + 1, 0, usable + 1), 100000, "end of its block"));
    ASSERT_OK(aclrtFree(block));
  }
}

TEST(Memory, RefusesBadAllocationsAndFrees) {
  void *device = nullptr, *host = nullptr;
  EXPECT_TRUE(refused(aclrtMalloc(&device, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "aclrtMalloc: "));
  EXPECT_TRUE(refused(aclrtMalloc(&device, size_t{1} << 60, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "aclrtMalloc: "));
  EXPECT_TRUE(refused(aclrtMalloc(&device, 8, static_cast<aclrtMemMallocPolicy>(7)), 100000, "policy is 7"));
  EXPECT_TRUE(refused(aclrtMalloc(nullptr, 8, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "devPtr is null"));
  EXPECT_EQ(device, nullptr);
  ASSERT_OK(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST));
  ASSERT_OK(aclrtMallocHost(&host, 8));
  EXPECT_TRUE(refused(aclrtFree(host), 100000, "did not come from aclrtMalloc"));
  EXPECT_TRUE(refused(aclrtFreeHost(device), 100000, "did not come from aclrtMallocHost"));
  ASSERT_OK(aclrtFree(device));
  ASSERT_OK(aclrtFreeHost(host));
  EXPECT_TRUE(refused(aclrtFree(device), 100000, "freed already"));
  EXPECT_TRUE(refused(aclrtFreeHost(host), 100000, "freed already"));
}

TEST(Memory, RefusedCopiesWriteNothing) {
  const Memory to(64), from(8);
  const Bytes host(256);
  EXPECT_TRUE(refused(aclrtMemcpy(to.data(), 64, host.data(), 65, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "destMax, 64"));
  EXPECT_TRUE(refused(aclrtMemcpy(to.data(), 256, host.data(), 256, ACL_MEMCPY_DEFAULT), 100000, "dst is only 96"));
  EXPECT_TRUE(refused(aclrtMemcpy(to.data(), 96, from.data(), 96, ACL_MEMCPY_DEFAULT), 100000, "src is only 64"));
  EXPECT_TRUE(refused(aclrtMemcpy(to.data(), 64, nullptr, 8, ACL_MEMCPY_DEFAULT), 100000, "src is null"));
  EXPECT_TRUE(refused(aclrtMemcpy(to.data(), 64, host.data(), 8, static_cast<aclrtMemcpyKind>(6)), 100000, "kind"));
  EXPECT_TRUE(refused(aclrtMemset(to.data(), 8, 0, 9), 100000, "maxCount, 8"));
  ASSERT_OK(aclrtMemcpy(nullptr, 0, nullptr, 0, ACL_MEMCPY_HOST_TO_HOST));
  EXPECT_TRUE(to.is_unwritten());
}

TEST(DataTypes, HaveTheirSizes) {
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2);
  EXPECT_EQ(aclDataTypeSize(ACL_UINT32), 4);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX32), 4);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX128), 16);
  EXPECT_EQ(aclDataTypeSize(ACL_FLOAT8_E5M2), 1);
  EXPECT_EQ(aclDataTypeSize(ACL_INT4), 0);
  EXPECT_EQ(aclDataTypeSize(ACL_DT_UNDEFINED), 0);
}

TEST(DataTypes, EveryFloat16ConvertsBothWays) {
  for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
    const float exact = __builtin_bit_cast(_Float16, static_cast<uint16_t>(bits));
    ASSERT_TRUE(near({aclFloat16ToFloat(bits)}, {exact}, 0));
    ASSERT_TRUE(std::isnan(exact) || aclFloatToFloat16(exact) == bits) << bits;
  }
  EXPECT_EQ(aclFloatToFloat16(2049), 0x6800);
  EXPECT_EQ(aclFloatToFloat16(2051), 0x6802);
  EXPECT_EQ(aclFloatToFloat16(1e6), 0x7C00);
}

}  // namespace
}  // namespace client
