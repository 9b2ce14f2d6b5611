#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/layout.hpp"
#include "cpu/grid.hpp"
#include "cpu/linalg/hessenberg_qr.hpp"
#include "cpu/linalg/matrices.hpp"
#include "cpu/matmul/tasks.hpp"
#include "cpu/thread_pool.hpp"
#include "ir/routine.hpp"

// Groups of small matrices go through the SIMD lanes. The rest, and those that the lanes hand back, go to LAPACK.
namespace suanzi::cpu::linalg {
namespace {

using matmul::kLineBytes;
using matmul::Tasks;

// LAPACK comes here with each product, which is often enough for Ctrl-C.
void for_each_part(int64_t count, FunctionRef<void(int64_t)> task) {
  allow_interrupt();
  parallel_for(count, task);
}

// Gives LAPACK's vector, whose norm is 1, the routine's phase.
template <class Complex, class Entry>
void write_vector(Strided<Complex> to, int n, const Entry& entry) {
  using Part = typename Complex::value_type;
  const auto square = [&](int i) { return std::pow(entry(i).real(), 2) + std::pow(entry(i).imag(), 2); };
  double largest = 0;
  for (int i = 0; i < n; ++i) largest = std::max(largest, square(i));
  int anchor = 0;
  while (square(anchor) < kEigAnchor * largest) ++anchor;
  const Part modulus = std::abs(entry(anchor));
  const Complex turn = std::conj(entry(anchor)) / modulus;
  for (int i = 0; i < n; ++i) to(i, 0) = i == anchor ? modulus : entry(i) * turn + Complex();
}

template <class T>
class Eig final : public Executable {
 public:
  explicit Eig(const RoutineKernel& kernel)
      : in_(kernel.inputs[0]),
        out_(kernel.out),
        n_(static_cast<int>(in_.shape.back())),
        lead_(lead_for<T>(n_)),
        vectors_(kernel.attributes[0] != 0),
        grid_(batch_of(in_.shape), {batch_of(in_.access.strides), batch_of(out_.access.strides)}),
        steps_(lane_steps(in_.access.dtype)),
        matrix_bytes_(int64_t{lead_} * n_ * sizeof(T)),
        work_bytes_(Lapack::geev_work_bytes(n_, vectors_)) {
    const double n = n_, weight = (kParts<T> == 2 ? 2.5 : 1) * (vectors_ ? 1 : 0.6);
    const double lapack_cycles = 1800 + weight * n * n * (360 + 4 * n);
    const double group_cycles = weight * n * n * (300 + 0.4 * n * n);
    const int64_t count = grid_.size(), groups = ceil_divide(count, steps_.lanes);
    in_lanes_ = n_ <= LaneSteps::kMostOrder && groups * group_cycles < count * lapack_cycles;

    const int64_t lapack_bytes = (vectors_ ? 2 : 1) * matrix_bytes_ + round_up(work_bytes_, kLineBytes) +
                                 n_ * static_cast<int64_t>(sizeof(Complex) + sizeof(int));
    if (in_lanes_) {
      const int64_t vectors = (kParts<T> * n_ + 2 * (1 + n_) + 1) * n_ + LaneSteps::eig_work_vectors(n_);
      const int64_t lane_bytes = vectors * steps_.lanes * sizeof(Part);
      tasks_ = Tasks(groups, groups * group_cycles, std::max(lane_bytes, lapack_bytes));
    } else {
      tasks_ = Tasks(count, count * lapack_cycles, lapack_bytes);
    }
  }

  size_t scratch_bytes() const override { return tasks_.scratch_bytes(); }

  void run(const Frame& frame) const override {
    const Job start = {Strided<T>::first_of(in_, frame), Strided<Complex>::first_of(out_, frame), 0};
    if (!in_lanes_) {
      // Before any slow work.
      Grid::Walk walk(grid_, 0);
      for (int64_t position = 0; position < grid_.size(); ++position) require_finite(next_job(start, walk, position));
    }
    tasks_.run(static_cast<std::byte*>(frame.scratch), [&](int64_t first, int64_t end, std::byte* memory) {
      const int size = in_lanes_ ? steps_.lanes : 1;
      Grid::Walk walk(grid_, first * size);
      for (int64_t position = first * size; position < end * size; position += size) {
        const int count = static_cast<int>(std::min<int64_t>(size, grid_.size() - position));
        Job jobs[kMostLanes];
        for (int lane = 0; lane < count; ++lane) jobs[lane] = next_job(start, walk, position + lane);
        const uint64_t left = in_lanes_ ? by_lanes(jobs, count, memory) : 1;
        for (int lane = 0; lane < count; ++lane) {
          if ((left >> lane & 1) != 0) by_lapack(jobs[lane], memory);
        }
      }
    });
  }

 private:
  using Lapack = lapack::Routines<T>;
  using Part = Real<T>;
  using Complex = std::complex<Part>;

  struct Job {
    Strided<T> a;
    Strided<Complex> result;
    int64_t position;
  };

  static Job next_job(const Job& start, Grid::Walk& walk, int64_t position) {
    const Job job = {start.a.moved(walk[0]), start.result.moved(walk[1]), position};
    walk.next();
    return job;
  }

  void require_finite(const Job& job) const {
    if (!job.a.is_finite(n_)) refuse_matrix(ErrorKind::invalid_argument, batch_of(in_.shape), job.position, kNotFinite);
  }

  // Returns the lanes that are still to do.
  uint64_t by_lanes(const Job* jobs, int count, std::byte* memory) const {
    const int n = n_, lanes = steps_.lanes;
    const Packed<T> a = {reinterpret_cast<Part*>(memory), n, n, lanes};
    const Packed<Complex> result = {a.data + a.numbers(), vectors_ ? 1 + n : 1, n, lanes};
    const Packed<Part> places = {result.data + result.numbers(), 1, n, lanes};
    if (count < lanes) std::fill_n(a.data, a.numbers(), Part(0));
    for (int lane = 0; lane < count; ++lane) a.put(lane, jobs[lane].a, 0, n);
    const uint64_t left = steps_.eig(n, vectors_, a.data, result.data, places.data, places.data + places.numbers());
    for (int lane = 0; lane < count; ++lane) {
      for (int j = 0; j < n && (left >> lane & 1) == 0; ++j) {
        const Strided<Complex> column = jobs[lane].result.from_column(static_cast<int>(places.get(0, j, lane)));
        for (int i = 0; i < result.rows; ++i) column(i, 0) = result.get(i, j, lane);
      }
    }
    return left;
  }

  void by_lapack(const Job& job, std::byte* memory) const {
    if (in_lanes_) require_finite(job);
    allow_interrupt();
    const lapack::Columns<T> a = {reinterpret_cast<T*>(memory), lead_};
    const lapack::Columns<T> v = {vectors_ ? &a(0, n_) : nullptr, lead_};
    std::byte* const work = memory + (vectors_ ? 2 : 1) * matrix_bytes_;
    auto* const values = reinterpret_cast<Complex*>(work + round_up(work_bytes_, kLineBytes));
    int* const order = reinterpret_cast<int*>(values + n_);
    copy(strided(a), job.a, n_, n_);
    if (!Lapack::geev(n_, a, values, v, work, work_bytes_, for_each_part, iterate_qr<Part>)) {
      refuse_matrix(ErrorKind::not_converged, batch_of(in_.shape), job.position,
                    "made the QR algorithm fail to converge");
    }

    std::iota(order, order + n_, 0);
    const auto key = [&](int j) { return std::tuple(values[j].real(), values[j].imag(), j); };
    std::sort(order, order + n_, [&](int i, int j) { return key(i) < key(j); });
    for (int place = 0; place < n_; ++place) {
      const int j = order[place];
      job.result(0, place) = values[j] + Complex();
      if (!vectors_) continue;
      const Part side = kParts<T> == 2 ? 0 : values[j].imag();
      write_vector(job.result.from_column(place).moved(job.result.row), n_, [&](int i) {
        if (side == 0) return Complex(v(i, j));
        const int first = side > 0 ? j : j - 1;
        return Complex(std::real(v(i, first)), std::copysign(Part(1), side) * std::real(v(i, first + 1)));
      });
    }
  }

  const RoutineKernel::Argument in_, out_;
  const int n_, lead_;
  const bool vectors_;
  const Grid grid_;
  const LaneSteps& steps_;
  const int64_t matrix_bytes_, work_bytes_;
  bool in_lanes_;
  Tasks tasks_;
};

}  // namespace

std::unique_ptr<Executable> make_eig(const RoutineKernel& kernel) {
  return for_dtype(kernel.inputs[0].access.dtype,
                   [&]<class T>(T) -> std::unique_ptr<Executable> { return std::make_unique<Eig<T>>(kernel); });
}

}  // namespace suanzi::cpu::linalg
