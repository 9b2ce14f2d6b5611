#include "cpu/simd/target.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <string>

#include "core/fail.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi {
namespace {

// Highway gives the better target the lower bit.
int64_t best_of(int64_t targets) { return targets & -targets; }

void apply_limit(std::string_view name) {
  std::string names;
  for (int64_t targets = HWY_TARGETS; targets != 0; targets &= targets - 1) {
    if (name == hwy::TargetName(best_of(targets))) return hwy::DisableTargets(best_of(targets) - 1);
    names += text_of(" ", hwy::TargetName(best_of(targets)));
  }
  fail(ErrorKind::invalid_argument, "SUANZI_SIMD is '", name, "', but must be one of:", names);
}

}  // namespace

void cpu::limit_simd_target() {
  [[maybe_unused]] static const bool applied = [] {
    const char* name = std::getenv("SUANZI_SIMD");
    if (name != nullptr && *name != '\0') apply_limit(name);
    return true;
  }();
}

std::string_view simd_target() {
  cpu::limit_simd_target();
  return hwy::TargetName(best_of(hwy::SupportedTargets() & HWY_TARGETS));
}

}  // namespace suanzi
