// The Fourier transforms.

#include "check.h"

static void two_axes(suanzi_tensor x) {
  suanzi_tensor spectrum = GET(fft2, x, SUANZI_FFT_BACKWARD);
  EXPECT(spectrum, INTS(2, 4), VALUES(36, 0, -4, 4, -4, 0, -4, -4, -16, 0, 0, 0, 0, 0, 0, 0));
  EXPECT(GET(ifft2, spectrum, SUANZI_FFT_BACKWARD), INTS(2, 4), VALUES(1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0));
  suanzi_tensor half = GET(rfft2, x, SUANZI_FFT_FORWARD);
  EXPECT(half, INTS(2, 3), VALUES(4.5, 0, -0.5, 0.5, -0.5, 0, -2, 0, 0, 0, 0, 0));
  EXPECT(GET(irfft2, half, SUANZI_FFT_FORWARD), INTS(2, 4), VALUES(1, 2, 3, 4, 5, 6, 7, 8));
}

static void any_axes(suanzi_tensor x) {
  EXPECT(GET(fftn, x, ARRAY(2), nullptr, 1, SUANZI_FFT_BACKWARD), INTS(2, 2), VALUES(3, 0, -1, 0, 11, 0, -1, 0));
  EXPECT(GET(ifftn, VECTOR(0, 2), ARRAY(4), INTS(0), SUANZI_FFT_ORTHO), INTS(4), VALUES(1, 0, 0, 1, -1, 0, 0, -1));
  suanzi_tensor half = GET(rfftn, x, nullptr, INTS(0), SUANZI_FFT_BACKWARD);
  EXPECT(half, INTS(2, 4), VALUES(6, 0, 8, 0, 10, 0, 12, 0, -4, 0, -4, 0, -4, 0, -4, 0));
  EXPECT(GET(irfftn, half, nullptr, INTS(0), SUANZI_FFT_BACKWARD), INTS(2, 4), VALUES(1, 2, 3, 4, 5, 6, 7, 8));
}

static void frequencies(void) {
  suanzi_tensor centred = GET(fftshift, GET(fftfreq, 5, 0.2, SUANZI_FLOAT64, CPU), NONE);
  EXPECT(centred, INTS(5), VALUES(-2, -1, 0, 1, 2));
  EXPECT(GET(ifftshift, centred, INTS(0)), INTS(5), VALUES(0, 1, 2, -2, -1));
  EXPECT(GET(rfftfreq, 4, 1, SUANZI_FLOAT64, CPU), INTS(3), VALUES(0, 0.25, 0.5));
}

static void refusals(suanzi_tensor x) {
  suanzi_tensor out = nullptr;
  CHECK(suanzi_fft2(VECTOR(1, 2), SUANZI_FFT_BACKWARD, &out) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_fft2(x, (suanzi_fft_norm)3, &out) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_fftn(x, ARRAY(0), nullptr, 1, SUANZI_FFT_BACKWARD, &out) == SUANZI_STATUS_INVALID_ARGUMENT);
  CHECK(suanzi_rfft2(GET(fft2, x, SUANZI_FFT_ORTHO), SUANZI_FFT_ORTHO, &out) == SUANZI_STATUS_TYPE_MISMATCH);
  CHECK(out == nullptr);
}

void test_fourier(void) {
  suanzi_tensor x = tensor(INTS(2, 4), VALUES(1, 2, 3, 4, 5, 6, 7, 8));
  two_axes(x);
  any_axes(x);
  frequencies();
  refusals(x);
}
