#include "cpu/fft/pass.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "cpu/fft/method.hpp"
#include "cpu/thread_pool.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::cpu::fft {
namespace {

constexpr size_t kHeldTableBytes = 32 << 10;
// Short lines are copied several at a time, to share the cost of a call.
constexpr int64_t kStagedBytes = 4096;
constexpr int64_t kMostStacked = 4;
constexpr double kSweepNanoseconds = 0.5;  // for each vector

// Widest stride first, merged where both layouts allow. There is at least one.
std::vector<Axis> other_axes(const PassProblem& problem) {
  std::vector<Axis> axes;
  for (int64_t index : axes_by_stride(problem.out.strides)) {
    const auto i = static_cast<int>(index);
    if (i == problem.axis || problem.out.shape[i] == 1) continue;
    const Axis axis{problem.out.shape[i], problem.in.strides[i] * size_of(problem.in.dtype),
                    problem.out.strides[i] * size_of(problem.out.dtype)};
    if (!axes.empty() && axes.back().in == axis.in * axis.length && axes.back().out == axis.out * axis.length) {
      axes.back() = {axes.back().length * axis.length, axis.in, axis.out};
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) axes.push_back({1, 0, 0});
  return axes;
}

bool is_real(const Layout& layout) { return kind_of(layout.dtype) != Kind::complex; }

// A real line of even length is read as complex numbers, and one of odd length as their real parts.
Lines lines_of(const Layout& layout, int axis) {
  const int64_t step = layout.strides[axis] * size_of(layout.dtype);
  if (!is_real(layout)) return {nullptr, step, 0, size_of(layout.dtype) / 2};
  return layout.shape[axis] % 2 == 0 ? Lines{nullptr, 2 * step, 0, step} : Lines{nullptr, step, 0, Lines::kReal};
}

bool is_dense(const Steps& steps, int64_t stride, int64_t part) {
  return stride == steps.number_bytes && 2 * part == stride;
}

// What it costs to bring lines that start `next` apart into the lanes, in sweeps.
double cost_across(const Steps& steps, const Lines& lines, int64_t next) {
  if (is_dense(steps, next, lines.part)) return 0;
  const int64_t part_bytes = steps.number_bytes / 2;
  return is_dense(steps, lines.step, lines.part) || next == part_bytes || lines.step == part_bytes ? 1.3 : 8;
}

// And to make one of them dense.
double cost_along(const Steps& steps, const Lines& lines) {
  if (is_dense(steps, lines.step, lines.part)) return 0;
  if (lines.step == steps.number_bytes / 2) return 1;
  return std::abs(lines.step) < 64 ? 8 : 20;
}

}  // namespace

struct Pass::Job {
  const Transform& transform;
  double scale;
  const Finish* finish;
};

Pass::Pass(const PassProblem& problem) {
  const int axis = problem.axis;
  const bool has_real = is_real(problem.in) || is_real(problem.out);
  const int64_t length = std::max(problem.in.shape[axis], problem.out.shape[axis]);
  const bool is_packed = has_real && length % 2 == 0;
  spec_ = {&steps_for(complex_type(problem.in.dtype)), is_packed ? length / 2 : length, problem.sign};
  spec_.real = is_packed;
  is_odd_inverse_ = is_real(problem.out) && !is_packed;
  const auto side_of = [&](const Layout& layout) {
    return Side{lines_of(layout, axis), is_real(layout) ? spec_.length : layout.shape[axis]};
  };
  in_ = side_of(problem.in);
  out_ = side_of(problem.out);
  choose_lines(problem);
  choose_staging();

  // Threads take a line each, unless the lines are too few to share out, or too long for each to have room.
  const int64_t lines = grid_.size() * run_length_, threads = thread_count(), line_bytes = spec_.sequence_bytes();
  const bool shares_out = lines % threads == 0 || lines >= 4 * threads;
  spec_.threaded = problem.threaded && spec_.direction == Direction::along &&
                   (lines == 1 || line_bytes > (shares_out ? 4 << 20 : 256 << 10));
  slots_ = problem.threaded && !spec_.threaded && lines > sequence_lines_ ? thread_count() : 1;

  const std::shared_ptr<const Transform> transform =
      problem.is_nested ? make_transform(spec_) : cached_transform(spec_);
  if (problem.is_nested || transform->table_bytes() <= kHeldTableBytes) held_ = transform;
  slot_bytes_ = panel_ * staged_bytes_ + transform->scratch_bytes();
}

// Chooses the direction, and the axis that runs of lines follow.
void Pass::choose_lines(const PassProblem& problem) {
  const Steps& steps = *spec_.steps;
  const std::vector<Axis> axes = other_axes(problem);
  const double across = best_method(steps, spec_.length, Direction::across).cost + 1;
  double best = std::numeric_limits<double>::infinity();
  const Axis* chosen = &axes.back();
  for (const Axis& axis : axes) {
    const double moves = cost_across(steps, in_.lines, axis.in) + cost_across(steps, out_.lines, axis.out);
    const double cost = (across + moves) * lane_waste(steps, axis.length);
    if (cost <= best) best = cost, chosen = &axis;
  }
  if (spec_.length >= kShortestAlong && !problem.is_nested) {
    const double cost = best_method(steps, spec_.length, Direction::along).cost + 1 + cost_along(steps, in_.lines) +
                        cost_along(steps, out_.lines);
    // Going across takes room for a whole vector of lines on each thread.
    if (cost < best || spec_.length * steps.vector_bytes > 16 << 20) {
      spec_.direction = Direction::along;
      best = cost, chosen = &axes.back();
    }
  }

  Dims shape, in_strides, out_strides;
  for (const Axis& axis : axes) {
    if (&axis == chosen) continue;
    beside_ = axis;
    shape.push_back(axis.length), in_strides.push_back(axis.in), out_strides.push_back(axis.out);
  }
  grid_ = Grid(shape, {in_strides, out_strides});
  run_length_ = chosen->length;
  in_.lines.next = chosen->in;
  out_.lines.next = chosen->out;
  const double numbers = static_cast<double>(grid_.size() * run_length_) * static_cast<double>(spec_.length);
  nanoseconds_ = numbers / steps.lanes * best * kSweepNanoseconds;
}

void Pass::choose_staging() {
  const Steps& steps = *spec_.steps;
  const bool is_across = spec_.direction == Direction::across;
  sequence_lines_ = is_across ? steps.lanes : 1;
  // The spare cache line is for a real line's last frequency, and keeps sequences from meeting in the cache's sets.
  staged_bytes_ = spec_.sequence_bytes() + 64;
  panel_ = std::max<int64_t>(1, kStagedBytes / staged_bytes_);
  for (Side* side : {&in_, &out_}) {
    const Lines& lines = side->lines;
    const bool fits = is_dense(steps, is_across ? lines.next : lines.step, lines.part);
    side->is_direct = fits && !is_odd_inverse_ && side->length >= spec_.length;
    // Elements a multiple of a large power of two apart share a few sets of each cache, and evict one another. Wide
    // panels of such columns are copied instead. Writing suffers from this sooner than reading.
    const int64_t span = side->length * std::abs(lines.step);
    if (is_across && fits && side->length > 32 && lines.step % 1024 == 0 &&
        span > (side == &in_ ? 4 << 20 : 256 << 10)) {
      side->is_direct = false;
      const int64_t room = std::clamp<int64_t>(span / 16, 128 << 10, 512 << 10);
      panel_ = std::clamp<int64_t>(room / spec_.sequence_bytes(), 1, 1024 / steps.vector_bytes);
    }
  }
}

void Pass::run(std::byte* in, std::byte* out, double scale, std::byte* scratch, const Finish* finish) const {
  const std::shared_ptr<const Transform> found = held_ ? nullptr : cached_transform(spec_);
  const Job job{held_ ? *held_ : *found, is_odd_inverse_ ? 2 * scale : scale, finish};
  const int64_t per_run = ceil_divide(run_length_, sequence_lines_);
  if (in_.is_direct && out_.is_direct && finish == nullptr && per_run <= kMostStacked && per_run < beside_.length &&
      per_run * sequence_lines_ == run_length_) {
    return run_stacks(job, in, out, scratch);
  }
  const auto run_sequences = [&](int64_t begin, int64_t end) {
    std::byte* const room = scratch + (slots_ == 1 ? 0 : worker_index()) * slot_bytes_;
    Lines from = in_.lines, to = out_.lines;
    int64_t first = begin == 0 ? 0 : begin % per_run;
    for (Grid::Walk walk(grid_, begin == 0 ? 0 : begin / per_run); begin < end; walk.next(), first = 0) {
      const int64_t sequences = std::min(per_run - first, end - begin), line = first * sequence_lines_;
      from.data = in + walk[0], to.data = out + walk[1];
      run_lines(job, from.from(line), to.from(line), first, std::min(sequences * sequence_lines_, run_length_ - line),
                room);
      begin += sequences;
    }
  };
  if (slots_ == 1) return run_sequences(0, grid_.size() * per_run);
  parallel_ranges(grid_.size() * per_run, nanoseconds_, run_sequences);
}

// For runs of a few whole sequences. One call takes the same sequence of many neighbouring runs.
void Pass::run_stacks(const Job& job, std::byte* in, std::byte* out, std::byte* scratch) const {
  const int64_t most = ceil_divide(kStagedBytes, spec_.sequence_bytes());
  const auto run_range = [&](int64_t begin, int64_t end) {
    std::byte* const room = scratch + (slots_ == 1 ? 0 : worker_index()) * slot_bytes_;
    for (int64_t count = 0; begin < end; begin += count) {
      count = std::min({most, end - begin, beside_.length - begin % beside_.length});
      const Grid::Walk walk(grid_, begin);
      for (int64_t line = 0; line < run_length_; line += sequence_lines_) {
        job.transform.run({in + walk[0] + line * in_.lines.next, in_.lines.step, beside_.in},
                          {out + walk[1] + line * out_.lines.next, out_.lines.step, beside_.out}, count, job.scale,
                          room);
      }
    }
  };
  if (slots_ == 1) return run_range(0, grid_.size());
  parallel_ranges(grid_.size(), nanoseconds_, run_range);
}

// Transforms `count` lines of one run, the first of which starts its `first` sequence.
void Pass::run_lines(const Job& job, Lines in, Lines out, int64_t first, int64_t count, std::byte* scratch) const {
  const Sequences staging{scratch, spec_.element_bytes(), staged_bytes_};
  // The lines of a sequence are a power of two.
  const int shift = __builtin_ctzll(sequence_lines_);
  while (count > 0) {
    const int64_t whole = count >> shift;
    const bool reads = in_.is_direct && whole > 0, writes = out_.is_direct && whole > 0;
    const int64_t most = reads || writes ? whole : (count + sequence_lines_ - 1) >> shift;
    const int64_t sequences = reads && writes ? most : std::min(most, panel_);
    const int64_t lines = std::min(count, sequences << shift);
    const Sequences to = writes ? in_place(out) : staging;

    if (!reads) gather(in, staging, lines);
    if (is_odd_inverse_) complete_spectrum(staging, sequences);
    job.transform.run(reads ? in_place(in) : staging, to, sequences, job.scale, staging.from(panel_).data);
    for (int64_t i = 0; job.finish != nullptr && i < sequences; ++i) (*job.finish)(to.from(i), first + i);
    if (!writes) scatter(staging, out, lines);
    in = in.from(lines), out = out.from(lines), first += sequences, count -= lines;
  }
}

Sequences Pass::in_place(const Lines& lines) const { return {lines.data, lines.step, lines.next * sequence_lines_}; }

// To copy along a line is to copy across its elements, taken as lines of length 1.
void Pass::gather(const Lines& lines, const Sequences& staging, int64_t count) const {
  const Steps& steps = *spec_.steps;
  if (spec_.direction == Direction::across) return steps.gather(lines, staging, count, in_.length);
  for_each_piece(in_.length, spec_.threaded, [&](int64_t begin, int64_t end) {
    for (int64_t i = 0; i < count; ++i) {
      steps.gather({lines.from(i, begin).data, 0, lines.step, lines.part},
                   {staging.from(i, begin).data, 0, steps.vector_bytes}, end - begin, 1);
    }
  });
}

void Pass::scatter(const Sequences& staging, const Lines& lines, int64_t count) const {
  const Steps& steps = *spec_.steps;
  if (spec_.direction == Direction::across) return steps.scatter(staging, lines, count, out_.length);
  for_each_piece(out_.length, spec_.threaded, [&](int64_t begin, int64_t end) {
    for (int64_t i = 0; i < count; ++i) {
      steps.scatter({staging.from(i, begin).data, 0, steps.vector_bytes},
                    {lines.from(i, begin).data, 0, lines.step, lines.part}, end - begin, 1);
    }
  });
}

// A real line is twice the real part of the transform of half its spectrum, once the constant term is halved.
void Pass::complete_spectrum(const Sequences& staging, int64_t sequences) const {
  const auto halve = [&]<class T>(T* parts) {
    for (int64_t line = 0; line < sequence_lines_; ++line) parts[2 * line] /= 2, parts[2 * line + 1] = 0;
  };
  for (int64_t i = 0; i < sequences; ++i) {
    std::byte* const first = staging.from(i).data;
    std::memset(staging.from(i, in_.length).data, 0, (spec_.length - in_.length) * staging.step);
    if (spec_.steps->dtype == DType::complex64) {
      halve(reinterpret_cast<float*>(first));
    } else {
      halve(reinterpret_cast<double*>(first));
    }
  }
}

}  // namespace suanzi::cpu::fft
