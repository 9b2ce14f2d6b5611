#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>

#include "core/layout.hpp"
#include "cpu/grid.hpp"
#include "cpu/linalg/lu.hpp"
#include "cpu/linalg/matrices.hpp"
#include "cpu/matmul/tasks.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu::linalg {
namespace {

using matmul::kLineBytes;
using matmul::Tasks;

// The operands at one place in the batch.
template <class T>
struct System {
  System moved(const Grid::Walk& walk) const { return {a.moved(walk[0]), b.moved(walk[1]), x.moved(walk[2])}; }

  Strided<T> a, b, x;
};

template <class T>
class Method : public Executable {
 protected:
  explicit Method(const RoutineKernel& kernel)
      : kernel_(kernel),
        n_(static_cast<int>(kernel.inputs[0].shape.back())),
        k_(kernel.out.shape.back()),
        steps_(lane_steps(kernel.out.access.dtype)) {}

  Grid grid_over(const Dims& batch) const {
    return {batch,
            {batch_of(kernel_.inputs[0].access.strides), batch_of(kernel_.inputs[1].access.strides),
             batch_of(kernel_.out.access.strides)}};
  }

  System<T> first_system(const Frame& frame) const {
    return {Strided<T>::first_of(kernel_.inputs[0], frame), Strided<T>::first_of(kernel_.inputs[1], frame),
            Strided<T>::first_of(kernel_.out, frame)};
  }

  // For an a that could not be factored. It throws, or else gives what the solution is filled with.
  T give_up(Strided<T> a, const Dims& batch, int64_t position) const {
    if (kernel_.attributes[0] != 0) {
      refuse_matrix(ErrorKind::invalid_argument, batch, position,
                    a.is_finite(n_) ? "is singular, but must have an inverse" : kNotFinite);
    }
    return T(1) * std::numeric_limits<Real<T>>::quiet_NaN();
  }

  const RoutineKernel kernel_;
  const int n_;
  const int64_t k_;
  const LaneSteps& steps_;
};

// A lane takes one a and a few columns of its b.
template <class T>
class InLanes final : public Method<T> {
 public:
  explicit InLanes(const RoutineKernel& kernel)
      : Method<T>(kernel),
        grid_(this->grid_over(batch_of(kernel.out.shape))),
        pieces_(ceil_divide(k_, std::max(n_, 8))),
        width_(static_cast<int>(ceil_divide(k_, pieces_))) {
    const int64_t groups = ceil_divide(grid_.size() * pieces_, steps_.lanes);
    const double n = n_, moves = kParts<T> * n * (n + 2 * width_) * steps_.lanes;
    cycles_ = groups * (100 + 1.5 * moves + (kParts<T> == 2 ? 2 : 0.7) * n * n * (n + 3 * width_));
    tasks_ = Tasks(groups, cycles_, n_ * (n_ + width_) * steps_.lanes * sizeof(T));
  }

  double cycles() const { return cycles_; }
  size_t scratch_bytes() const override { return tasks_.scratch_bytes(); }

  void run(const Frame& frame) const override {
    const System<T> start = this->first_system(frame);
    tasks_.run(static_cast<std::byte*>(frame.scratch), [&](int64_t first, int64_t end, std::byte* memory) {
      const int lanes = steps_.lanes;
      const Packed<T> packed = {reinterpret_cast<Real<T>*>(memory), n_, n_ + width_, lanes};
      int64_t position = first * lanes / pieces_, column = first * lanes % pieces_ * width_;
      Grid::Walk walk(grid_, position);
      for (int64_t group = first; group < end; ++group) {
        Job jobs[kMostLanes];
        int count = 0;
        for (; count < lanes && position < grid_.size(); ++count) {
          const System<T> system = start.moved(walk);
          // The last piece overlaps the one before it, whose columns it reads but does not write.
          const int64_t from = std::min(column, k_ - width_);
          jobs[count] = {{system.a, system.b.from_column(from), system.x.from_column(from)},
                         static_cast<int>(column - from),
                         position};
          column += width_;
          if (column < k_) continue;
          column = 0;
          ++position;
          walk.next();
        }
        solve_group(jobs, count, packed);
      }
    });
  }

 private:
  using Method<T>::n_, Method<T>::k_, Method<T>::steps_;

  struct Job {
    System<T> system;
    int skipped;
    int64_t position;
  };

  void solve_group(const Job* jobs, int count, Packed<T> packed) const {
    const int n = n_, width = width_;
    if (count < packed.lanes) std::fill_n(packed.data, packed.numbers(), Real<T>(0));
    for (int lane = 0; lane < count; ++lane) {
      packed.put(lane, jobs[lane].system.a, 0, n);
      packed.put(lane, jobs[lane].system.b, n, width);
    }
    const uint64_t failed = steps_.solve(n, n + width, packed.data);
    for (int lane = 0; lane < count; ++lane) {
      const auto [system, skipped, position] = jobs[lane];
      if ((failed >> lane & 1) != 0) {
        T fill = this->give_up(system.a, batch_of(this->kernel_.out.shape), position);
        packed.put(lane, {&fill, 0, 0}, n, width);
      }
      for (int i = 0; i < n; ++i) {
        for (int j = skipped; j < width; ++j) system.x(i, j) = packed.get(i, n + j, lane);
      }
    }
  }

  const Grid grid_;
  const int64_t pieces_;
  const int width_;
  double cycles_;
  Tasks tasks_;
};

// Each a is factored once. Then the columns of all the b that share it are solved, a tile at a time.
template <class T>
class ByLapack final : public Method<T> {
 public:
  explicit ByLapack(const RoutineKernel& kernel)
      : Method<T>(kernel), lead_(lead_for<T>(n_)), distinct_(batch_of(kernel.out.shape)) {
    Dims shared = distinct_;
    for (int axis = 0; axis < shared.size(); ++axis) {
      (kernel.inputs[0].access.strides[axis] == 0 ? distinct_ : shared)[axis] = 1;
    }
    matrices_ = this->grid_over(distinct_);
    sharers_ = this->grid_over(shared);
    columns_ = sharers_.size() * k_;
    const int64_t most = n_ < 256 ? 64 : 128, tiles = columns_ <= most ? 1 : round_up(ceil_divide(columns_, most), 2);
    tile_ = static_cast<int>(tiles == 1 ? columns_ : round_up(ceil_divide(columns_, tiles), 8));
    is_transposed_ = Lu<T>::prefers_transposed(n_, columns_);
    tile_lead_ = is_transposed_ ? lead_for<T>(tile_) : lead_;
    tile_size_ = int64_t{tile_lead_} * (is_transposed_ ? n_ : tile_);

    const double n = n_, weight = kParts<T> == 2 ? 1.6 : 1;
    const double solving = columns_ * n * (8 + weight * (4 + n / 8)) + 60 * sharers_.size();
    cycles_ = matrices_.size() * (400 + weight * n * n * (14 + n / 32) + solving);
    // Threads take a matrix each if there are enough, and else work on one together.
    const bool together = n_ > 256 ? matrices_.size() < available_threads() : matrices_.size() == 1;
    {
      std::optional<SingleThreaded> alone;
      if (!together) alone.emplace();
      // Below this, fetching the factors from another core may take longer than using them.
      constexpr double kLeastShared = 3e5;
      const bool stays = is_transposed_ && solving < kLeastShared;
      tiles_ = Tasks(ceil_divide(columns_, tile_), stays ? 0 : solving, tile_size_ * sizeof(T));
    }
    own_bytes_ = round_up((int64_t{lead_} * sizeof(T) + sizeof(int)) * n_, kLineBytes);
    tasks_ = Tasks(together ? 1 : matrices_.size(), cycles_, own_bytes_ + tiles_.scratch_bytes());
    each_task_ = together ? matrices_.size() : 1;
  }

  double cycles() const { return cycles_; }
  size_t scratch_bytes() const override { return tasks_.scratch_bytes(); }

  void run(const Frame& frame) const override {
    const System<T> start = this->first_system(frame);
    tasks_.run(static_cast<std::byte*>(frame.scratch), [&](int64_t first, int64_t end, std::byte* memory) {
      Grid::Walk walk(matrices_, first * each_task_);
      for (int64_t position = first * each_task_; position < end * each_task_; ++position, walk.next()) {
        solve(start.moved(walk), position, memory);
      }
    });
  }

 private:
  using Method<T>::n_, Method<T>::k_, Method<T>::steps_;
  using Columns = lapack::Columns<T>;

  // Says whether it is finite.
  bool load(Columns to, Strided<T> a) const {
    constexpr int kColumns = 32;
    std::atomic<bool> finite = true;
    parallel_ranges(ceil_divide(n_, kColumns), 0.25 * n_ * n_, [&](int64_t part, int64_t end) {
      for (int64_t first = part * kColumns; part < end; ++part, first += kColumns) {
        const int64_t count = std::min<int64_t>(kColumns, n_ - first);
        copy(strided(to.from(0, first)), a.from_column(first), n_, count);
        for (int64_t j = first; j < first + count; ++j) {
          if (!steps_.all_finite(&to(0, j), kParts<T> * n_)) finite = false;
        }
      }
    });
    return finite;
  }

  // Visits each run of a tile's columns that belongs to one b, with its first column in the tile and its length.
  template <class Visit>
  void for_each_run(const System<T>& system, int64_t first, int count, const Visit& visit) const {
    Grid::Walk walk(sharers_, first / k_);
    for (int64_t done = 0, column = first % k_; done < count; column = 0, walk.next()) {
      const int64_t length = std::min(k_ - column, count - done);
      const System<T> sharer = system.moved(walk);
      visit(sharer.b.from_column(column), sharer.x.from_column(column), done, length);
      done += length;
    }
  }

  void solve(const System<T>& system, int64_t position, std::byte* memory) const {
    const Columns a = {reinterpret_cast<T*>(memory), lead_};
    const Lu<T> lu(n_, a, reinterpret_cast<int*>(&a(0, n_)));
    const bool factored = load(a, system.a) && lu.factor();
    const T fill = factored ? T() : this->give_up(system.a, distinct_, position);
    tiles_.run(memory + own_bytes_, [&](int64_t tile, int64_t end, std::byte* tile_memory) {
      const Columns stored = {reinterpret_cast<T*>(tile_memory), tile_lead_};
      const Strided<T> columns = is_transposed_ ? Strided<T>{stored.data, tile_lead_, 1} : strided(stored);
      for (; tile < end; ++tile) {
        if (n_ > 256) allow_interrupt();
        const int count = static_cast<int>(std::min<int64_t>(tile_, columns_ - tile * tile_));
        for_each_run(system, tile * tile_, count, [&](Strided<T> b, Strided<T>, int64_t at, int64_t length) {
          copy(columns.from_column(at), b, n_, length);
        });
        if (!factored) {
          std::fill_n(stored.data, tile_size_, fill);
        } else {
          is_transposed_ ? lu.solve_transposed(stored, count) : lu.solve(stored, count);
        }
        for_each_run(system, tile * tile_, count, [&](Strided<T>, Strided<T> x, int64_t at, int64_t length) {
          copy(x, columns.from_column(at), n_, length);
        });
      }
    });
  }

  const int lead_;
  // The batch's shape, with 1 on the axes that share an a.
  Dims distinct_;
  Grid matrices_, sharers_;
  int64_t columns_, own_bytes_, each_task_, tile_size_;
  int tile_, tile_lead_;
  bool is_transposed_;
  double cycles_;
  Tasks tasks_, tiles_;
};

template <class T>
std::unique_ptr<Executable> quicker_method(const RoutineKernel& kernel) {
  auto by_lapack = std::make_unique<ByLapack<T>>(kernel);
  if (kernel.inputs[0].shape.back() > LaneSteps::kMostOrder) return by_lapack;
  auto in_lanes = std::make_unique<InLanes<T>>(kernel);
  if (in_lanes->cycles() < by_lapack->cycles()) return in_lanes;
  return by_lapack;
}

}  // namespace

std::unique_ptr<Executable> make_solve(const RoutineKernel& kernel) {
  return for_dtype(kernel.out.access.dtype, [&]<class T>(T) { return quicker_method<T>(kernel); });
}

}  // namespace suanzi::cpu::linalg
