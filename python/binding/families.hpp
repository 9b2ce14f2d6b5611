#pragma once

#include <vector>

#include "function.hpp"
#include "suanzi/indexing.hpp"

// The parts of the extension module.
namespace suanzi::python {

using Slots = std::vector<PyType_Slot>;

template <class Pointer>
void add_slot(Slots& slots, int id, Pointer pointer) {
  slots.push_back({id, reinterpret_cast<void*>(pointer)});
}

// Tensor's part in Python's syntax.
void add_operator_slots(Slots& slots);
void add_indexing_slots(Slots& slots);
// What stands between brackets. Arrays among it go to x's device.
std::vector<Index> indices_from(PyObject* key, const Tensor& x);
// Makes the type, with its properties and conversions. The other parts add methods to it.
void add_tensor_type(const Module& module);

void add_calculus(const Module& integrate, const Module& fractional);
void add_creation(const Module& module);
void add_dlpack(const Module& module);
void add_elementwise(const Module& module);
void add_fft(const Module& submodule);
void add_indexing(const Module& module);
void add_kinds(const Module& module, const Module& sparse);
void add_linalg(const Module& module, const Module& submodule);
void add_padding(const Module& module);
void add_random(const Module& submodule);
void add_reductions(const Module& module);
void add_shape(const Module& module);
void add_transforms(const Module& module);

}  // namespace suanzi::python
