#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <utility>

#include "core/fail.hpp"
#include "core/fork_safe_mutex.hpp"

namespace suanzi::api {

// Part of each handle, so that one type's handle is never taken for another's.
enum class HandleType : uint8_t {
  context = 1,
  stream,
  event,
  tensor,
  scalar,
  int_array,
  float_array,
  bool_array,
  tensor_list,
  scalar_list,
  executor,
  standard_tensor,
  standard_derivative,
};

// The objects behind one type of opaque handle. A handle is a slot's number and generation, and slots are never freed,
// so a stale or made-up handle is always caught. Each thread keeps a few spare slots, which makes the usual life of a
// handle free of locks and allocations.
//
// T has a constant kHandleType, and a clear() that drops what it owns. It is reused, never rebuilt.
template <class T>
class HandleTable {
 public:
  struct alignas(64) Slot {
    T value;
    std::atomic<uint64_t> stamp = 0;  // the live handle, with kClaimed while a thread has it to itself; or 0
    uint64_t handle = 0;              // the latest one issued
    Slot* next_free = nullptr;
  };

  // Sole use of a slot. At the end of its scope it retires the slot, unless keep() was called.
  class Claim {
   public:
    explicit Claim(Slot* slot) : slot_(slot) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() {
      if (slot_ == nullptr) return;
      if (kept_) {
        slot_->stamp.store(slot_->handle, std::memory_order_release);
      } else {
        retire(*slot_);
      }
    }

    explicit operator bool() const { return slot_ != nullptr; }
    T& operator*() const { return slot_->value; }
    T* operator->() const { return &slot_->value; }
    // Returns the handle, which is live once the claim has ended.
    void* keep(bool kept = true) {
      kept_ = kept;
      return as_handle(slot_->handle);
    }

   private:
    Slot* slot_;
    bool kept_ = false;
  };

  static Claim create() {
    Spares& spares = spares_;
    Slot* slot = spares.count > 0 ? spares.slots[--spares.count] : take_shared();
    slot->handle += uint64_t{1} << kGenerationShift;
    return Claim(slot);
  }

  // Null unless the handle is live.
  static T* find(const void* handle) {
    Slot* slot = slot_of(handle);
    return slot != nullptr && (slot->stamp.load(std::memory_order_acquire) & ~kClaimed) == bits_of(handle)
               ? &slot->value
               : nullptr;
  }

  // Waits while another thread has claimed the handle. The claim is empty unless the handle is live.
  static Claim claim(const void* handle) {
    Slot* slot = slot_of(handle);
    while (slot != nullptr) {
      uint64_t seen = bits_of(handle);
      if (slot->stamp.compare_exchange_strong(seen, seen | kClaimed, std::memory_order_acquire)) break;
      if (seen != (bits_of(handle) | kClaimed)) return Claim(nullptr);
      std::this_thread::yield();
    }
    return Claim(slot);
  }

  // Whether the handle was live.
  static bool destroy(const void* handle) { return static_cast<bool>(claim(handle)); }

  static size_t capacity() { return capacity_.load(std::memory_order_acquire); }

  // Calls visit(handle, value) for those that are live and unclaimed. Other threads may be changing the values.
  template <class Visit>
  static void for_each(const Visit& visit) {
    for (size_t index = 0, end = capacity(); index < end; ++index) {
      const Slot& slot = slot_at(index);
      const uint64_t stamp = slot.stamp.load(std::memory_order_acquire);
      if (stamp != 0 && (stamp & kClaimed) == 0) visit(as_handle(stamp), slot.value);
    }
  }

 private:
  // From the lowest bit up: claimed, type, slot, generation.
  static constexpr uint64_t kClaimed = 1;
  static constexpr int kSlotShift = 6;
  static constexpr int kGenerationShift = 30;
  static constexpr size_t kMaxSlots = size_t{1} << (kGenerationShift - kSlotShift);
  static constexpr size_t kChunkSlots = 256;
  static constexpr int kMaxSpares = 16;

  // Has no destructor, as handles are also destroyed by other objects' destructors while a thread ends.
  struct Spares {
    Slot* slots[kMaxSpares];
    int count;
    int limit;
  };
  struct SparesOwner {
    SparesOwner() { spares_.limit = kMaxSpares; }
    ~SparesOwner() {
      spares_.limit = 0;
      while (spares_.count > 0) put_shared(*spares_.slots[--spares_.count]);
    }
  };

  static uint64_t bits_of(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }
  static void* as_handle(uint64_t bits) {
    return reinterpret_cast<void*>(bits);  // NOLINT(performance-no-int-to-ptr): it is never dereferenced
  }
  static Slot& slot_at(size_t index) { return chunks_[index / kChunkSlots][index % kChunkSlots]; }
  static Slot* slot_of(const void* handle) {
    const size_t index = (bits_of(handle) >> kSlotShift) % kMaxSlots;
    const bool of_this_type = bits_of(handle) % (1 << kSlotShift) == kTypeBits;
    return of_this_type && index < capacity() ? &slot_at(index) : nullptr;
  }

  static void retire(Slot& slot) {
    slot.stamp.store(0, std::memory_order_release);
    slot.value.clear();
    Spares& spares = spares_;
    if (spares.count < spares.limit) {
      spares.slots[spares.count++] = &slot;
    } else {
      put_shared(slot);
    }
  }

  static ForkSafeMutex& mutex() {
    static ForkSafeMutex mutex;
    return mutex;
  }

  [[gnu::noinline]] static Slot* take_shared() {
    static thread_local const SparesOwner owner;
    const std::lock_guard lock(mutex());
    if (free_ == nullptr) grow();
    return std::exchange(free_, free_->next_free);
  }

  [[gnu::noinline]] static void put_shared(Slot& slot) {
    const std::lock_guard lock(mutex());
    slot.next_free = std::exchange(free_, &slot);
  }

  static void grow() {
    const size_t first = capacity();
    if (first == kMaxSlots) fail(ErrorKind::out_of_memory, "the limit of ", kMaxSlots, " live handles is reached");
    Slot* chunk = chunks_[first / kChunkSlots] = new Slot[kChunkSlots];
    for (size_t i = kChunkSlots; i-- > 0;) {
      chunk[i].handle = (first + i) << kSlotShift | kTypeBits;
      chunk[i].next_free = std::exchange(free_, &chunk[i]);
    }
    capacity_.store(first + kChunkSlots, std::memory_order_release);
  }

  static constexpr uint64_t kTypeBits = static_cast<uint64_t>(T::kHandleType) << 1;
  static inline Slot* chunks_[kMaxSlots / kChunkSlots];
  static inline std::atomic<size_t> capacity_;
  static inline Slot* free_;
  static inline thread_local Spares spares_;
};

}  // namespace suanzi::api
