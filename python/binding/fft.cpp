#include "suanzi/fft.hpp"

#include "families.hpp"

namespace suanzi::python {

SUANZI_CONVERT(fft::Norm, "Literal['backward', 'ortho', 'forward']");

fft::Norm Convert<fft::Norm>::read(const Argument& argument) {
  const std::string_view name = python::read<std::optional<std::string_view>>(argument).value_or("backward");
  if (name == "backward") return fft::Norm::backward;
  if (name == "ortho") return fft::Norm::ortho;
  if (name == "forward") return fft::Norm::forward;
  refuse(ErrorKind::invalid_argument,
         "norm is " + repr_of(argument.object) + "; it must be None, 'backward', 'ortho' or 'forward'");
}

namespace {

// A given length may make a long transform of a short input.
template <auto kTransform, class Length, class Axis>
Tensor unlocked(const Tensor& x, Length length, Axis axis, fft::Norm norm, const Tensor& out) {
  const Unlocked unlocked(length.has_value() || is_large(x));
  return kTransform(x, length, axis, norm, out);
}

template <auto kOne, auto kTwo, auto kAny>
void add_transforms(const Module& submodule, const std::string& name, const std::string& summary,
                    const std::string& details) {
  using Lengths = const std::optional<Dims>&;
  const std::string rest = ", norm=None, *, out=None)";
  const auto doc = [&](const char* where, const char* length) {
    return summary + " " + where + ".\n\n" + details + "\nThe input is cut or padded with zeros to fit a signal of " +
           length + " points.\n`norm` names the direction that is divided by their number: 'backward' (the default), " +
           "'forward',\nor 'ortho' to divide both by its square root.";
  };
  submodule.def<unlocked<kOne, std::optional<int64_t>, int64_t>>(name + "(x, n=None, axis=-1" + rest,
                                                                 doc("along one axis", "`n`"), Unlock::never);
  submodule.def<unlocked<kTwo, Lengths, const Axes&>>(name + "2(x, s=None, axes=(-2, -1)" + rest,
                                                      doc("over two axes", "`s`"), Unlock::never);
  submodule.def<unlocked<kAny, Lengths, const Axes&>>(name + "n(x, s=None, axes=None" + rest,
                                                      doc("over any axes, all by default", "`s`"), Unlock::never);
}

template <auto kFrequencies>
Tensor frequencies(int64_t n, double d, std::optional<DType> dtype, Device device) {
  return kFrequencies(n, d, dtype.value_or(DType::float64), device);
}

}  // namespace

void add_fft(const Module& submodule) {
  add_transforms<fft::fft, fft::fft2, fft::fftn>(submodule, "fft", "The discrete Fourier transform",
                                                 "Element k is the sum of x[j] exp(-2 pi i j k / n).");
  add_transforms<fft::ifft, fft::ifft2, fft::ifftn>(submodule, "ifft", "The inverse discrete Fourier transform",
                                                    "Element j is the mean of x[k] exp(2 pi i j k / n).");
  add_transforms<fft::rfft, fft::rfft2, fft::rfftn>(
      submodule, "rfft", "The discrete Fourier transform of real numbers",
      "The last of the axes keeps its n // 2 + 1 frequencies that are not negative.");
  add_transforms<fft::irfft, fft::irfft2, fft::irfftn>(
      submodule, "irfft", "The real signal that has a half spectrum",
      "By default, m frequencies on the last of the axes give 2 (m - 1) points.");
  submodule.def<fft::fftshift>("fftshift(x, axes=None)", "Moves the zero frequency to the middle of each axis.");
  submodule.def<fft::ifftshift>("ifftshift(x, axes=None)", "The inverse of fftshift.");
  submodule.def<frequencies<fft::fftfreq>>("fftfreq(n, d=1.0, *, dtype=None, device=None)",
                                           "The frequencies of fft's result, for n points that are d apart.",
                                           Unlock::always);
  submodule.def<frequencies<fft::rfftfreq>>("rfftfreq(n, d=1.0, *, dtype=None, device=None)",
                                            "The frequencies of rfft's result, for n points that are d apart.",
                                            Unlock::always);
}

}  // namespace suanzi::python
