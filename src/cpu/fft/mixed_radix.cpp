#include <deque>
#include <vector>

#include "core/layout.hpp"
#include "cpu/fft/method.hpp"
#include "cpu/fft/table.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

// Cooley and Tukey's decimation in time, depth first, so that each part is finished while it is in the nearest cache.
// Only the first stage reads the input, and only the last writes the output.
class MixedRadix final : public Transform {
 public:
  explicit MixedRadix(const Spec& spec) : vector_bytes_(spec.steps->vector_bytes), bytes_(spec.length * vector_bytes_) {
    int64_t part = 1;
    for (int radix : radices_of(*spec.steps, spec.length)) {
      levels_.push_back({make_stage(spec, radix, part), part});
      part *= radix;
    }
    scratch_bytes_ = spec.sequence_bytes();
    for (const Table& table : tables_) table_bytes_ += table.bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const Level& top = levels_.back();
    if (levels_.size() == 1) return top.stage.run(top.stage, in, out, count, scale);
    const bool works_in_out = out.step == vector_bytes_ && out.data != in.data;
    for (int64_t i = 0; i < count; ++i) {
      std::byte* const result = out.from(i).data;
      std::byte* const work = works_in_out ? result : scratch;
      std::byte* const input = in.from(i).data;
      // Depth first, neighbours in the input are read far apart in time, and a long one would be fetched twice.
      const bool reads_first = bytes_ > kMostNearBytes && in.step == vector_bytes_;
      if (reads_first) run_first_stage(&levels_[1], input, work);
      combine(&top, reads_first ? nullptr : input, in.step, work, result, out.step, scale);
    }
  }

 private:
  // With its result, so long an input fits the first cache.
  static constexpr int64_t kMostNearBytes = 16 << 10;

  // It joins `radix` transforms of length `part` into one.
  struct Level {
    Stage stage;
    int64_t part;
  };

  Stage make_stage(const Spec& spec, int radix, int64_t part) {
    const Steps& steps = *spec.steps;
    const bool is_twiddled = part > 1;
    Stage stage{radix <= kLargestButterfly ? steps.butterflies[radix][is_twiddled] : nullptr, radix, spec.sign};
    if (is_twiddled) {
      Table& twiddles = tables_.emplace_back(steps.dtype, part * (radix - 1));
      for (int64_t k = 0, index = 0; k < part; ++k) {
        for (int j = 1; j < radix; ++j) twiddles.set_root(index++, spec.sign, j * k, part * radix);
      }
      stage.twiddles = twiddles.at(0);
    }
    if (stage.run == nullptr) {
      const int64_t pairs = radix / 2, padded = round_up(pairs, kRootGroup);
      Table& roots = tables_.emplace_back(steps.dtype, pairs * padded);
      for (int64_t k = 0; k < padded; ++k) {
        const int64_t first = k / kRootGroup * kRootGroup * pairs + k % kRootGroup;
        for (int64_t j = 0; j < pairs; ++j) roots.set_root(first + j * kRootGroup, 1, (j + 1) * (k + 1), radix);
      }
      stage.run = steps.odd_butterflies[is_twiddled];
      stage.roots = roots.at(0);
    }
    return stage;
  }

  // For the whole of a dense input, which it reads in order.
  void run_first_stage(const Level* level, std::byte* in, std::byte* work) const {
    const int radix = level->stage.radix;
    const int64_t part_bytes = level->part * vector_bytes_;
    if (level == &levels_.back()) {
      const Stage& first = levels_[0].stage;
      return first.run(first, {in, bytes_ / first.radix, vector_bytes_}, {work, vector_bytes_, part_bytes}, radix, 1);
    }
    const int64_t in_step = bytes_ / (level->part * radix);
    for (int j = 0; j < radix; ++j) run_first_stage(level + 1, in + j * in_step, work + j * part_bytes);
  }

  // Transforms every radix-th element into `work`, for each start, and joins those. Without `in`, the first stage's
  // results are in `work` already.
  void combine(const Level* level, std::byte* in, int64_t in_step, std::byte* work, std::byte* out, int64_t out_step,
               double scale) const {
    const Level* const below = level - 1;
    const int radix = level->stage.radix;
    const int64_t part_bytes = level->part * vector_bytes_;
    if (below == levels_.data()) {
      if (in != nullptr)
        below->stage.run(below->stage, {in, in_step * radix, in_step}, {work, vector_bytes_, part_bytes}, radix, 1);
    } else {
      for (int j = 0; j < radix; ++j) {
        std::byte* const part = work + j * part_bytes;
        combine(below, in == nullptr ? nullptr : in + j * in_step, in_step * radix, part, part, vector_bytes_, 1);
      }
    }
    level->stage.run(level->stage, {work, part_bytes, vector_bytes_}, {out, level->part * out_step, out_step},
                     level->part, scale);
  }

  const int64_t vector_bytes_;
  const int64_t bytes_;
  std::vector<Level> levels_;
  std::deque<Table> tables_;
};

}  // namespace

std::unique_ptr<Transform> make_mixed_radix(const Spec& spec) { return std::make_unique<MixedRadix>(spec); }

}  // namespace suanzi::cpu::fft
