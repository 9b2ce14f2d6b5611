#include <complex>

#include "core/layout.hpp"
#include "cpu/executables.hpp"
#include "cpu/thread_pool.hpp"

namespace suanzi::cpu {
namespace {

template <class T>
class Matmul final : public Executable {
 public:
  explicit Matmul(const MatmulKernel& kernel) : kernel_(kernel) {}

  void run(const Frame& frame) const override {
    const int rows = kernel_.batch.size(), columns = rows + 1;
    const Dims &a_strides = kernel_.a.strides, &b_strides = kernel_.b.strides, &out_strides = kernel_.out.strides;
    parallel_for(element_count(kernel_.batch) * kernel_.m, [&](int64_t task) {
      const int64_t i = task % kernel_.m;
      const T* a = first_of(frame, kernel_.a, task / kernel_.m) + i * a_strides[rows];
      const T* b = first_of(frame, kernel_.b, task / kernel_.m);
      T* out = first_of(frame, kernel_.out, task / kernel_.m) + i * out_strides[rows];
      for (int64_t j = 0; j < kernel_.n; ++j) {
        T sum = 0;
        for (int64_t p = 0; p < kernel_.k; ++p) {
          sum += a[p * a_strides[columns]] * b[p * b_strides[rows] + j * b_strides[columns]];
        }
        out[j * out_strides[columns]] = sum;
      }
    });
  }

 private:
  T* first_of(const Frame& frame, const Access& access, int64_t matrix) const {
    T* first = reinterpret_cast<T*>(frame.address(access));
    for (int axis = kernel_.batch.size() - 1; axis >= 0; --axis) {
      first += matrix % kernel_.batch[axis] * access.strides[axis];
      matrix /= kernel_.batch[axis];
    }
    return first;
  }

  MatmulKernel kernel_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(const MatmulKernel& kernel) {
  switch (kernel.out.dtype) {
    case DType::float32:
      return std::make_unique<Matmul<float>>(kernel);
    case DType::float64:
      return std::make_unique<Matmul<double>>(kernel);
    case DType::complex64:
      return std::make_unique<Matmul<std::complex<float>>>(kernel);
    default:
      return std::make_unique<Matmul<std::complex<double>>>(kernel);
  }
}

}  // namespace suanzi::cpu
