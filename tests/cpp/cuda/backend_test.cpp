// Memory, streams and events on a GPU, and the errors without one.
#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#include "cases.hpp"
#include "cuda/libraries.hpp"

namespace suanzi::cuda::test {
namespace {

TEST(MissingGpu, IsAnErrorThatSaysWhatIsMissing) {
  const int count = cuda_device_count();
  try {
    cuda_backend(count);
    ADD_FAILURE();
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_EQ(error.kind(), ErrorKind::device);
    EXPECT_TRUE(message.find(count > 0 ? text_of("no device cuda:", count) : "libcuda.so.1") != std::string::npos ||
                message.find("cuInit") != std::string::npos)
        << message;
  }
}

Backend& gpu() { return cuda_backend(0); }

uint8_t last_byte(const void* block, size_t bytes, Stream stream) {
  uint8_t value = 0;
  gpu().copy_bytes(&value, static_cast<const char*>(block) + bytes - 1, 1, stream);
  gpu().synchronize_stream(stream);
  return value;
}

size_t large() { return Device::is_emulated() ? 1 << 16 : 1 << 28; }

// Queues several milliseconds of work, which leaves `value` in the block.
void fill_slowly(void* block, uint8_t value, Stream stream) {
  for (int left = 100; left >= 0; --left) gpu().fill_bytes(block, value + left, large(), stream);
}

TEST_F(Device, LeavesTheThreadsContextAsItWas) {
  std::thread([&] {
    Allocation block;
    gpu().fill_bytes(block.acquire(gpu().memory(), 100), 7, 100, nullptr);
    EXPECT_EQ(last_byte(block.get(), 100, nullptr), 7);
    Handle current = this;
    driver().current_context(&current);
    EXPECT_EQ(current, nullptr);
  }).join();
}

TEST_F(Device, CopiesThroughPinnedMemory) {
  Allocation device, pinned;
  std::memset(pinned.acquire(gpu().pinned_memory(), 5000), 9, 5000);
  gpu().copy_bytes(device.acquire(gpu().memory(), 5000), pinned.get(), 5000, nullptr);
  EXPECT_EQ(last_byte(device.get(), 5000, nullptr), 9);
}

TEST_F(Device, RefusesMoreMemoryThanItHasAndCarriesOn) {
  const MemoryInfo info = gpu().memory_info();
  EXPECT_LE(info.free, info.total);
  for (size_t bytes : {info.total, size_t{1} << 62}) {
    try {
      gpu().memory().allocate(bytes);
      ADD_FAILURE();
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::out_of_memory) << error.what();
    }
  }
  EXPECT_NO_THROW(gpu().synchronize());
}

TEST_F(Device, OrdersStreamsByEvents) {
  Stream first = gpu().create_stream(), second = gpu().create_stream();
  Event start = gpu().create_event(), end = gpu().create_event();
  Allocation block;
  block.acquire(gpu().memory(), large());
  gpu().record(start, first);
  fill_slowly(block.get(), 1, first);
  gpu().record(end, first);
  gpu().wait_for(end, second);
  EXPECT_EQ(last_byte(block.get(), large(), second), 1);
  EXPECT_TRUE(gpu().is_complete(end));
  EXPECT_TRUE(gpu().is_idle(second));
  EXPECT_GT(gpu().elapsed_milliseconds(start, end), 0);
  for (Event event : {start, end}) gpu().destroy_event(event);
  for (Stream stream : {first, second}) gpu().destroy_stream(stream);
}

TEST_F(Device, ReusesMemoryInStreamOrder) {
  Stream first = gpu().create_stream(), second = gpu().create_stream();
  for (Stream earlier : {Stream{}, first}) {
    void* released = gpu().memory().allocate(large());
    fill_slowly(released, 1, earlier);
    gpu().memory().release(released, large());
    Allocation reused;
    EXPECT_EQ(reused.acquire(gpu().memory(), large()), released);
    gpu().fill_bytes(reused.get(), 200, large(), second);
    gpu().synchronize();
    EXPECT_EQ(last_byte(reused.get(), large(), second), 200);
  }
  for (Stream stream : {first, second}) gpu().destroy_stream(stream);
}

}  // namespace
}  // namespace suanzi::cuda::test
