#include "suanzi/creation.hpp"

#include "families.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

using MaybeDType = std::optional<DType>;
using MaybeDevice = std::optional<Device>;

Tensor converted(Tensor x, DType dtype, Device device, bool must_copy) {
  const Unlocked unlocked(is_large(x) || !device.is_cpu());
  if (must_copy && dtype == x.dtype() && device == x.device()) return copy(x);
  if (dtype != x.dtype()) x = astype(x, dtype);
  return to_device(x, device);
}

Ref as_tensor(const Argument& source, MaybeDType dtype, MaybeDevice device, std::optional<bool> wants_copy) {
  PyObject* const object = source.object;
  const char* const name = source.parameter.name;
  const bool must_share = wants_copy == false;
  Tensor x = import_array(object, name, must_share ? IfUnshareable::refuse : IfUnshareable::copy);
  if (!x.defined()) {
    if (must_share) refuse(ErrorKind::invalid_argument, "copy=False needs an array to share, not " + repr_of(object));
    // A weak scalar, unlike NumPy, takes integers of any size.
    const bool weak = PyLong_Check(object) && dtype && kind_of(*dtype) >= Kind::floating;
    x = weak ? read<Tensor>(source) : from_nested(object, name, dtype);
  }
  const DType new_dtype = dtype.value_or(x.dtype());
  const Device new_device = device.value_or(x.device());
  if (new_dtype == x.dtype() && new_device == x.device() && wants_copy != true) {
    return is_tensor(object) ? Ref::to(object) : to_python(std::move(x));
  }
  if (must_share) {
    refuse(ErrorKind::invalid_argument, "copy=False, but " + std::string(name_of(x.dtype())) + " on " +
                                            x.device().name() + " becomes " + std::string(name_of(new_dtype)) + " on " +
                                            new_device.name() + " only as a copy");
  }
  return to_python(converted(x, new_dtype, new_device, wants_copy == true));
}

Ref import_dlpack(const Argument& source, MaybeDevice device, std::optional<bool> wants_copy) {
  if (!exports_dlpack(source.object)) source.refuse_type("an array with __dlpack__");
  return as_tensor(source, {}, device, wants_copy);
}

Ref cast(const Argument& source, DType dtype, bool wants_copy, const Tensor& out) {
  const Tensor x = read<Tensor>(source);
  if (!wants_copy && !out.defined() && !x.is_quantized() && dtype == x.dtype()) return as_tensor(source, {}, {}, {});
  const auto compute = [&] {
    const Unlocked unlocked(is_large(x));
    return astype(x, dtype, out);
  };
  return to_python(compute());
}

Tensor from_bytes(const Argument& data, DType dtype, const Dims& shape, Device device) {
  if (!PyBytes_Check(data.object)) data.refuse_type("bytes");
  // Reshaping checks the shape against the length before anything is read.
  const int64_t bytes = PyBytes_GET_SIZE(data.object);
  if (bytes % size_of(dtype) != 0) refuse(ErrorKind::invalid_argument, "data ends in the middle of an element");
  const Unlocked unlocked;
  return reshape(from_host(PyBytes_AS_STRING(data.object), dtype, {bytes / size_of(dtype)}, device), shape);
}

template <auto kCreate>
Tensor create(const Dims& shape, MaybeDType dtype, Device device) {
  return kCreate(shape, dtype.value_or(DType::float64), device);
}

Tensor create_full(const Dims& shape, const Tensor& value, MaybeDType dtype, MaybeDevice device) {
  const Device target = device.value_or(value.device());
  return full(shape, value.is_weak() ? value : to_device(value, target), dtype, target);
}

template <auto kLike, auto kCreate>
Tensor create_like(const Tensor& x, MaybeDType dtype, MaybeDevice device) {
  return device ? kCreate(x.shape(), dtype.value_or(x.dtype()), *device) : kLike(x, dtype);
}

Tensor create_full_like(const Tensor& x, const Tensor& value, MaybeDType dtype, MaybeDevice device) {
  return device ? create_full(x.shape(), value, dtype.value_or(x.dtype()), device) : full_like(x, value, dtype);
}

Tensor create_eye(int64_t rows, std::optional<int64_t> columns, int64_t k, MaybeDType dtype, Device device) {
  return eye(rows, columns, k, dtype.value_or(DType::float64), device);
}

Tensor create_range(const Scalar& start, const std::optional<Scalar>& stop, const Scalar& step, MaybeDType dtype,
                    Device device) {
  return stop ? arange(start, *stop, step, dtype, device) : arange(0, start, step, dtype, device);
}

std::vector<Tensor> create_grid(const Rest<std::vector<Tensor>>& axes, std::string_view indexing) {
  if (indexing != "xy" && indexing != "ij") {
    refuse(ErrorKind::invalid_argument, "indexing is '" + std::string(indexing) + "'; it must be 'xy' or 'ij'");
  }
  return meshgrid(axes.value, indexing == "xy" ? GridIndexing::xy : GridIndexing::ij);
}

DType same_dtype(DType dtype) { return dtype; }

}  // namespace

void add_creation(const Module& module) {
  module.def<as_tensor>("asarray(obj: ArrayLike, dtype=None, device=None, copy=None)",
                        "A tensor from an array, a number or nested lists.\n\n"
                        "It shares the memory of a tensor, a NumPy array or another DLPack exporter where it can.\n"
                        "copy=True always copies, and copy=False raises ValueError rather than copy.",
                        Unlock::never);
  module.def<import_dlpack>("from_dlpack(x: SupportsDLPack, *, device=None, copy=None)",
                            "asarray, for DLPack exporters alone.", Unlock::never);
  module.def_with_method<cast>("astype(x: ArrayLike, dtype, *, copy=True, out=None)",
                               "The elements in another dtype. With copy=False, x itself if it has that dtype.\n\n"
                               "Floats saturate to integers, with NaN as 0; integers wrap; complex numbers keep their "
                               "real part.",
                               Unlock::never);
  module.def_with_method<to_device>("to_device(x, device)", "x on a device: a copy, unless it is there already.",
                                    Unlock::always);
  module.def<from_bytes>("_from_bytes(data: bytes, dtype, shape, device)", "The inverse of tobytes.", Unlock::never);
  module.def<same_dtype>("_as_dtype(dtype: object) -> DType", "The dtype that an object stands for.", Unlock::never);

  module.def<create<empty>>("empty(shape, dtype=None, *, device=None)",
                            "A tensor whose elements are not set; float64 by default.");
  module.def<create<zeros>>("zeros(shape, dtype=None, *, device=None)", "A tensor of zeros; float64 by default.");
  module.def<create<ones>>("ones(shape, dtype=None, *, device=None)", "A tensor of ones; float64 by default.");
  module.def<create_full>("full(shape, fill_value, dtype=None, *, device=None)",
                          "A tensor of fill_value, which is broadcast and gives the default dtype.");
  module.def<create_like<empty_like, empty>>("empty_like(x, dtype=None, *, device=None)",
                                             "empty, with x's shape and by default its dtype and device.");
  module.def<create_like<zeros_like, zeros>>("zeros_like(x, dtype=None, *, device=None)",
                                             "zeros, with x's shape and by default its dtype and device.");
  module.def<create_like<ones_like, ones>>("ones_like(x, dtype=None, *, device=None)",
                                           "ones, with x's shape and by default its dtype and device.");
  module.def<create_full_like>("full_like(x, fill_value, dtype=None, *, device=None)",
                               "full, with x's shape and by default its dtype and device.");
  module.def<create_eye>("eye(n_rows, n_cols=None, k=0, dtype=None, *, device=None)",
                         "A matrix with ones on the k-th diagonal; square and float64 by default.", Unlock::always);
  module.def<create_range>("arange(start, stop=None, step=1, dtype=None, *, device=None)",
                           "start, start + step, ... short of stop. arange(n) counts from 0 to n - 1.\n\n"
                           "The default dtype is int64 if all the arguments are integers, or else float64.",
                           Unlock::always);
  module.def<linspace>("linspace(start, stop, num=50, endpoint=True, *, dtype=None, device=None)",
                       "num evenly spaced values from start to stop, or short of it with endpoint=False.",
                       Unlock::always);
  module.def<create_grid>("meshgrid(*arrays, indexing: Literal['xy', 'ij']='xy')",
                          "The coordinates of a grid, one tensor for each vector.\n\n"
                          "With 'ij' the axes follow the vectors' order; 'xy' swaps the first two.",
                          Unlock::always);
}

}  // namespace suanzi::python
