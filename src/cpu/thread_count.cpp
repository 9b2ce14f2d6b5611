#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>

#include "suanzi/runtime.hpp"

namespace suanzi {
namespace {

constexpr long kMaxThreads = 1024;

// In processors, from cgroup v2 or else v1. A file that is missing, or says "max" or -1, sets no limit.
long cgroup_quota() {
  double quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::lround(std::ceil(quota / period)) : kMaxThreads;
}

long choose_thread_count() {
  if (const char* text = std::getenv("SUANZI_NUM_THREADS")) {
    if (const long wanted = std::strtol(text, nullptr, 10); wanted > 0) return wanted;
  }
  cpu_set_t allowed;
  return std::min<long>(sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1, cgroup_quota());
}

}  // namespace

int thread_count() {
  static const int count = static_cast<int>(std::min(choose_thread_count(), kMaxThreads));
  return count;
}

}  // namespace suanzi
