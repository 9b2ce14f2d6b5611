#include "science/chunks.hpp"

#include <bit>

#include "autodiff/stage.hpp"
#include "core/layout.hpp"
#include "cpu/thread_pool.hpp"
#include "science/values.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/reduce.hpp"

namespace suanzi::science {
namespace {

constexpr int64_t kMostParts = 128;
// Fewer chunks do not repay tracing, and the check of its result.
constexpr int64_t kFewestFused = 6;

// Loose enough for a function that rounds to float32 inside. What is not finite is left out.
bool are_close(const Tensor& a, const Tensor& b) {
  const auto size = [](const Tensor& x) { return sum(where(isfinite(x), abs(x), 0)); };
  return a.shape() == b.shape() && surely(less_equal(size(a - b), 1e-5 * size(b)));
}

void accumulate(Tensors& totals, Tensors terms) {
  for (size_t i = 0; i < totals.size(); ++i) terms[i] = totals[i] + terms[i];
  totals = std::move(terms);
}

}  // namespace

void Repeated::try_to_fuse(const Tensors& examples) {
  if (is_tracing() || is_fused()) return;
  const Tensors expected = body_(examples);
  autodiff::ClosedGraph graph;
  try {
    autodiff::Stage stage(autodiff::Stage::Mode::replayed);
    Tensors arguments;
    for (const Tensor& example : examples) arguments.push_back(stage.share(example));
    graph = stage.close(body_(arguments), examples.size());
  } catch (const std::exception&) {
    // It has just worked on plain values, so it needs them.
    return;
  }
  const std::shared_ptr<const Plan> plan = graph.plan();
  if (!are_close(autodiff::run_plan(*plan, graph.inputs)[0], expected[0])) return;
  plan_ = plan;
  captured_.assign(graph.inputs.begin() + std::ssize(examples), graph.inputs.end());
}

Tensors Repeated::operator()(const Tensors& arguments) const {
  cpu::allow_interrupt();
  if (!is_fused()) return body_(arguments);
  Tensors inputs = arguments;
  inputs.insert(inputs.end(), captured_.begin(), captured_.end());
  return autodiff::run_plan(*plan_, inputs);
}

int64_t chunk_elements(Device device) { return device.is_cpu() ? 1 << 15 : 1 << 23; }

int64_t ChunkedSum::chunk_length(int64_t items, int64_t item_elements, Device device) {
  const uint64_t fitting = std::max<int64_t>(chunk_elements(device) / std::max<int64_t>(item_elements, 1), 1);
  const uint64_t fewest = is_tracing() ? ceil_divide(items, kMostParts) : 1;
  return static_cast<int64_t>(std::max(std::bit_floor(fitting), std::bit_ceil(fewest)));
}

ChunkedSum::ChunkedSum(int64_t items, int64_t chunk, Device device, Terms terms)
    : items_(items),
      chunk_(chunk),
      chunks_(ceil_divide(items, chunk)),
      device_(device),
      terms_(std::move(terms)),
      whole_chunk_([sums = terms_.sums, chunk](const Tensors& arguments) { return sums(arguments, chunk); }) {}

int64_t ChunkedSum::parts() const { return std::min(chunks_, kMostParts); }

void ChunkedSum::prepare() {
  if (chunks_ >= kFewestFused && !is_tracing()) whole_chunk_.try_to_fuse(terms_.arguments(0, chunk_));
}

Tensors ChunkedSum::sum_part(int64_t index) const {
  Tensors totals;
  for (int64_t chunk = chunks_ * index / parts(); chunk < chunks_ * (index + 1) / parts(); ++chunk) {
    const int64_t count = std::min(chunk_, items_ - chunk * chunk_);
    const Tensors arguments = terms_.arguments(chunk * chunk_, count);
    accumulate(totals, count == chunk_ ? whole_chunk_(arguments) : terms_.sums(arguments, count));
  }
  return totals;
}

Tensors ChunkedSum::part(int64_t index) {
  prepare();
  return sum_part(index);
}

Tensors ChunkedSum::total_of(FunctionRef<Tensors(int64_t)> part) const {
  Tensors totals;
  for (int64_t index = 0; index < parts(); ++index) accumulate(totals, part(index));
  return totals;
}

Tensors ChunkedSum::total() {
  prepare();
  // A short last chunk is not fused, so its part stays with this thread.
  const int64_t shared = whole_chunk_.is_fused() && device_.is_cpu() ? parts() - (items_ % chunk_ == 0 ? 0 : 1) : 0;
  std::vector<Tensors> wave;
  int64_t first = 0;
  return total_of([&](int64_t index) {
    if (index >= shared) return sum_part(index);
    if (index == first + std::ssize(wave)) {
      // Parts are held until they are added in order, so large ones go a few at a time.
      const int64_t threads = cpu::available_threads(), size = wave.empty() ? 0 : wave.back()[0].size();
      const int64_t turns = wave.empty() ? 1 : std::max<int64_t>(chunk_elements({}) / std::max<int64_t>(size, 1), 1);
      first = index;
      wave.assign(std::min(threads * turns, shared - first), {});
      cpu::parallel_for(std::ssize(wave), [&](int64_t i) { wave[i] = sum_part(first + i); });
    }
    return wave[index - first];
  });
}

}  // namespace suanzi::science
