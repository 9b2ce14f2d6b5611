// NVRTC and the driver's modules. The real NVRTC compiles each source, and the "machine code" that the product gets is
// the source again, which the host's compiler then builds against stand_in/.
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "fibers.hpp"
#include "queue.hpp"

using namespace suanzi::cuda::emulator;

struct CUfunc_st {
  std::string source;
  ThreadBody body = nullptr;
  size_t shared_limit = 48 << 10;
};

namespace suanzi::cuda::emulator {
namespace {

std::mutex mutex;
auto& sources = *new std::map<nvrtcProgram, std::string>;
auto& pending = *new std::vector<CUfunction>;

void* real_symbol(const char* name) {
  static void* const library = dlopen(SUANZI_REAL_NVRTC, RTLD_NOW);
  require(library != nullptr, "cannot load " SUANZI_REAL_NVRTC);
  return dlsym(library, name);
}
#define REAL(name) reinterpret_cast<decltype(&name)>(real_symbol(#name))  // NOLINT(bugprone-macro-parentheses)

const std::string& source_of(nvrtcProgram program) {
  const std::lock_guard lock(mutex);
  return sources.at(program);
}

// Optimising would take longer than the tests run. A misaligned access traps, as it does on a GPU.
void* compile_for_host(const std::string& text) {
  const char* temporary = std::getenv("TMPDIR");
  std::string folder = std::string(temporary != nullptr ? temporary : "/tmp") + "/suanzi-XXXXXX";
  require(mkdtemp(folder.data()) != nullptr, "cannot make " + folder);
  const std::string source = folder + "/kernels.cpp", library = folder + "/kernels.so";
  std::FILE* file = std::fopen(source.c_str(), "w");
  std::fputs(text.c_str(), file);
  std::fclose(file);
  const std::string stand_in = SUANZI_ROOT "/tests/cpp/cuda/emulator/stand_in", product = SUANZI_ROOT "/src";
  // clang-format off
  const char* const command[] = {
      SUANZI_CXX, "-std=c++20", "-w", "-pipe", "-shared", "-fPIC", "-fvisibility=hidden", "-ffp-contract=off",
      "-fno-exceptions", "-fno-asynchronous-unwind-tables", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error",
      "-I", stand_in.c_str(), "-I", product.c_str(), source.c_str(), "-o", library.c_str(), nullptr};
  // clang-format on
  pid_t child = 0;
  int status = posix_spawn(&child, command[0], nullptr, nullptr, const_cast<char* const*>(command), environ);
  if (status == 0) waitpid(child, &status, 0);
  require(status == 0, "cannot compile " + source);
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  require(handle != nullptr, "cannot load " + library);
  for (const std::string& path : {source, library, folder}) std::remove(path.c_str());
  return handle;
}

void compile_pending() {
  const std::lock_guard lock(mutex);
  const auto name_of = [](size_t i) { return "kernel" + std::to_string(i); };
  std::string text;
  for (size_t i = 0; i < pending.size(); ++i) {
    text += "#define suanzi_kernel " + name_of(i) + "\n" + pending[i]->source + "#undef suanzi_kernel\n";
    text += "EXPORT_KERNEL(" + name_of(i) + ")\n";
  }
  void* library = compile_for_host(text);
  for (size_t i = 0; i < pending.size(); ++i) {
    pending[i]->body = reinterpret_cast<ThreadBody>(dlsym(library, ("run_" + name_of(i)).c_str()));
  }
  pending.clear();
}

}  // namespace
}  // namespace suanzi::cuda::emulator

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int count,
                               const char* const* headers, const char* const* names) {
  const nvrtcResult result = REAL(nvrtcCreateProgram)(program, source, name, count, headers, names);
  const std::lock_guard lock(mutex);
  sources[*program] = source;
  return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return REAL(nvrtcCompileProgram)(program, count, options);
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { return REAL(nvrtcDestroyProgram)(program); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return REAL(nvrtcGetProgramLog)(program, log); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetProgramLogSize)(program, size);
}
const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  require(REAL(nvrtcGetCUBINSize)(program, size) == NVRTC_SUCCESS && *size > 0, "NVRTC made no machine code");
  *size = source_of(program).size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) {
  std::memcpy(code, source_of(program).c_str(), source_of(program).size() + 1);
  return NVRTC_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* code) {
  require_context();
  const std::lock_guard lock(mutex);
  *module = reinterpret_cast<CUmodule>(pending.emplace_back(new CUfunc_st{static_cast<const char*>(code)}));
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char*) {
  *function = reinterpret_cast<CUfunction>(module);
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > 227 << 10)
    return CUDA_ERROR_INVALID_VALUE;
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned shared_bytes, CUstream, void** arguments, void**) {
  if (blocks == 0 || shared_bytes > function->shared_limit) return CUDA_ERROR_INVALID_VALUE;
  const auto* first = static_cast<const int64_t*>(arguments[0]);
  const size_t count = std::stoi(function->source.substr(function->source.find("Words<") + std::strlen("Words<")));
  enqueue([=, words = std::vector(first, first + count)] {
    if (function->body == nullptr) compile_pending();
    run_grid(function->body, blocks, shared_bytes, words.data());
  });
  return CUDA_SUCCESS;
}
