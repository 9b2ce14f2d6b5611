#include "plan/backend.hpp"

#include <atomic>
#include <chrono>
#include <cstring>

#include "core/fail.hpp"
#include "cpu/executables.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/simd/target.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi {
namespace cpu {
namespace {

using Clock = std::chrono::steady_clock;
using Timestamp = std::atomic<Clock::time_point>;

// Work runs in the calling thread, so every stream is always idle and every event complete.
class CpuBackend final : public Backend {
 public:
  CpuBackend() { limit_simd_target(); }

  std::string description() const override { return text_of("CPU (", simd_target(), ")"); }
  std::unique_ptr<Executable> compile(const Kernel& kernel) override {
    if (const auto* map = std::get_if<MapKernel>(&kernel)) {
      if (std::unique_ptr<Executable> lone = make_lone_step(*map)) return lone;
      if (std::unique_ptr<Executable> panels = make_panel_map(*map)) return panels;
    }
    if (const auto* reduction = std::get_if<ReduceKernel>(&kernel)) {
      if (std::unique_ptr<Executable> map = make_short_reduction(*reduction)) return map;
    }
    return std::visit([](const auto& each) { return make_executable(each); }, kernel);
  }

  Allocator& memory() override { return host_allocator(); }
  Allocator& pinned_memory() override { return host_allocator(); }
  MemoryInfo memory_info() override { return host_memory_info(); }
  void copy_bytes(void* to, const void* from, size_t bytes, Stream) override { std::memmove(to, from, bytes); }
  void fill_bytes(void* to, uint8_t value, size_t bytes, Stream) override { std::memset(to, value, bytes); }

  Stream create_stream() override { return nullptr; }
  void destroy_stream(Stream) override {}
  bool is_idle(Stream) override { return true; }
  void synchronize_stream(Stream) override {}
  void synchronize() override {}

  Event create_event() override { return new Timestamp; }
  void destroy_event(Event event) override { delete static_cast<Timestamp*>(event); }
  void record(Event event, Stream) override { *static_cast<Timestamp*>(event) = Clock::now(); }
  void wait_for(Event, Stream) override {}
  bool is_complete(Event) override { return true; }
  void synchronize_event(Event) override {}
  float elapsed_milliseconds(Event start, Event end) override {
    const auto elapsed = static_cast<Timestamp*>(end)->load() - static_cast<Timestamp*>(start)->load();
    return std::chrono::duration<float, std::milli>(elapsed).count();
  }
};

}  // namespace
}  // namespace cpu

Backend& cpu_backend() {
  static cpu::CpuBackend backend;
  return backend;
}

}  // namespace suanzi
