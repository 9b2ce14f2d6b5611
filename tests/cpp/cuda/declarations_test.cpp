// Our declarations of NVIDIA's functions and constants against the toolkit's own.
#include <gtest/gtest.h>

#include <type_traits>

#include "cuda/libraries.hpp"

#if __has_include(<cublas_api.h>)
#include <cublas_v2.h>
#include <cuda.h>
#include <cufftXt.h>
#include <cusolverDn.h>
#include <nvrtc.h>

namespace suanzi::cuda {
namespace {

// Whether two types are passed alike: our handles are void pointers, and our enumerations are ints.
template <class Ours, class Theirs>
constexpr bool is_alike() {
  if constexpr (std::is_same_v<Ours, Handle> && std::is_class_v<std::remove_pointer_t<Theirs>>) {
    return std::is_pointer_v<Theirs>;
  } else if constexpr (std::is_same_v<Ours, Handle*> && std::is_pointer_v<Theirs>) {
    return is_alike<Handle, std::remove_pointer_t<Theirs>>();
  } else if constexpr (std::is_same_v<Ours, Addresses> && std::is_pointer_v<Theirs>) {
    return std::is_pointer_v<std::remove_pointer_t<Theirs>>;
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class... Ours, class Status, class... Theirs>
constexpr bool is_alike(int (* /*ours*/)(Ours...), Status (* /*theirs*/)(Theirs...)) {
  return is_alike<int, Status>() && (is_alike<Ours, Theirs>() && ...);
}

TEST(Declarations, MatchTheToolkit) {
#define SUANZI_COMPARE(name, symbol, ...) \
  EXPECT_TRUE(is_alike(static_cast<int (*)(__VA_ARGS__)>(nullptr), decltype(&symbol){})) << #symbol;
  SUANZI_DRIVER_FUNCTIONS(SUANZI_COMPARE)
  SUANZI_NVRTC_FUNCTIONS(SUANZI_COMPARE)
  SUANZI_CUBLAS_FUNCTIONS(SUANZI_COMPARE)
  SUANZI_CUFFT_FUNCTIONS(SUANZI_COMPARE)
  SUANZI_CUSOLVER_FUNCTIONS(SUANZI_COMPARE)
#define SUANZI_COMPARE_CONSTANT(name, theirs, value) EXPECT_EQ(name, static_cast<int>(theirs));
  SUANZI_CUDA_CONSTANTS(SUANZI_COMPARE_CONSTANT)
}

TEST(Declarations, NameFunctionsThatTheLibrariesExport) {
  EXPECT_NE(nvrtc().compile.unchecked, nullptr);
  EXPECT_NE(cublas().multiply.unchecked, nullptr);
  EXPECT_NE(cufft().execute.unchecked, nullptr);
  EXPECT_NE(cusolver().eig.unchecked, nullptr);
}

}  // namespace
}  // namespace suanzi::cuda
#else
TEST(Declarations, MatchTheToolkit) { GTEST_SKIP() << "there is no CUDA toolkit"; }
#endif
