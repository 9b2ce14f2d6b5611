#include "plan/buffers.hpp"

#include <algorithm>
#include <map>

#include "core/layout.hpp"

namespace suanzi {
namespace {

struct Traffic {
  std::vector<Access*> reads;
  Access* write;
};

template <class ProgramKernel>
Traffic program_traffic(ProgramKernel& kernel) {
  Traffic traffic{{}, &kernel.out};
  for (Access& load : kernel.program.loads) {
    if (load.buffer != kPositions) traffic.reads.push_back(&load);
  }
  return traffic;
}

Traffic traffic_of(MapKernel& kernel) { return program_traffic(kernel); }
Traffic traffic_of(ReduceKernel& kernel) { return program_traffic(kernel); }
Traffic traffic_of(ScanKernel& kernel) { return {{&kernel.in}, &kernel.out}; }
Traffic traffic_of(MatmulKernel& kernel) { return {{&kernel.a, &kernel.b}, &kernel.out}; }
Traffic traffic_of(NonzeroKernel& kernel) { return {{&kernel.mask}, &kernel.out}; }

Traffic traffic_of(PadKernel& kernel) {
  Traffic traffic{{&kernel.in}, &kernel.out};
  if (Access* fill = std::get_if<Access>(&kernel.fill)) traffic.reads.push_back(fill);
  return traffic;
}

Traffic traffic_of(IndexedKernel& kernel) {
  Traffic traffic{{&kernel.values}, &kernel.table};
  if (kernel.action == IndexedKernel::Action::gather) std::swap(traffic.reads[0], traffic.write);
  for (IndexedKernel::Selector& selector : kernel.selectors) traffic.reads.push_back(&selector.access);
  return traffic;
}

Traffic traffic_of_any(Kernel& kernel) {
  return std::visit([](auto& each) { return traffic_of(each); }, kernel);
}

}  // namespace

size_t pack_temporaries(std::vector<Kernel>& kernels, int workspace, const std::vector<size_t>& temporary_bytes) {
  std::vector<std::vector<Access*>> uses(kernels.size());
  std::vector<size_t> last_use(temporary_bytes.size());
  for (size_t k = 0; k < kernels.size(); ++k) {
    Traffic traffic = traffic_of_any(kernels[k]);
    traffic.reads.push_back(traffic.write);
    for (Access* access : traffic.reads) {
      if (access->buffer < workspace) continue;
      uses[k].push_back(access);
      last_use[access->buffer - workspace] = k;
    }
  }

  constexpr size_t kUnplaced = SIZE_MAX;
  std::vector<size_t> starts(temporary_bytes.size(), kUnplaced);
  std::map<size_t, size_t> live;  // from start to end
  size_t total = 0;
  for (size_t k = 0; k < kernels.size(); ++k) {
    for (const Access* access : uses[k]) {
      size_t& start = starts[access->buffer - workspace];
      if (start != kUnplaced) continue;
      const size_t bytes = round_up(temporary_bytes[access->buffer - workspace] + 1, kWorkspaceAlignment);
      start = 0;
      for (auto taken = live.begin(); taken != live.end() && taken->first - start < bytes; ++taken) {
        start = taken->second;
      }
      live[start] = start + bytes;
      total = std::max(total, start + bytes);
      check_shape({static_cast<int64_t>(total)}, DType::uint8);
    }
    for (Access* access : uses[k]) {
      const int temporary = access->buffer - workspace;
      if (last_use[temporary] == k) live.erase(starts[temporary]);
      access->buffer = workspace;
      access->offset += static_cast<int64_t>(starts[temporary]) / size_of(access->dtype);
    }
  }
  return total;
}

std::vector<Sharing> find_sharing(std::vector<Kernel>& kernels, int input_count) {
  std::vector<Sharing> sharing(input_count, Sharing::any);
  bool written_earlier = false;
  for (Kernel& kernel : kernels) {
    const auto [reads, write] = traffic_of_any(kernel);
    if (!written_earlier && write->buffer != input_count) continue;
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
