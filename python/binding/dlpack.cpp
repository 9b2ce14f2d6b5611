#include <dlpack/dlpack.h>

#include <type_traits>

#include "families.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/runtime.hpp"
#include "suanzi/shape.hpp"

namespace suanzi::python {
namespace {

// DLPack's numbers for CUDA streams.
constexpr int64_t kNoStream = -1;
constexpr int64_t kLegacyDefaultStream = 1;

template <class Managed>
constexpr bool kVersioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
template <class Managed>
constexpr const char* kFreshName = kVersioned<Managed> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* kUsedName = kVersioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";

DLDataType dlpack_type(DType dtype) {
  constexpr uint8_t kCodes[] = {kDLBool, kDLInt, kDLFloat, kDLComplex, kDLOpaqueHandle};  // in the order of Kind
  uint8_t code = kCodes[static_cast<int>(kind_of(dtype))];
  if (is_unsigned(dtype)) code = kDLUInt;
  if (dtype == DType::bfloat16) code = kDLBfloat;
  return {code, static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

DLDevice dlpack_device(Device device) { return {device.is_cpu() ? kDLCPU : kDLCUDA, device.index}; }

DType dtype_from(DLDataType type, const char* name) {
  for (int i = 0; i < kDTypeCount; ++i) {
    const DLDataType ours = dlpack_type(static_cast<DType>(i));
    if (ours.code == type.code && ours.bits == type.bits && type.lanes == 1) return static_cast<DType>(i);
  }
  refuse(ErrorKind::type_mismatch, std::string(name) + " has a dtype that tensors lack: DLPack code " +
                                       std::to_string(type.code) + " with " + std::to_string(type.bits) + " bits");
}

Device device_from(int64_t type, int64_t index) {
  if (type == kDLCPU || type == kDLCUDAHost) return {};
  if (type == kDLCUDA || type == kDLCUDAManaged) return {DeviceType::cuda, static_cast<int>(index)};
  raise(PyExc_BufferError, "DLPack device type " + std::to_string(type) + " is neither a CPU nor a CUDA GPU");
}

Dims pair_from(const Argument& argument) {
  const Dims pair = read<Dims>(argument);
  if (pair.size() != 2) argument.refuse_type("a pair of integers");
  return pair;
}

// Copies elements that are not aligned, as rows of bytes.
Tensor aligned_copy(void* data, DType dtype, const Dims& shape, Dims strides, Device device) {
  Dims byte_shape = shape;
  byte_shape.push_back(size_of(dtype));
  for (int64_t& stride : strides) stride *= size_of(dtype);
  strides.push_back(1);
  Tensor result = empty(shape, dtype, device);
  copy(Tensor::over(data, DType::uint8, byte_shape, strides, device),
       Tensor::over(result.data(), DType::uint8, byte_shape, row_major_strides(byte_shape), device));
  return result;
}

template <class Managed>
Tensor consume(PyObject* capsule, const char* name, IfUnshareable fallback) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kFreshName<Managed>));
  if (managed == nullptr) throw PythonError();
  check(PyCapsule_SetName(capsule, kUsedName<Managed>));
  const std::shared_ptr<Managed> owner(managed, [](Managed* self) {
    if (self->deleter != nullptr) self->deleter(self);
  });
  bool read_only = false;
  if constexpr (kVersioned<Managed>) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
      raise(PyExc_BufferError, "DLPack version " + std::to_string(managed->version.major) + " is not supported");
    }
    read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    if ((managed->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0 && fallback == IfUnshareable::refuse) {
      refuse(ErrorKind::invalid_argument, std::string("cannot share the memory of ") + name + ": it exports a copy");
    }
  }

  const DLTensor& source = managed->dl_tensor;
  const DType dtype = dtype_from(source.dtype, name);
  const Device device = device_from(source.device.device_type, source.device.device_id);
  const Dims shape = std::span<const int64_t>(source.shape, source.ndim);
  const Dims strides = source.strides == nullptr ? row_major_strides(shape)
                                                 : Dims(std::span<const int64_t>(source.strides, source.ndim));
  void* data = static_cast<char*>(source.data) + source.byte_offset;
  if (reinterpret_cast<uintptr_t>(data) % size_of(real_type(dtype)) == 0) {
    return Tensor::over(data, dtype, shape, strides, device, owner, read_only);
  }
  if (fallback == IfUnshareable::refuse) {
    refuse(ErrorKind::invalid_argument, std::string("cannot share the memory of ") + name + ": it is not aligned");
  }
  return aligned_copy(data, dtype, shape, strides, device);
}

// PyTorch exports a lazily negated tensor, such as z.conj().imag, without its sign.
void refuse_hidden_sign(PyObject* exporter) {
  static PyObject* const kName = PyUnicode_InternFromString("is_neg");
  if (PyObject_HasAttr(exporter, kName) != 0 && Ref(PyObject_CallMethodNoArgs(exporter, kName)).get() == Py_True) {
    raise(PyExc_BufferError, "DLPack cannot carry a tensor with the negative bit set; call resolve_neg() on it first");
  }
}

Ref capsule_from(PyObject* exporter) {
  refuse_hidden_sign(exporter);
  static const Parameter kDevice = {"the result of __dlpack_device__"};
  const Dims where = pair_from({Ref(PyObject_CallMethod(exporter, "__dlpack_device__", nullptr)).get(), kDevice});
  const Ref stream = device_from(where[0], where[1]).is_cpu() ? Ref::to(Py_None) : to_python(kLegacyDefaultStream);
  const Ref method(PyObject_GetAttrString(exporter, "__dlpack__"));
  const Ref options(
      Py_BuildValue("{sOs(ii)}", "stream", stream.get(), "max_version", DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  if (PyObject* capsule = PyObject_VectorcallDict(method.get(), nullptr, 0, options.get())) return Ref(capsule);
  // The protocol has a consumer ask again, for exporters older than versions.
  take_error(PyExc_TypeError);
  check(PyDict_DelItemString(options.get(), "max_version"));
  return Ref(PyObject_VectorcallDict(method.get(), nullptr, 0, options.get()));
}

template <class Managed>
Ref produce(const Tensor& x, uint64_t flags) {
  struct Export {
    Managed managed;
    Tensor tensor;
  };
  auto exported = std::make_unique<Export>(Export{{}, x});
  Managed& managed = exported->managed;
  managed.dl_tensor = {x.data(),
                       dlpack_device(x.device()),
                       x.ndim(),
                       dlpack_type(x.dtype()),
                       const_cast<int64_t*>(x.shape().begin()),
                       const_cast<int64_t*>(x.strides().begin()),
                       0};
  managed.manager_ctx = exported.get();
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  if constexpr (kVersioned<Managed>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = flags;
  }
  Ref capsule(PyCapsule_New(&managed, kFreshName<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kFreshName<Managed>) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, kFreshName<Managed>));
    unused->deleter(unused);
  }));
  exported.release();  // NOLINT(bugprone-unused-return-value): the capsule has it now.
  return capsule;
}

void order_before(Device device, std::optional<int64_t> stream) {
  if (!stream || stream == kNoStream) return;
  if (device.is_cpu()) refuse(ErrorKind::invalid_argument, "stream must be None for a tensor on the CPU");
  if (stream < kLegacyDefaultStream) {
    refuse(ErrorKind::invalid_argument, "stream is " + std::to_string(*stream) + "; it must be None, -1 or positive");
  }
  if (stream != kLegacyDefaultStream) {
    order_before_stream(device, reinterpret_cast<void*>(*stream));  // NOLINT(performance-no-int-to-ptr)
  }
}

Ref to_dlpack(const Tensor& source, std::optional<int64_t> stream, const Argument& max_version,
              const Argument& dl_device, std::optional<bool> wants_copy) {
  const bool versioned = max_version.object != Py_None && pair_from(max_version)[0] >= DLPACK_MAJOR_VERSION;
  Device device = source.device();
  if (dl_device.object != Py_None) {
    const Dims where = pair_from(dl_device);
    device = device_from(where[0], where[1]);
  }
  if (!source.is_dense()) raise(PyExc_BufferError, "DLPack cannot carry a sparse, quantised or string tensor");
  const bool moves = device != source.device();
  if (moves && wants_copy == false) {
    raise(PyExc_BufferError, "a tensor on " + source.device().name() + " reaches " + device.name() + " only as a copy");
  }
  const bool copies = moves || wants_copy == true;
  Tensor x = concrete(source);
  {
    const Unlocked unlocked(copies);
    if (copies) x = concrete(moves ? to_device(x, device) : copy(x));
    order_before(device, stream);
  }
  if (versioned) {
    return produce<DLManagedTensorVersioned>(
        x, (x.is_read_only() ? DLPACK_FLAG_BITMASK_READ_ONLY : 0) | (copies ? DLPACK_FLAG_BITMASK_IS_COPIED : 0));
  }
  if (x.is_read_only()) raise(PyExc_BufferError, "a read-only tensor needs max_version=(1, 0) or later, or a copy");
  return produce<DLManagedTensor>(x, 0);
}

Dims device_pair(const Tensor& x) {
  const DLDevice device = dlpack_device(x.device());
  return {device.device_type, device.device_id};
}

}  // namespace

bool exports_dlpack(PyObject* object) {
  static PyObject* const kName = PyUnicode_InternFromString("__dlpack__");
  return is_tensor(object) || is_numpy_array(object) || (!PyType_Check(object) && PyObject_HasAttr(object, kName) != 0);
}

Tensor from_dlpack(PyObject* exporter, const char* name, IfUnshareable fallback) {
  const Ref capsule = capsule_from(exporter);
  if (PyCapsule_IsValid(capsule.get(), kFreshName<DLManagedTensorVersioned>) != 0) {
    return consume<DLManagedTensorVersioned>(capsule.get(), name, fallback);
  }
  return consume<DLManagedTensor>(capsule.get(), name, fallback);
}

void add_dlpack(const Module& module) {
  module.def_method<to_dlpack>(
      "__dlpack__(x, *, stream=None, max_version: tuple[int, int]=None, dl_device: tuple[int, int]=None, copy=None) "
      "-> Any",
      "A DLPack capsule over the tensor's memory. Later work on a CUDA `stream` waits for the operators queued so far.",
      Unlock::never);
  module.def_method<device_pair>("__dlpack_device__(x) -> tuple[int, int]", "DLPack's device type and index.",
                                 Unlock::never);
}

}  // namespace suanzi::python
