#include <algorithm>
#include <cstring>

#include "cpu/fft/table.hpp"
#include "cpu/fft/transform.hpp"

namespace suanzi::cpu::fft {
namespace {

Spec inverse_of(Spec spec) {
  spec.sign = -spec.sign;
  return spec;
}

// As j k = (j^2 + k^2 - (k - j)^2) / 2, a transform is a convolution with a chirp, between two products with one.
// The convolution may be padded to any length, and so to one that has small factors only.
class Bluestein final : public Transform {
 public:
  Bluestein(const Spec& spec, int64_t padded_length)
      : padded_(spec.with(padded_length, spec.direction)),
        length_(spec.length),
        multiply_(spec.direction == Direction::across ? spec.steps->multiply_across : spec.steps->multiply_along),
        forward_(make_transform(padded_)),
        backward_(make_transform(inverse_of(padded_))),
        chirp_(spec.steps->dtype, length_),
        filter_(spec.steps->dtype, padded_length) {
    fill_tables();
    scratch_bytes_ = 2 * padded_.sequence_bytes() + forward_->scratch_bytes();
    table_bytes_ = chirp_.bytes() + filter_.bytes() + forward_->table_bytes() + backward_->table_bytes();
  }

  void run(const Sequences& in, const Sequences& out, int64_t count, double scale, std::byte* scratch) const override {
    const int64_t step = padded_.element_bytes(), bytes = padded_.sequence_bytes();
    const Sequences signal{scratch, step, 0}, spectrum{scratch + bytes, step, 0};
    for (int64_t i = 0; i < count; ++i) {
      multiply(in.from(i), signal, length_, chirp_, 1);
      for_each_piece(padded_.length - length_, padded_.threaded, [&](int64_t begin, int64_t end) {
        std::memset(signal.from(0, length_ + begin).data, 0, (end - begin) * step);
      });
      forward_->run(signal, spectrum, 1, 1, scratch + 2 * bytes);
      multiply(spectrum, spectrum, padded_.length, filter_, 1);
      backward_->run(spectrum, signal, 1, 1, scratch + 2 * bytes);
      multiply(signal, out.from(i), length_, chirp_, scale);
    }
  }

 private:
  void multiply(const Sequences& in, const Sequences& out, int64_t length, const Table& factors, double scale) const {
    for_each_piece(length, padded_.threaded, [&](int64_t begin, int64_t end) {
      multiply_(in.from(0, begin), out.from(0, begin), end - begin, factors.at(begin), scale);
    });
  }

  // The filter is the spectrum of the conjugate chirp, which is taken in double precision for either dtype.
  void fill_tables() {
    const int64_t padded = padded_.length;
    const Spec precise{&steps_for(DType::complex128), padded, padded_.sign, Direction::along, padded_.threaded};
    const std::unique_ptr<Transform> transform = make_transform(precise);
    Table signal(DType::complex128, padded);
    std::memset(signal.at(0), 0, signal.bytes());
    for_each_piece(length_, padded_.threaded, [&](int64_t begin, int64_t end) {
      __extension__ using Wide = unsigned __int128;
      for (int64_t j = begin; j < end; ++j) {
        const Root root = unit_root(static_cast<int64_t>(Wide(j) * j % Wide(2 * length_)), 2 * length_);
        chirp_.set(j, root.cosine, padded_.sign * root.sine);
        for (int64_t at : {j, (padded - j) % padded}) signal.set(at, root.cosine, -padded_.sign * root.sine);
      }
    });
    Allocation scratch;
    scratch.acquire(host_allocator(), transform->scratch_bytes());
    const Sequences line{signal.at(0), precise.element_bytes(), 0};
    transform->run(line, line, 1, 1 / static_cast<double>(padded), static_cast<std::byte*>(scratch.get()));
    const auto* spectrum = reinterpret_cast<const std::complex<double>*>(signal.at(0));
    for (int64_t k = 0; k < padded; ++k) filter_.set(k, spectrum[k].real(), spectrum[k].imag());
  }

  const Spec padded_;
  const int64_t length_;
  const Steps::Multiply multiply_;
  const std::unique_ptr<Transform> forward_;
  const std::unique_ptr<Transform> backward_;
  Table chirp_;
  Table filter_;
};

}  // namespace

std::unique_ptr<Transform> make_bluestein(const Spec& spec, int64_t padded_length) {
  return std::make_unique<Bluestein>(spec, padded_length);
}

}  // namespace suanzi::cpu::fft
