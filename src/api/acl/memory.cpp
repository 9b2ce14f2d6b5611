// Allocation, copies and fills.

#include <map>

#include "api/acl/runtime.hpp"
#include "core/layout.hpp"

namespace suanzi::acl {
namespace {

constexpr size_t kGranule = 32;
constexpr size_t kLargestBlock = size_t{1} << 62;

enum class Side : uint8_t { device, host };

struct Block {
  Allocator& allocator() const {
    return side == Side::host ? backend_of(device).pinned_memory() : backend_of(device).memory();
  }

  Device device;
  Side side;
  size_t bytes;
};

// The blocks that clients hold, by address.
class Blocks {
 public:
  void add(void* address, const Block& block) {
    const std::lock_guard lock(mutex_);
    blocks_.emplace(static_cast<const std::byte*>(address), block);
  }

  Block remove(const char* name, void* address, Side side) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(static_cast<const std::byte*>(address));
    if (found == blocks_.end() || found->second.side != side) {
      fail(ErrorKind::invalid_argument, name, " has been freed already, or did not come from ",
           side == Side::host ? "aclrtMallocHost" : "aclrtMalloc");
    }
    return blocks_.extract(found).mapped();
  }

  // Refuses a range that starts in a block and runs past its end. Memory from elsewhere has to be taken on trust.
  void check_range(const char* name, const void* address, size_t count) {
    const auto* start = static_cast<const std::byte*>(not_null(name, address));
    const std::lock_guard lock(mutex_);
    auto holder = blocks_.upper_bound(start);
    if (holder == blocks_.begin()) return;
    --holder;
    const size_t offset = start - holder->first;
    if (offset < holder->second.bytes && count > holder->second.bytes - offset) {
      fail(ErrorKind::invalid_argument, "count is ", count, ", but ", name, " is only ", holder->second.bytes - offset,
           " bytes from the end of its block");
    }
  }

 private:
  ForkSafeMutex mutex_;
  std::map<const std::byte*, Block> blocks_;
};

// Never destroyed, as clients free memory from their own static destructors.
Blocks& blocks() {
  static Blocks* const blocks = new Blocks;
  return *blocks;
}

void require_at_most(const char* name, int value, int largest) {
  if (value < 0 || value > largest) fail(ErrorKind::invalid_argument, name, " is ", value, "; allowed: 0 to ", largest);
}

void allocate(void** address, size_t size, size_t spare, Side side) {
  if (size > kLargestBlock) fail(ErrorKind::out_of_memory, "cannot allocate ", size, " bytes");
  const Block block{present_device(), side, round_up(size, kGranule) + spare};
  void* memory = block.allocator().allocate(block.bytes);
  try {
    // A recycled block may still be in use on the default stream, and the client is free to use any other.
    backend_of(block.device).synchronize_stream(nullptr);
    blocks().add(memory, block);
  } catch (...) {
    block.allocator().release(memory, block.bytes);
    throw;
  }
  *address = memory;
}

aclError allocate_on_device(const char* function, void** address, size_t size, size_t spare, int policy) {
  return runtime_call(function, [&] {
    not_null("devPtr", address);
    require_at_most("policy", policy, ACL_MEM_MALLOC_NORMAL_ONLY_P2P);
    allocate(address, size, spare, Side::device);
  });
}

aclError release(const char* function, const char* name, void* address, Side side) {
  return runtime_call(function, [&] {
    const Block block = blocks().remove(name, not_null(name, address), side);
    backend_of(block.device).synchronize();
    block.allocator().release(address, block.bytes);
  });
}

void require_room(const char* name, size_t room, size_t count) {
  if (count > room) fail(ErrorKind::invalid_argument, "count is ", count, ", which is more than ", name, ", ", room);
}

void copy(void* to, size_t room, const void* from, size_t count, aclrtMemcpyKind kind, const Queue& queue) {
  require_at_most("kind", kind, ACL_MEMCPY_DEFAULT);
  require_room("destMax", room, count);
  if (count == 0) return;
  blocks().check_range("dst", to, count);
  blocks().check_range("src", from, count);
  queue.backend().copy_bytes(to, from, count, queue.stream);
}

void fill(void* to, size_t room, int32_t value, size_t count, const Queue& queue) {
  require_room("maxCount", room, count);
  if (count == 0) return;
  blocks().check_range("devPtr", to, count);
  queue.backend().fill_bytes(to, static_cast<uint8_t>(value), count, queue.stream);
}

template <class Work>
aclError run_and_wait(const char* function, const Work& work) {
  return runtime_call(function, [&] {
    const Queue queue = queue_of(nullptr);
    work(queue);
    queue.backend().synchronize_stream(queue.stream);
  });
}

}  // namespace
}  // namespace suanzi::acl

using namespace suanzi;
using namespace suanzi::acl;

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, kGranule, policy);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, kGranule, policy);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return allocate_on_device(__func__, devPtr, size, 0, policy);
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return runtime_call(__func__, [&] { allocate(not_null("hostPtr", hostPtr), size, 0, Side::host); });
}

aclError aclrtFree(void* devPtr) { return release(__func__, "devPtr", devPtr, Side::device); }
aclError aclrtFreeHost(void* hostPtr) { return release(__func__, "hostPtr", hostPtr, Side::host); }

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return runtime_call(__func__, [&] {
    not_null("free", free);
    not_null("total", total);
    require_at_most("attr", attr, ACL_HBM_MEM_P2P_NORMAL);
    const MemoryInfo info = backend_of(present_device()).memory_info();
    *free = info.free;
    *total = info.total;
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return run_and_wait(__func__, [&](const Queue& queue) { copy(dst, destMax, src, count, kind, queue); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return runtime_call(__func__, [&] { copy(dst, destMax, src, count, kind, queue_of(stream)); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return run_and_wait(__func__, [&](const Queue& queue) { fill(devPtr, maxCount, value, count, queue); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return runtime_call(__func__, [&] { fill(devPtr, maxCount, value, count, queue_of(stream)); });
}
