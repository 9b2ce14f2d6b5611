#include "plan/buffers.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/layout.hpp"

namespace suanzi {
namespace {

struct Traffic {
  std::vector<Access*> reads;
  std::vector<Access*> writes;
};

template <class ProgramKernel>
Traffic program_traffic(ProgramKernel& kernel) {
  Traffic traffic{{}, {&kernel.out}};
  for (Access& load : kernel.program.loads) {
    if (load.buffer != kPositions) traffic.reads.push_back(&load);
  }
  return traffic;
}

Traffic traffic_of(MapKernel& kernel) { return program_traffic(kernel); }
Traffic traffic_of(ReduceKernel& kernel) { return program_traffic(kernel); }
Traffic traffic_of(ScanKernel& kernel) { return {{&kernel.in}, {&kernel.out}}; }
Traffic traffic_of(UnpadKernel& kernel) { return {{&kernel.in}, {&kernel.out}}; }
Traffic traffic_of(MatmulKernel& kernel) { return {{&kernel.a, &kernel.b}, {&kernel.out}}; }
Traffic traffic_of(NonzeroKernel& kernel) { return {{&kernel.mask}, {&kernel.out}}; }

Traffic traffic_of(PadKernel& kernel) {
  Traffic traffic{{&kernel.in}, {&kernel.out}};
  if (Access* fill = std::get_if<Access>(&kernel.fill)) traffic.reads.push_back(fill);
  return traffic;
}

Traffic traffic_of(IndexedKernel& kernel) {
  Traffic traffic{{&kernel.values}, {&kernel.table}};
  if (kernel.action == IndexedKernel::Action::gather) std::swap(traffic.reads, traffic.writes);
  for (IndexedKernel::Selector& selector : kernel.selectors) traffic.reads.push_back(&selector.access);
  return traffic;
}

Traffic traffic_of(RoutineKernel& kernel) {
  Traffic traffic{{}, {&kernel.out.access}};
  for (RoutineKernel::Argument& input : kernel.inputs) traffic.reads.push_back(&input.access);
  return traffic;
}

Traffic traffic_of(BlockKernel& kernel) {
  Traffic traffic;
  for (BlockKernel::Argument& input : kernel.inputs) traffic.reads.push_back(&input.access);
  for (BlockKernel::Argument& output : kernel.outputs) traffic.writes.push_back(&output.access);
  return traffic;
}

// Hands out ranges of a growing buffer. A free range of the right size is taken first, the latest freed of them, as
// it is likely to be in a cache.
class Arena {
 public:
  size_t take(size_t bytes) {
    auto best = free_.lower_bound(bytes);
    if (best == free_.end()) {
      check_shape({static_cast<int64_t>(size_ + bytes)}, DType::uint8);
      return std::exchange(size_, size_ + bytes);
    }
    const size_t start = best->second.back(), spare = best->first - bytes;
    best->second.pop_back();
    if (best->second.empty()) free_.erase(best);
    if (spare > 0) give_back(start + bytes, spare);
    return start;
  }
  void give_back(size_t start, size_t bytes) { free_[bytes].push_back(start); }
  size_t size() const { return size_; }

 private:
  std::map<size_t, std::vector<size_t>> free_;  // the starts, by size
  size_t size_ = 0;
};

Traffic traffic_of_any(Kernel& kernel) {
  return std::visit([](auto& each) { return traffic_of(each); }, kernel);
}

}  // namespace

size_t pack_temporaries(std::vector<Kernel>& kernels, int workspace, const std::vector<size_t>& temporary_bytes) {
  std::vector<std::vector<Access*>> uses(kernels.size());
  std::vector<size_t> last_use(temporary_bytes.size());
  for (size_t k = 0; k < kernels.size(); ++k) {
    Traffic traffic = traffic_of_any(kernels[k]);
    traffic.reads.insert(traffic.reads.end(), traffic.writes.begin(), traffic.writes.end());
    for (Access* access : traffic.reads) {
      if (access->buffer < workspace) continue;
      uses[k].push_back(access);
      last_use[access->buffer - workspace] = k;
    }
  }

  enum State : uint8_t { unborn, live, dead };
  std::vector<State> states(temporary_bytes.size(), unborn);
  std::vector<size_t> starts(temporary_bytes.size());
  const auto bytes_of = [&](int temporary) {
    // Large sizes that differ by a few elements, as a signal's and its spectrum's do, get ranges that fit either.
    constexpr int64_t kLarge = 4 << 20, kSpare = 4096;
    const auto bytes = std::max<int64_t>(temporary_bytes[temporary], 1);
    return bytes < kLarge ? round_up(bytes, kWorkspaceAlignment) : round_up(bytes + 1, kSpare);
  };
  Arena arena;
  for (size_t k = 0; k < kernels.size(); ++k) {
    for (const Access* access : uses[k]) {
      const int temporary = access->buffer - workspace;
      if (std::exchange(states[temporary], live) == unborn) starts[temporary] = arena.take(bytes_of(temporary));
    }
    for (Access* access : uses[k]) {
      const int temporary = access->buffer - workspace;
      if (last_use[temporary] == k && std::exchange(states[temporary], dead) == live) {
        arena.give_back(starts[temporary], bytes_of(temporary));
      }
      access->buffer = workspace;
      access->offset += static_cast<int64_t>(starts[temporary]) / size_of(access->dtype);
    }
  }
  return arena.size();
}

std::vector<Sharing> find_sharing(std::vector<Kernel>& kernels, int input_count) {
  std::vector<Sharing> sharing(input_count, Sharing::any);
  bool written_earlier = false;
  for (Kernel& kernel : kernels) {
    const auto [reads, writes] = traffic_of_any(kernel);
    const auto is_output = [&](const Access* access) { return access->buffer == input_count; };
    if (!written_earlier && std::none_of(writes.begin(), writes.end(), is_output)) continue;
    const Access* write = writes[0];
    for (const Access* read : reads) {
      if (read->buffer >= input_count) continue;
      const bool same_place = !written_earlier && std::holds_alternative<MapKernel>(kernel) &&
                              size_of(read->dtype) == size_of(write->dtype) && read->offset == write->offset &&
                              read->strides == write->strides;
      sharing[read->buffer] = std::max(sharing[read->buffer], same_place ? Sharing::same_place : Sharing::none);
    }
    written_earlier = true;
  }
  return sharing;
}

}  // namespace suanzi
