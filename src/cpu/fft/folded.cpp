#include <algorithm>

#include "core/layout.hpp"
#include "cpu/fft/table.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

// Reads a dense line as a sequence of vectors and transforms that, which leaves one stage to do between the lanes.
class Folded final : public Transform {
 public:
  explicit Folded(const Spec& spec)
      : steps_(*spec.steps),
        sign_(spec.sign),
        vectors_(spec.length / steps_.lanes),
        line_bytes_(spec.sequence_bytes()),
        group_(std::max<int64_t>(1, kGroupBytes / line_bytes_)),
        inner_(make_transform(spec.with(vectors_, Direction::across))),
        twiddles_(steps_.dtype, (steps_.lanes + ceil_divide(vectors_, steps_.lanes)) * (steps_.lanes - 1)) {
    const int lanes = steps_.lanes;
    int64_t index = 0;
    for (int64_t j = 1; j < lanes; ++j) {
      for (int k = 0; k < lanes; ++k) twiddles_.set_root(index++, sign_, j * k, spec.length);
    }
    for (int64_t run = 0; run < vectors_; run += lanes) {
      const int64_t first = std::min(run, vectors_ - lanes);
      for (int j = 1; j < lanes; ++j) twiddles_.set_root(index++, sign_, j * first, spec.length);
    }
    scratch_bytes_ = group_ * line_bytes_ + inner_->scratch_bytes();
    table_bytes_ = twiddles_.bytes() + inner_->table_bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const Sequences lines{in.data, steps_.vector_bytes, in.next}, work{scratch, steps_.vector_bytes, line_bytes_};
    for (int64_t i = 0; i < count; i += group_) {
      const int64_t now = std::min(count - i, group_);
      inner_->run(lines.from(i), work, now, 1, scratch + group_ * line_bytes_);
      steps_.unfold(work, out.from(i), now, vectors_, twiddles_.at(0), sign_, scale,
                    i + now < count ? in.from(i + now) : Sequences{});
    }
  }

 private:
  // Short lines go several at a time, to share the cost of a call.
  static constexpr int64_t kGroupBytes = 4096;

  const Steps& steps_;
  const int sign_;
  const int64_t vectors_;
  const int64_t line_bytes_;
  const int64_t group_;
  const std::unique_ptr<Transform> inner_;
  Table twiddles_;
};

}  // namespace

std::unique_ptr<Transform> make_folded(const Spec& spec) { return std::make_unique<Folded>(spec); }

}  // namespace suanzi::cpu::fft
