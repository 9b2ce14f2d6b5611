#pragma once

#include <optional>

#include "suanzi/tensor.hpp"

// Discrete Fourier transforms of any length, with NumPy's names and arguments. Half types are computed and returned in
// single precision, and bool and integers in double.
namespace suanzi::fft {

// Which direction is divided by the number of points. `ortho` divides both by its square root.
enum class Norm : uint8_t { backward, ortho, forward };

// `n` is the length of the signal. The input is cut, or padded with zeros, to fit it.
SUANZI_API Tensor fft(const Tensor& x, std::optional<int64_t> n = {}, int64_t axis = -1, Norm norm = Norm::backward,
                      const Tensor& out = {});
SUANZI_API Tensor ifft(const Tensor& x, std::optional<int64_t> n = {}, int64_t axis = -1, Norm norm = Norm::backward,
                       const Tensor& out = {});
// The n / 2 + 1 frequencies of a real signal that are not negative.
SUANZI_API Tensor rfft(const Tensor& x, std::optional<int64_t> n = {}, int64_t axis = -1, Norm norm = Norm::backward,
                       const Tensor& out = {});
// Its inverse. By default m frequencies give 2 (m - 1) points.
SUANZI_API Tensor irfft(const Tensor& x, std::optional<int64_t> n = {}, int64_t axis = -1, Norm norm = Norm::backward,
                        const Tensor& out = {});

// `s` has an `n` for each axis, or -1 for its default. Without `axes`, it applies to the last ones. The real
// transforms halve the last of `axes`.
#define SUANZI_FOURIER(name, ...)                                                                            \
  SUANZI_API Tensor name(const Tensor& x, const std::optional<Dims>& s = {}, const Axes& axes = __VA_ARGS__, \
                         Norm norm = Norm::backward, const Tensor& out = {})
SUANZI_FOURIER(fft2, {-2, -1});
SUANZI_FOURIER(ifft2, {-2, -1});
SUANZI_FOURIER(rfft2, {-2, -1});
SUANZI_FOURIER(irfft2, {-2, -1});
SUANZI_FOURIER(fftn, {});
SUANZI_FOURIER(ifftn, {});
SUANZI_FOURIER(rfftn, {});
SUANZI_FOURIER(irfftn, {});
#undef SUANZI_FOURIER

// Moves the zero frequency to the middle, and back.
SUANZI_API Tensor fftshift(const Tensor& x, const Axes& axes = {});
SUANZI_API Tensor ifftshift(const Tensor& x, const Axes& axes = {});

// The frequencies of fft's and rfft's results, in cycles per unit, for n points that are `d` apart.
SUANZI_API Tensor fftfreq(int64_t n, double d = 1, DType dtype = DType::float64, Device device = {});
SUANZI_API Tensor rfftfreq(int64_t n, double d = 1, DType dtype = DType::float64, Device device = {});

}  // namespace suanzi::fft
