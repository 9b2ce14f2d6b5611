#include <algorithm>
#include <optional>

#include "cpu/fft/root_runs.hpp"
#include "cpu/fft/table.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

// A real transform of even length, by a complex one of half that. Two lines are never packed into one instead, as the
// rounding errors and the NaNs of each would reach the other.
class Real final : public Transform {
 public:
  explicit Real(const Spec& spec)
      : spec_(spec),
        group_(std::max<int64_t>(1, kGroupBytes / spec.sequence_bytes())),
        untangle_(spec.direction == Direction::across ? spec.steps->untangle_across : spec.steps->untangle_along),
        inner_(make_transform(spec.with(spec.length, spec.direction))) {
    const int64_t count = spec.length / 2 + 1;
    // A quarter of a turn more is the factor sign i.
    const int64_t first = spec.length, turn = 4 * spec.length;
    if (spec.direction == Direction::along && count * spec.element_bytes() > kMostTableBytes) {
      table_bytes_ = runs_.emplace(spec.sign, first, 2, count, turn).bytes();
    } else {
      table_bytes_ = factors_.emplace(spec.steps->dtype, count).bytes();
      for_each_piece(count, spec.threaded, [&](int64_t begin, int64_t end) {
        for (int64_t k = begin; k < end; ++k) factors_->set_root(k, spec.sign, first + 2 * k, turn);
      });
    }
    scratch_bytes_ = group_ * spec.sequence_bytes() + inner_->scratch_bytes();
    table_bytes_ += inner_->table_bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const Sequences packed{scratch, spec_.element_bytes(), spec_.sequence_bytes()};
    std::byte* const rest = packed.from(group_).data;
    for (int64_t i = 0; i < count; i += group_) {
      const int64_t now = std::min(count - i, group_);
      if (spec_.sign < 0) {
        inner_->run(in.from(i), packed, now, 1, rest);
        untangle(packed, out.from(i), now, scale);
      } else {
        untangle(in.from(i), packed, now, scale);
        inner_->run(packed, out.from(i), now, 1, rest);
      }
    }
  }

 private:
  // Short lines go several at a time, to share the cost of a call.
  static constexpr int64_t kGroupBytes = 4096;
  // A larger table would be read from main memory, and crowd other lengths' out of the cache of transforms.
  static constexpr int64_t kMostTableBytes = 4 << 20;

  void untangle(const Sequences& in, const Sequences& out, int64_t count, double scale) const {
    const auto apply = [&](int64_t begin, int64_t end, const std::byte* factors) {
      for (int64_t i = 0; i < count; ++i) {
        untangle_(in.from(i), out.from(i), spec_.length, begin, end, factors, spec_.sign, scale);
      }
    };
    for_each_piece(spec_.length / 2 + 1, spec_.threaded, [&](int64_t begin, int64_t end) {
      if (factors_) return apply(begin, end, factors_->at(begin));
      constexpr int64_t kRun = RootRuns::kRun;
      static_assert(kPieceElements % kRun == 0);
      alignas(64) std::byte factors[2 * kRun * sizeof(std::complex<double>)];
      for (int64_t stop = 0; begin < end; begin = stop) {
        // The last whole run takes what is left too, which may be less than a vector.
        stop = end - begin < 2 * kRun ? end : begin + kRun;
        for (int64_t k = begin; k < stop; k += kRun) {
          runs_->write(k / kRun, spec_.steps->dtype, factors + (k - begin) * spec_.element_bytes());
        }
        apply(begin, stop, factors);
      }
    });
  }

  const Spec spec_;
  const int64_t group_;
  const Steps::Untangle untangle_;
  const std::unique_ptr<Transform> inner_;
  // One of the two.
  std::optional<Table> factors_;
  std::optional<RootRuns> runs_;
};

}  // namespace

std::unique_ptr<Transform> make_real(const Spec& spec) { return std::make_unique<Real>(spec); }

}  // namespace suanzi::cpu::fft
