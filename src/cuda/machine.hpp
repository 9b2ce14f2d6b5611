#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "cuda/kernel_cache.hpp"
#include "cuda/libraries.hpp"
#include "cuda/memory.hpp"
#include "plan/backend.hpp"

namespace suanzi::cuda {

// The one kernel that each generated source defines.
inline constexpr const char* kKernelName = "suanzi_kernel";

class CompiledKernel {
 public:
  CompiledKernel(Handle context, const std::string& cubin);

  // `words` is the kernel's argument. The context must be current.
  void launch(unsigned blocks, int64_t* words, Stream stream) const;

 private:
  struct Unload {
    void operator()(Handle module) const;
    Handle context;
  };

  std::unique_ptr<void, Unload> module_;
  Handle function_ = nullptr;
};

// A library's handles. Its results are repeatable only if each stream has its own. The context must be current.
template <auto library>
class StreamHandles {
 public:
  template <class Body>
  void use(Stream stream, const Body& body) {
    const std::lock_guard lock(mutex_);
    Handle& handle = handles_[stream];
    if (handle == nullptr) {
      library().create(&handle);
      library().set_stream(handle, stream);
    }
    body(handle);
  }

  void forget(Stream stream) {
    const std::lock_guard lock(mutex_);
    const auto entry = handles_.extract(stream);
    if (entry && entry.mapped() != nullptr) library().destroy(entry.mapped());
  }

 private:
  std::mutex mutex_;
  std::map<Stream, Handle> handles_;
};

// What kernels need of the GPU that they run on.
class Machine {
 public:
  explicit Machine(int device);

  Handle context() const { return context_; }
  DeviceMemory& memory() { return memory_; }
  StreamHandles<cublas>& blas() { return blas_; }
  StreamHandles<cusolver>& solver() { return solver_; }
  KernelCache& kernels() { return kernels_; }
  // Called before a stream is destroyed.
  void forget(Stream stream);

 private:
  Handle context_;
  DeviceMemory memory_;
  KernelCache kernels_;
  StreamHandles<cublas> blas_;
  StreamHandles<cusolver> solver_;
};

// The machine of cuda_backend(index).
Machine& machine_of(int index);

}  // namespace suanzi::cuda
