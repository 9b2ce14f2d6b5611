#include <algorithm>
#include <cmath>

#include "core/layout.hpp"
#include "cpu/fft/pass.hpp"
#include "cpu/fft/table.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

// Reads a line as a matrix. Its columns are transformed, twiddled and written as rows; then the new columns are
// transformed where they are.
class FourStep final : public Transform {
 public:
  FourStep(const Spec& spec, int64_t rows)
      : steps_(*spec.steps),
        rows_(rows),
        columns_(spec.length / rows),
        line_bytes_(spec.sequence_bytes()),
        first_(pass_of(spec, rows_, columns_, {rows_, 1})),
        second_(pass_of(spec, columns_, rows_, {1, rows_})),
        group_(static_cast<int64_t>(std::ceil(std::sqrt(columns_)))),
        groups_(ceil_divide(columns_, group_ * steps_.lanes)),
        lane_factors_(steps_.dtype, groups_ * rows_ * steps_.lanes),
        block_factors_(steps_.dtype, group_ * rows_) {
    // A twiddle is the product of two: its lane's in the first block of its group, and its block's within a group.
    const int lanes = steps_.lanes;
    for_each_piece(groups_ * rows_, spec.threaded, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        for (int lane = 0; lane < lanes; ++lane) {
          const int64_t column = i / rows_ * group_ * lanes + lane;
          lane_factors_.set_root(i * lanes + lane, spec.sign, i % rows_ * column, spec.length);
        }
      }
    });
    for_each_piece(group_ * rows_, spec.threaded, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        block_factors_.set_root(i, spec.sign, i % rows_ * (i / rows_ * lanes), spec.length);
      }
    });
    scratch_bytes_ = line_bytes_ + std::max(first_.scratch_bytes(), second_.scratch_bytes());
    table_bytes_ = lane_factors_.bytes() + block_factors_.bytes() + first_.table_bytes() + second_.table_bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const auto twist = [&](const Sequences& vectors, int64_t block) {
      steps_.twist(vectors, rows_, lane_factors_.at(block / group_ * rows_ * steps_.lanes),
                   block_factors_.at(block % group_ * rows_));
    };
    const Pass::Finish finish = twist;
    for (int64_t i = 0; i < count; ++i) {
      std::byte* const middle = in.data == out.data ? scratch : out.from(i).data;
      first_.run(in.from(i).data, middle, 1, scratch + line_bytes_, &finish);
      second_.run(middle, out.from(i).data, scale, scratch + line_bytes_);
    }
  }

 private:
  static Pass pass_of(const Spec& spec, int64_t length, int64_t lines, const Dims& out_strides) {
    const DType dtype = spec.steps->dtype;
    return Pass({.in = {dtype, {lines, length}, {1, lines}},
                 .out = {dtype, {lines, length}, out_strides},
                 .axis = 1,
                 .sign = spec.sign,
                 .threaded = spec.threaded,
                 .is_nested = true});
  }

  const Steps& steps_;
  const int64_t rows_;
  const int64_t columns_;
  const int64_t line_bytes_;
  const Pass first_;
  const Pass second_;
  // The blocks of lanes are in groups of a size that makes the two tables equally short.
  const int64_t group_;
  const int64_t groups_;
  Table lane_factors_;
  Table block_factors_;
};

}  // namespace

std::unique_ptr<Transform> make_four_step(const Spec& spec, int64_t first_length) {
  return std::make_unique<FourStep>(spec, first_length);
}

}  // namespace suanzi::cpu::fft
