// The driver's devices, contexts, memory, streams and events.
#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "queue.hpp"

namespace suanzi::cuda::emulator {
namespace {

constexpr size_t kMemoryBytes = size_t{4} << 30;

struct State {
  std::recursive_mutex mutex;
  std::vector<std::function<void()>> queue;
  std::map<CUdeviceptr, size_t> blocks;
};
State& state = *new State;
thread_local std::vector<CUcontext> contexts;

void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)
size_t whole_pages(size_t bytes) { return (bytes + getpagesize() - 1) / getpagesize() * getpagesize(); }

bool is_on_device(CUdeviceptr address) {
  const std::lock_guard lock(state.mutex);
  const auto after = state.blocks.upper_bound(address);
  return after != state.blocks.begin() && address < std::prev(after)->first + std::prev(after)->second;
}

template <class T, class Value>
CUresult answer(T* where, Value value) {
  *where = value;
  return CUDA_SUCCESS;
}

CUresult drained() {
  require_context();
  drain();
  return CUDA_SUCCESS;
}

}  // namespace

void enqueue(std::function<void()> work) {
  require_context();
  const std::lock_guard lock(state.mutex);
  state.queue.push_back(std::move(work));
}

void drain() {
  const std::lock_guard lock(state.mutex);
  for (const auto& work : std::exchange(state.queue, {})) work();
}

void require(bool condition, const std::string& complaint) {
  if (condition) return;
  std::fprintf(stderr, "GPU emulator: %s\n", complaint.c_str());
  std::abort();
}

void require_context() { require(!contexts.empty(), "no context is current"); }

}  // namespace suanzi::cuda::emulator

using namespace suanzi::cuda::emulator;

struct CUctx_st {};
struct CUstream_st {};
struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
// NVRTC asks for the cache of a driver that it finds.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "an emulated failure"); }
CUresult cuDeviceGetCount(int* count) { return answer(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int index) { return answer(device, index); }

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "emulated GPU");
  return CUDA_SUCCESS;
}

// An H100 with few multiprocessors.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  static const std::map<CUdevice_attribute, int> kValues = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10}};
  return answer(value, kValues.at(attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  static CUctx_st primary;
  return answer(context, &primary);
}

CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, contexts.empty() ? nullptr : contexts.back()); }
CUresult cuCtxPushCurrent(CUcontext context) { return answer(&contexts.emplace_back(), context); }
CUresult cuCtxSynchronize() { return drained(); }

CUresult cuCtxPopCurrent(CUcontext* context) {
  require_context();
  *context = contexts.back();
  contexts.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  require_context();
  *total = kMemoryBytes;
  *free = kMemoryBytes;
  const std::lock_guard lock(state.mutex);
  for (const auto& block : state.blocks) *free -= block.second;
  return CUDA_SUCCESS;
}

// A block starts on a page, and the pages on either side of it fault.
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  require_context();
  if (bytes == 0 || bytes >= kMemoryBytes) return bytes == 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_OUT_OF_MEMORY;
  const size_t page = getpagesize();
  void* pages = mmap(nullptr, whole_pages(bytes) + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *address = reinterpret_cast<CUdeviceptr>(pages) + page;
  require(mprotect(pointer_to(*address), bytes, PROT_READ | PROT_WRITE) == 0, "the host is out of memory");
  std::memset(pointer_to(*address), 0xff, bytes);
  const std::lock_guard lock(state.mutex);
  return answer(&state.blocks[*address], bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  drained();
  const std::lock_guard lock(state.mutex);
  const auto block = state.blocks.extract(address);
  require(!block.empty(), "a block was freed twice");
  munmap(pointer_to(address - getpagesize()), whole_pages(block.mapped()) + 2 * whole_pages(1));
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** block, size_t bytes, unsigned) {
  return cuMemAlloc(reinterpret_cast<CUdeviceptr*>(block), bytes);
}
CUresult cuMemFreeHost(void* block) { return cuMemFree(reinterpret_cast<CUdeviceptr>(block)); }

// A copy that involves pageable memory is done before it returns.
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  enqueue([=] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
  return is_on_device(to) && is_on_device(from) ? CUDA_SUCCESS : drained();
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream) {
  if (!is_on_device(to)) return CUDA_ERROR_INVALID_VALUE;
  enqueue([=] { std::memset(pointer_to(to), value, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) { return answer(stream, new CUstream_st); }
CUresult cuStreamQuery(CUstream) { return drained(); }
CUresult cuStreamSynchronize(CUstream) { return drained(); }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }

CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) { return answer(event, new CUevent_st); }
CUresult cuEventQuery(CUevent) { return drained(); }
CUresult cuEventSynchronize(CUevent) { return drained(); }

CUresult cuEventRecord(CUevent event, CUstream) {
  enqueue([=] { event->time = std::chrono::steady_clock::now(); });
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  enqueue([=] { delete event; });
  return CUDA_SUCCESS;
}

// The header gives the name to a later version of the function.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return answer(milliseconds, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}
