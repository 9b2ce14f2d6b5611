#include "cuda/compiler.hpp"

#include <memory>
#include <vector>

#include "core/fail.hpp"
#include "cuda/libraries.hpp"

namespace suanzi::cuda {
namespace {

struct EmbeddedFile {
  const char* name;
  const char* text;
};

constexpr EmbeddedFile kEmbeddedFiles[] = {
#include "cuda_sources.inc"
};

struct DestroyProgram {
  void operator()(Handle program) const {
    clean_up([&] { nvrtc().destroy_program(&program); });
  }
};

std::unique_ptr<void, DestroyProgram> create_program(const std::string& source) {
  std::vector<const char*> names, texts;
  for (const auto [name, text] : kEmbeddedFiles) {
    names.push_back(name);
    texts.push_back(text);
  }
  Handle program = nullptr;
  nvrtc().create_program(&program, source.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(),
                         names.data());
  return std::unique_ptr<void, DestroyProgram>(program);
}

std::string read_output(Handle program, const Entry<int(Handle, size_t*)>& size_of,
                        const Entry<int(Handle, char*)>& read) {
  size_t size = 0;
  size_of(program, &size);
  std::string output(size, '\0');
  read(program, output.data());
  return output;
}

}  // namespace

std::string compile_to_cubin(const std::string& source, int architecture) {
  const auto program = create_program(source);
  const std::string target = text_of("--gpu-architecture=sm_", architecture);
  // By default division and square roots are correctly rounded and subnormals are kept. Only contraction would make
  // results differ from the CPU's.
  const char* const options[] = {target.c_str(), "--std=c++20", "--fmad=false", "--device-as-default-execution-space",
                                 "--disable-warnings"};
  if (nvrtc().compile.unchecked(program.get(), std::size(options), options) != 0) {
    const std::string log = read_output(program.get(), nvrtc().log_size, nvrtc().log);
    fail(ErrorKind::device, "NVRTC could not compile a kernel for sm_", architecture, ": ", log.c_str());
  }
  return read_output(program.get(), nvrtc().cubin_size, nvrtc().cubin);
}

}  // namespace suanzi::cuda
