// The Fourier transforms.

#include "api/c/arguments.hpp"
#include "suanzi/fft.hpp"

using namespace suanzi;
using namespace suanzi::c;

namespace {

static_assert(SUANZI_FFT_FORWARD == static_cast<int>(fft::Norm::forward));

using Transform = Tensor (*)(const Tensor&, const std::optional<Dims>&, const Axes&, fft::Norm, const Tensor&);

// With null `axes`, the last `count` are meant.
suanzi_status transform(const char* name, Transform function, suanzi_tensor x, const int64_t* lengths,
                        const int64_t* axes, int count, suanzi_fft_norm norm, suanzi_tensor* out) {
  return produce(name, out, [&] {
    const Tensor& input = tensor_of("x", x);
    require_enumerator("norm", norm, SUANZI_FFT_FORWARD);
    if (count < 1 || count > input.ndim()) {
      fail(ErrorKind::invalid_argument, "cannot transform ", count, " axes of shape ", input.shape());
    }
    return function(input, lengths == nullptr ? Dims::filled(count, -1) : dims_of("lengths", lengths, count),
                    axes == nullptr ? Axes() : Axes(dims_of("axes", axes, count)), static_cast<fft::Norm>(norm), {});
  });
}

}  // namespace

#define DEFINE_TRANSFORMS(name)                                                                           \
  suanzi_status suanzi_##name##2(suanzi_tensor x, suanzi_fft_norm norm, suanzi_tensor * out) {            \
    return transform(__func__, fft::name##n, x, nullptr, nullptr, 2, norm, out);                          \
  }                                                                                                       \
  suanzi_status suanzi_##name##n(suanzi_tensor x, const int64_t* lengths, const int64_t* axes, int count, \
                                 suanzi_fft_norm norm, suanzi_tensor* out) {                              \
    return transform(__func__, fft::name##n, x, lengths, axes, count, norm, out);                         \
  }
DEFINE_TRANSFORMS(fft)
DEFINE_TRANSFORMS(ifft)
DEFINE_TRANSFORMS(rfft)
DEFINE_TRANSFORMS(irfft)

#define DEFINE_SHIFT(name)                                                                             \
  suanzi_status suanzi_##name(suanzi_tensor x, const int64_t* axes, int count, suanzi_tensor* out) {   \
    return produce(__func__, out, [&] { return fft::name(tensor_of("x", x), axes_of(axes, count)); }); \
  }
DEFINE_SHIFT(fftshift)
DEFINE_SHIFT(ifftshift)

#define DEFINE_FREQUENCIES(name)                                                                                   \
  suanzi_status suanzi_##name(int64_t n, double d, suanzi_dtype dtype, suanzi_device device, suanzi_tensor* out) { \
    return produce(__func__, out, [&] { return fft::name(n, d, dtype_of(dtype), device_of(device)); });            \
  }
DEFINE_FREQUENCIES(fftfreq)
DEFINE_FREQUENCIES(rfftfreq)
