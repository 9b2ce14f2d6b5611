#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/function_ref.hpp"
#include "core/layout.hpp"
#include "cpu/fft/transform.hpp"
#include "cpu/grid.hpp"

namespace suanzi::cpu::fft {

struct PassProblem {
  // One of them may be real. The other then has length / 2 + 1 elements along the axis.
  Layout in;
  Layout out;
  int axis;
  int sign;
  bool threaded;
  // Part of another transform, which holds its tables. It goes across its lines.
  bool is_nested = false;
};

// An axis that lines lie side by side along. The strides are in bytes.
struct Axis {
  int64_t length;
  int64_t in;
  int64_t out;
};

// Transforms every line of an array along one axis. Lines that a Transform cannot take as they lie are copied for it.
class Pass {
 public:
  // Called on each block of lanes once it is transformed, with its position among the blocks.
  using Finish = FunctionRef<void(const Sequences&, int64_t)>;

  explicit Pass(const PassProblem& problem);

  // `out` is `in` itself, with the same layout, or does not overlap it.
  void run(std::byte* in, std::byte* out, double scale, std::byte* scratch, const Finish* finish = nullptr) const;

  size_t scratch_bytes() const { return slots_ * slot_bytes_; }
  size_t table_bytes() const { return held_ ? held_->table_bytes() : 0; }
  // A guess at one thread's time.
  double nanoseconds() const { return nanoseconds_; }

 private:
  // The input or the output, as the transform sees it.
  struct Side {
    Lines lines;  // without an address
    int64_t length;
    bool is_direct;
  };
  struct Job;

  void choose_lines(const PassProblem& problem);
  void choose_staging();
  void run_stacks(const Job& job, std::byte* in, std::byte* out, std::byte* scratch) const;
  void run_lines(const Job& job, Lines in, Lines out, int64_t first, int64_t count, std::byte* scratch) const;
  Sequences in_place(const Lines& lines) const;
  void gather(const Lines& lines, const Sequences& staging, int64_t count) const;
  void scatter(const Sequences& staging, const Lines& lines, int64_t count) const;
  void complete_spectrum(const Sequences& staging, int64_t sequences) const;

  Spec spec_;
  // Large tables are looked up on each run, so that cached plans do not keep them.
  std::shared_ptr<const Transform> held_;
  Side in_;
  Side out_;
  bool is_odd_inverse_;

  // The lines are taken in runs along one axis, and the grid has the others.
  Grid grid_;
  int64_t run_length_;
  // The grid's innermost axis.
  Axis beside_ = {1, 0, 0};
  int64_t sequence_lines_;
  // So many sequences are copied at a time.
  int64_t panel_;
  int64_t staged_bytes_;

  int slots_;
  size_t slot_bytes_;
  double nanoseconds_;
};

}  // namespace suanzi::cpu::fft
