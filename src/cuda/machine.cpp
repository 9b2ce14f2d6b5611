#include "cuda/machine.hpp"

#include "cuda/compiler.hpp"
#include "cuda/device/threads.cuh"

namespace suanzi::cuda {
namespace {

constexpr size_t kCachedKernels = 2048;

// The context that the CUDA runtime uses too, so that memory and streams can be shared with PyTorch and its like.
Handle primary_context(int device) {
  Handle context = nullptr;
  driver().retain_primary_context(&context, device);
  return context;
}

int attribute_of(int device, int attribute) {
  int value = 0;
  driver().device_attribute(&value, attribute, device);
  return value;
}

}  // namespace

CompiledKernel::CompiledKernel(Handle context, const std::string& cubin) : module_(nullptr, Unload{context}) {
  const ContextScope scope(context);
  Handle module = nullptr;
  driver().load_module(&module, cubin.data());
  module_.reset(module);
  driver().find_function(&function_, module, kKernelName);
}

void CompiledKernel::launch(unsigned blocks, int64_t* words, Stream stream) const {
  void* arguments[] = {words};
  driver().launch(function_, blocks, 1, 1, kThreads, 1, 1, 0, stream, arguments, nullptr);
}

void CompiledKernel::Unload::operator()(Handle module) const {
  clean_up([&] {
    const ContextScope scope(context);
    driver().synchronize_context();  // The kernel may still be queued.
    driver().unload_module(module);
  });
}

Machine::Machine(int device)
    : context_(primary_context(device)), memory_(context_), kernels_(kCachedKernels, [=, this](const auto& source) {
        const int architecture = 10 * attribute_of(device, kCapabilityMajor) + attribute_of(device, kCapabilityMinor);
        return std::make_shared<CompiledKernel>(context_, compile_to_cubin(source, architecture));
      }) {}

void Machine::forget(Stream stream) {
  blas_.forget(stream);
  solver_.forget(stream);
}

}  // namespace suanzi::cuda
