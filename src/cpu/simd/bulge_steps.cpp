#include "cpu/simd/bulge_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "cpu/simd/unrolled.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/bulge_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace suanzi::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using lapack::Columns;

// Enough to hide the latency of a reflection, within 16 registers.
constexpr int kStripVectors = 4;

// A reflector in every lane.
template <class D>
struct Mirror {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

  HWY_INLINE explicit Mirror(const Reflector<T>& r)
      : second(hn::Set(D(), r.second)),
        third(hn::Set(D(), r.third)),
        weights{hn::Set(D(), r.weights[0]), hn::Set(D(), r.weights[1]), hn::Set(D(), r.weights[2])} {}

  HWY_INLINE void apply(V& x, V& y, V& z) const {
    const V dot = hn::MulAdd(second, y, hn::MulAdd(third, z, x));
    x = hn::NegMulAdd(weights[0], dot, x);
    y = hn::NegMulAdd(weights[1], dot, y);
    z = hn::NegMulAdd(weights[2], dot, z);
  }

  // On kSize vectors that are `step` apart.
  template <int kSize>
  HWY_INLINE void apply_at(T* at, int64_t step) const {
    V x = hn::LoadU(D(), at), y = hn::LoadU(D(), at + step);
    V z = kSize == 3 ? hn::LoadU(D(), at + 2 * step) : hn::Zero(D());
    apply(x, y, z);
    hn::StoreU(x, D(), at);
    hn::StoreU(y, D(), at + step);
    if constexpr (kSize == 3) hn::StoreU(z, D(), at + 2 * step);
  }

  V second, third, weights[3];
};

// The reflector that takes (x, y, z) to the first axis, where it leaves x.
template <class T>
HWY_INLINE Reflector<T> aim(T& x, T y, T z) {
  using Limits = std::numeric_limits<T>;
  if (y == 0 && z == 0) return {};
  T head = x, squares = head * head + (y * y + z * z);
  int exponent = 0;
  if (!(squares > Limits::min() / Limits::epsilon() && squares < Limits::max())) [[unlikely]] {
    std::frexp(std::max({std::abs(x), std::abs(y), std::abs(z)}), &exponent);
    head = std::ldexp(x, -exponent), y = std::ldexp(y, -exponent), z = std::ldexp(z, -exponent);
    squares = head * head + (y * y + z * z);
  }
  const T norm = std::copysign(std::sqrt(squares), head), reach = head + norm;
  const T second = y / reach, third = z / reach, weight = reach / norm;
  x = exponent == 0 ? -norm : std::ldexp(-norm, exponent);
  return {second, third, {weight, weight * second, weight * third}};
}

template <int kSize, class T>
HWY_INLINE Reflector<T> move_bulge(Columns<T> h, int k, int top, int bottom, int right, const T* bulge) {
  const T* const column = bulge != nullptr ? bulge : &h(k, k - 1);
  T image = column[0];
  const Reflector<T> reflector = aim(image, column[1], kSize == 3 ? column[2] : 0);
  if (bulge == nullptr) {
    h(k, k - 1) = image;
    SUANZI_UNROLLED(int i = 1; i < kSize; ++i) h(k + i, k - 1) = 0;
  }
  const Mirror<hn::CappedTag<T, 1>> mirror(reflector);
  for (int j = k; j <= right; ++j) mirror.template apply_at<kSize>(&h(k, j), 1);
  // Upwards, as the next reflector waits for the lowest rows.
  for (int i = bottom; i >= top; --i) mirror.template apply_at<kSize>(&h(i, k), h.lead);
  return reflector;
}

template <class T>
void chase(Columns<T> h, int first, int end, int last, const T* bulge, Reflector<T>* chain) {
  const int right = std::min(end + 1, last);
  for (int k = first; k < end; ++k, bulge = nullptr) {
    chain[k] = k + 2 <= last ? move_bulge<3>(h, k, first, std::min(k + 3, last), right, bulge)
                             : move_bulge<2>(h, k, first, last, right, bulge);
  }
}

// Two columns stay in registers, so that each is loaded and stored once. The last vector may overlap the one before.
template <class D, int kVectors, class T>
HWY_NOINLINE void reflect_strip(Columns<T> m, int rows, int columns, const Reflector<T>* chain, int count) {
  const D d;
  constexpr int64_t kLanes = hn::MaxLanes(D());
  const auto row = [last = rows - kLanes](int i) { return i + 1 == kVectors ? last : i * kLanes; };
  const int64_t lead = m.lead;
  T* column = m.data;
  hn::Vec<D> x[kVectors], y[kVectors];
  SUANZI_UNROLLED(int i = 0; i < kVectors; ++i) {
    x[i] = hn::LoadU(d, column + row(i)), y[i] = hn::LoadU(d, column + lead + row(i));
  }
  for (const Reflector<T>* const end = chain + columns - 2; chain != end; ++chain, column += lead) {
    const Mirror<D> mirror(*chain);
    SUANZI_UNROLLED(int i = 0; i < kVectors; ++i) {
      auto z = hn::LoadU(d, column + 2 * lead + row(i));
      mirror.apply(x[i], y[i], z);
      hn::StoreU(x[i], d, column + row(i));
      x[i] = y[i], y[i] = z;
    }
  }
  SUANZI_UNROLLED(int i = 0; i < kVectors; ++i) {
    auto nothing = hn::Zero(d);
    if (columns == count + 1) Mirror<D>(*chain).apply(x[i], y[i], nothing);
    hn::StoreU(x[i], d, column + row(i));
    hn::StoreU(y[i], d, column + lead + row(i));
  }
}

template <class D, class T = hn::TFromD<D>>
void reflect(Columns<T> m, int rows, int columns, const Reflector<T>* chain, int count) {
  constexpr int kLanes = hn::MaxLanes(D());
  constexpr decltype(&reflect_strip<D, 1, T>) kStrips[kStripVectors] = {
      &reflect_strip<D, 1, T>, &reflect_strip<D, 2, T>, &reflect_strip<D, 3, T>, &reflect_strip<D, 4, T>};
  while (rows >= kLanes) {
    const int now = std::min(rows, kStripVectors * kLanes);
    kStrips[(now - 1) / kLanes](m, now, columns, chain, count);
    m = m.from(now, 0), rows -= now;
  }
  if constexpr (kLanes > 1) {
    if (rows > 0) reflect<hn::CappedTag<T, std::max(kLanes / kStripVectors, 1)>>(m, rows, columns, chain, count);
  }
}

template <class T, class D = hn::ScalableTag<T>>
constexpr BulgeSteps<T> kSteps = {kStripVectors * hn::MaxLanes(D()), &chase<T>, &reflect<D>};

}  // namespace

std::tuple<const BulgeSteps<float>*, const BulgeSteps<double>*> find_bulge_steps() {
  return {&kSteps<float>, &kSteps<double>};
}

}  // namespace suanzi::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace suanzi::cpu {

HWY_EXPORT(find_bulge_steps);
template <class T>
const BulgeSteps<T>& bulge_steps() {
  return *std::get<const BulgeSteps<T>*>(HWY_DYNAMIC_DISPATCH(find_bulge_steps)());
}
template const BulgeSteps<float>& bulge_steps();
template const BulgeSteps<double>& bulge_steps();

}  // namespace suanzi::cpu
#endif
