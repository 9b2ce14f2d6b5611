#include "ops/encoded/indices.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/encoding.hpp"
#include "ir/primitives.hpp"
#include "ir/trace.hpp"
#include "ops/call.hpp"
#include "plan/backend.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::encoded {
namespace {

std::string in_units(double bytes) {
  constexpr std::string_view kUnits[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < std::size(kUnits); ++unit) bytes /= 1000;
  return text_of(std::round(bytes * 10) / 10, " ", kUnits[unit]);
}

// Adds in order, in double precision.
Tensor summed_in_turn(const Tensor& values, const Tensor& targets, int64_t count) {
  const auto body = [count](const Tensor& values, const Tensor& targets) {
    constexpr DType kWidest[] = {DType::int64, DType::int64, DType::float64, DType::complex128};  // by Kind
    const DType wide = kWidest[static_cast<int>(kind_of(values.dtype()))];
    const Tensor sums = ir::scatter(zeros({count}, wide), 0, std::array{targets}, ir::cast(values, wide), true);
    return ir::cast(sums, values.dtype());
  };
  return Call("sum").attr(count).run(body, values, beside(targets, values));
}

}  // namespace

void require_room(std::string_view what, double bytes, Device device) {
  constexpr double kSurelyFits = 1 << 26;  // Asking the device takes a system call.
  if (bytes < kSurelyFits) return;
  if (const auto total = static_cast<double>(backend_of(device).memory_info().total); bytes > total) {
    fail(ErrorKind::out_of_memory, what, ", which takes ", in_units(bytes), ", but ", device, " has ", in_units(total));
  }
}

Tensor new_indices(int64_t count, DType dtype) {
  require_room("a sparse tensor needs more indices", static_cast<double>(count) * size_of(dtype), {});
  return allocate_tensor({dtype, {count}, {1}}, {}, cpu_backend().memory());
}

Tensor host_indices(const Tensor& x) {
  if (x.is_traced() && ir::Trace::active().is_replayed()) {
    fail(ErrorKind::type_mismatch,
         "indices must be known when a function is traced, but inside jit they are not; make the sparse tensor "
         "outside, and give it new values with with_values");
  }
  const Tensor known = concrete(x);
  const ir::Untraced untraced;
  Tensor indices = new_indices(x.size());
  astype(to_device(known, {}), DType::int64, reshape(indices, x.shape()));
  return indices;
}

Tensor beside(const Tensor& indices, const Tensor& values) { return frozen(to_device(indices, values.device())); }

Tensor picked(const Tensor& values, const Tensor& sources) { return take(values, beside(sources, values), 0); }

Tensor summed(Tensor values, Tensor targets, int64_t count) {
  // Double precision has nothing wider to add in, so long sums are cut into runs, whose sums are summed in turn.
  constexpr int64_t kRun = 32;
  while (real_type(values.dtype()) == DType::float64 && targets.size() - count >= kRun) {
    const Tensor counters = new_indices(count);
    const std::span<int64_t> next = span_of(counters), target = span_of(targets);
    std::ranges::fill(next, 0);
    for (int64_t each : target) ++next[each];
    if (std::ranges::max(next) <= kRun) break;
    int64_t run_count = 0;
    for (int64_t& place : next) run_count += ceil_divide(std::exchange(place, run_count * kRun), kRun);
    const Tensor runs = new_indices(targets.size()), owners = new_indices(run_count);
    const std::span<int64_t> run = span_of(runs), owner = span_of(owners);
    for (size_t i = 0; i < target.size(); ++i) owner[run[i] = next[target[i]]++ / kRun] = target[i];
    values = summed_in_turn(values, runs, run_count);
    targets = owners;
  }
  return summed_in_turn(values, targets, count);
}

Tensor owned(const Tensor& x) {
  if (!x.is_dense()) return to_dense(x);
  return state_of(x).frozen || (x.is_traced() && !x.is_weak()) ? x : copy(x);
}

}  // namespace suanzi::encoded
