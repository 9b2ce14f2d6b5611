#pragma once

#include <algorithm>

#include <utility>
#include <vector>

#include "core/allocator.hpp"
#include "core/layout.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/linalg/matrices.hpp"
#include "cpu/simd/bulge_steps.hpp"
#include "cpu/thread_pool.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::cpu::linalg {

// Double-shift QR sweeps on blocks of a real Hessenberg matrix, none of which ends lower than the one before. The next
// sweep waits only for its block, so the columns to the right of that, and z, catch up later and on other threads.
template <class T>
class Sweeps {
 public:
  explicit Sweeps(const lapack::Hessenberg<T>& problem)
      : problem_(problem),
        steps_(bulge_steps<T>()),
        strip_(std::max(steps_.strip, kWindow)),
        is_shared_(problem.n >= kLeastShared && problem.is_whole && available_threads() > 1),
        room_size_(int64_t{strip_} * problem.n) {
    room_.acquire(host_allocator(), room_size_ * (is_shared_ ? thread_count() : 1) * sizeof(T));
  }

  // Calls `step`, which makes one sweep at most, until it returns false. Only then are h and z whole.
  void run(FunctionRef<bool()> step) {
    for (bool goes_on = true; goes_on || !newer_.sweeps.empty();) {
      allow_interrupt();
      std::swap(older_, newer_);
      newer_.sweeps.clear(), newer_.chains.clear();
      const bool lags = !older_.sweeps.empty();
      const int64_t z_strips = lags ? ceil_divide(problem_.z_rows, strip_) : 0;
      const int right = lags && problem_.is_whole ? older_.sweeps.back().last + 1 : problem_.n;
      const auto task = [&](int64_t index) {
        if (index == 0) {
          while (goes_on && std::ssize(newer_.chains) < kBatchSweeps * problem_.n) goes_on = step();
        } else if (index <= z_strips) {
          catch_up_rows(static_cast<int>(index - 1) * strip_);
        } else {
          catch_up_columns(right + static_cast<int>(index - 1 - z_strips) * strip_);
        }
      };
      const int64_t tasks = 1 + z_strips + ceil_divide(problem_.n - right, strip_);
      if (is_shared_) {
        parallel_for(tasks, task);
      } else {
        for (int64_t index = 0; index < tasks; ++index) task(index);
      }
    }
  }

  // On the block from row `low` to row `last`. `bulge` is the first column of the product of its two shifted forms.
  void sweep(int low, int last, const T* bulge) {
    const size_t place = newer_.chains.size();
    newer_.sweeps.push_back({low, last, place});
    newer_.chains.resize(place + last - low);
    Reflector<T>* const chain = &newer_.chains[place];
    const Columns h = problem_.h.from(low, low);
    const int order = last - low + 1;
    const auto window_end = [&](int first) { return std::min(order - 1, first + kWindow - (low + first) % kWindow); };

    // The bulge crosses a window at a time. A window's columns get the chain so far just before it comes.
    for (int first = 0; first < order - 1; first = window_end(first)) {
      const int end = window_end(first), columns = std::min(end + 2, order) - (first + 2);
      if (first > 0 && columns > 0) {
        transposed(h.from(0, first + 2), first + 2, columns,
                   [&](Columns turned) { steps_.reflect(turned, columns, first + 2, chain, first); });
      }
      steps_.chase(h, first, end, order - 1, first == 0 ? bulge : nullptr, chain);
    }
    // Its rows get the rest of the chain afterwards.
    for (int first = problem_.is_whole ? -low : 0, end = 0; end < order - 1; first = end, end = window_end(end)) {
      steps_.reflect(h.from(first, end), end - first, order - end, chain + end, order - 1 - end);
    }
  }

 private:
  using Columns = lapack::Columns<T>;

  static constexpr int kWindow = 16, kBatchSweeps = 4, kLeastShared = 128;

  struct Sweep {
    int low, last;
    size_t place;  // of its chain
  };
  struct Batch {
    std::vector<Sweep> sweeps;
    std::vector<Reflector<T>> chains;
  };

  // Lets `change` work on the transpose of at most a strip of columns, so that their rows are vectors.
  template <class Change>
  void transposed(Columns m, int rows, int columns, const Change& change) const {
    const Columns turned = {static_cast<T*>(room_.get()) + (is_shared_ ? worker_index() : 0) * room_size_, strip_};
    const Strided<T> by_rows = {turned.data, strip_, 1};
    copy(by_rows, strided(m), rows, columns);
    change(turned);
    copy(strided(m), by_rows, rows, columns);
  }

  void apply(const Sweep& sweep, Columns m, int rows) const {
    steps_.reflect(m, rows, sweep.last - sweep.low + 1, &older_.chains[sweep.place], sweep.last - sweep.low);
  }

  void catch_up_rows(int first) const {
    for (const Sweep& sweep : older_.sweeps) {
      apply(sweep, problem_.z.from(first, sweep.low), std::min(strip_, problem_.z_rows - first));
    }
  }

  void catch_up_columns(int first) const {
    const int end = std::min(first + strip_, problem_.n);
    const int top = std::ranges::min(older_.sweeps, {}, &Sweep::low).low;
    const int bottom = std::min(older_.sweeps.front().last + 1, end);
    transposed(problem_.h.from(top, first), bottom - top, end - first, [&](Columns turned) {
      for (const Sweep& sweep : older_.sweeps) {
        const int start = std::max(first, sweep.last + 1);
        if (start < end) apply(sweep, turned.from(start - first, sweep.low - top), end - start);
      }
    });
  }

  const lapack::Hessenberg<T>& problem_;
  const BulgeSteps<T>& steps_;
  const int strip_;
  const bool is_shared_;
  const int64_t room_size_;
  Allocation room_;
  Batch older_, newer_;
};

}  // namespace suanzi::cpu::linalg
