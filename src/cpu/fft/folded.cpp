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
        is_short_(line_bytes_ <= kShortBytes),
        twiddles_(steps_.dtype, (steps_.lanes - 1) * (is_short_ ? 2 * round_up(vectors_, steps_.lanes)
                                                                : steps_.lanes + ceil_divide(vectors_, steps_.lanes))) {
    is_short_ ? fill_whole_twiddles(spec.length) : fill_factored_twiddles(spec.length);
    scratch_bytes_ = group_ * line_bytes_ + inner_->scratch_bytes();
    table_bytes_ = twiddles_.bytes() + inner_->table_bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const Sequences lines{in.data, steps_.vector_bytes, in.next}, work{scratch, steps_.vector_bytes, line_bytes_};
    for (int64_t i = 0; i < count; i += group_) {
      const int64_t now = std::min(count - i, group_);
      inner_->run(lines.from(i), work, now, 1, scratch + group_ * line_bytes_);
      const Steps::Unfold unfold = is_short_ ? steps_.unfold_short : steps_.unfold;
      unfold(work, out.from(i), now, vectors_, twiddles_.at(0), sign_, scale,
             i + now < count ? in.from(i + now) : Sequences{});
    }
  }

 private:
  // Short lines go several at a time, to share the cost of a call.
  static constexpr int64_t kGroupBytes = 4096;
  // A longer line's whole twiddles would push it out of the first cache.
  static constexpr int64_t kShortBytes = 8192;

  void fill_factored_twiddles(int64_t length) {
    const int lanes = steps_.lanes;
    int64_t index = 0;
    for (int64_t j = 1; j < lanes; ++j) {
      for (int k = 0; k < lanes; ++k) twiddles_.set_root(index++, sign_, j * k, length);
    }
    for (int64_t run = 0; run < vectors_; run += lanes) {
      const int64_t first = std::min(run, vectors_ - lanes);
      for (int j = 1; j < lanes; ++j) twiddles_.set_root(index++, sign_, j * first, length);
    }
  }

  void fill_whole_twiddles(int64_t length) {
    const int64_t lanes = steps_.lanes;
    for (int64_t run = 0, index = 0; run < vectors_; run += lanes) {
      for (int64_t j = 1; j < lanes; ++j, index += 2 * lanes) {
        for (int64_t k = 0; k < lanes; ++k) {
          const Root root = unit_root(j * (std::min(run, vectors_ - lanes) + k), length);
          twiddles_.set(index + k, root.cosine, root.cosine);
          twiddles_.set(index + lanes + k, sign_ * root.sine, sign_ * root.sine);
        }
      }
    }
  }

  const Steps& steps_;
  const int sign_;
  const int64_t vectors_;
  const int64_t line_bytes_;
  const int64_t group_;
  const std::unique_ptr<Transform> inner_;
  const bool is_short_;
  Table twiddles_;
};

}  // namespace

std::unique_ptr<Transform> make_folded(const Spec& spec) { return std::make_unique<Folded>(spec); }

}  // namespace suanzi::cpu::fft
