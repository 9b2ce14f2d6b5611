#include "cuda/libraries.hpp"

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "core/fail.hpp"

namespace suanzi::cuda {
namespace {

// A shared library, which stays loaded until the process ends.
class Library {
 public:
  // Takes the first of `files` that the dynamic loader finds.
  Library(const char* title, std::initializer_list<const char*> files, const char* remedy) : title_(title) {
    std::string reasons;
    for (const char* file : files) {
      handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      reasons += text_of(reasons.empty() ? "" : "; ", dlerror());
    }
    fail(ErrorKind::device, "using a GPU needs ", title, ", which could not be loaded (", reasons, "); ", remedy);
  }

  template <class Function>
  void find(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
    if (function == nullptr) fail(ErrorKind::device, title_, " lacks ", symbol, "; CUDA 12.8 or newer is needed");
  }

 private:
  const char* title_;
  void* handle_ = nullptr;
};

constexpr const char* kInstallToolkit = "install the CUDA toolkit, or add its library folder to LD_LIBRARY_PATH";

int (*describe_driver_status)(int, const char**);
const char* (*describe_nvrtc_status)(int);
const char* (*describe_cublas_status)(int);

[[noreturn]] void refuse(const char* symbol, int status, const char* description, bool out_of_memory) {
  fail(out_of_memory ? ErrorKind::out_of_memory : ErrorKind::device, symbol, " failed: ", description, " (status ",
       status, ")");
}

void refuse_driver(const char* symbol, int status) {
  const char* description = nullptr;
  if (describe_driver_status(status, &description) != 0) description = "unknown error";
  refuse(symbol, status, description, status == kOutOfMemory);
}

void refuse_nvrtc(const char* symbol, int status) { refuse(symbol, status, describe_nvrtc_status(status), false); }

void refuse_cublas(const char* symbol, int status) {
  refuse(symbol, status, describe_cublas_status(status), status == kCublasOutOfMemory);
}

// These two libraries cannot describe their statuses.
void refuse_cufft(const char* symbol, int status) {
  refuse(symbol, status, "see cufftResult", status == kCufftOutOfMemory);
}

void refuse_cusolver(const char* symbol, int status) {
  refuse(symbol, status, "see cusolverStatus_t", status == kCusolverOutOfMemory);
}

#define SUANZI_FIND(name, exported, ...)       \
  library.find(#exported, all.name.unchecked); \
  all.name.symbol = #exported;                 \
  all.name.refuse = refusal;

Driver load_driver() {
  const Library library("the NVIDIA driver", {"libcuda.so.1"}, "install it, or use the CPU");
  library.find("cuGetErrorString", describe_driver_status);
  const Refusal refusal = refuse_driver;
  Driver all;
  SUANZI_DRIVER_FUNCTIONS(SUANZI_FIND)
  all.init(0);
  return all;
}

Nvrtc load_nvrtc() {
  const Library library("NVRTC", {"libnvrtc.so.13", "libnvrtc.so.12"}, kInstallToolkit);
  library.find("nvrtcGetErrorString", describe_nvrtc_status);
  const Refusal refusal = refuse_nvrtc;
  Nvrtc all;
  SUANZI_NVRTC_FUNCTIONS(SUANZI_FIND)
  return all;
}

Cublas load_cublas() {
  const Library library("cuBLAS", {"libcublas.so.13", "libcublas.so.12"}, kInstallToolkit);
  library.find("cublasGetStatusString", describe_cublas_status);
  const Refusal refusal = refuse_cublas;
  Cublas all;
  SUANZI_CUBLAS_FUNCTIONS(SUANZI_FIND)
  return all;
}

Cufft load_cufft() {
  const Library library("cuFFT", {"libcufft.so.12", "libcufft.so.11"}, kInstallToolkit);
  const Refusal refusal = refuse_cufft;
  Cufft all;
  SUANZI_CUFFT_FUNCTIONS(SUANZI_FIND)
  return all;
}

Cusolver load_cusolver() {
  const Library library("cuSOLVER", {"libcusolver.so.12", "libcusolver.so.11"}, kInstallToolkit);
  const Refusal refusal = refuse_cusolver;
  Cusolver all;
  SUANZI_CUSOLVER_FUNCTIONS(SUANZI_FIND)
  return all;
}

#undef SUANZI_FIND

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

const Nvrtc& nvrtc() {
  static const Nvrtc loaded = load_nvrtc();
  return loaded;
}

const Cublas& cublas() {
  static const Cublas loaded = load_cublas();
  return loaded;
}

const Cufft& cufft() {
  static const Cufft loaded = load_cufft();
  return loaded;
}

const Cusolver& cusolver() {
  static const Cusolver loaded = load_cusolver();
  return loaded;
}

ContextScope::ContextScope(Handle context) {
  Handle current = nullptr;
  driver().current_context(&current);
  pushed_ = current != context;
  if (pushed_) driver().push_context(context);
}

ContextScope::~ContextScope() {
  Handle ours = nullptr;
  if (pushed_) clean_up([&] { driver().pop_context(&ours); });
}

}  // namespace suanzi::cuda
