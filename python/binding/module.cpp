#include "families.hpp"
#include "suanzi/runtime.hpp"

namespace suanzi::python {
namespace {

int count_devices(Device device) { return device_count(device.type); }

void add_runtime(const Module& module) {
  module.def<version>("version() -> str", "The library's version.", Unlock::never);
  module.def<thread_count>("thread_count() -> int",
                           "The threads that CPU operators use, the caller's included.\n\n"
                           "SUANZI_NUM_THREADS sets it; the default follows the affinity mask and the cgroup's quota.",
                           Unlock::never);
  module.def<simd_target>("simd_target() -> str",
                          "The instruction set that CPU operators use, such as 'AVX2'.\n\n"
                          "SUANZI_SIMD names the best one that may be used.",
                          Unlock::never);
  module.def<count_devices>("device_count(kind) -> int", "How many devices of a kind, 'cpu' or 'cuda', there are.",
                            Unlock::always);
  module.def<synchronize>("synchronize(device) -> None", "Waits for the operators queued on a device.", Unlock::always);
}

Ref make_module() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "suanzi._core", "Suanzi's compiled part.", -1};
  Ref core(PyModule_Create(&definition));
  check(PyModule_AddObjectRef(core.get(), "_declarations", Ref(PyList_New(0)).get()));
  check(PyModule_AddObjectRef(core.get(), "__all__", Ref(PyList_New(0)).get()));
  set_up_numpy();

  const Module module(core.get(), "suanzi");
  module.add_object("OutOfRangeError", set_up_interpreter());
  make_dtypes();
  for (int i = 0; i <= kDTypeCount; ++i) {
    module.add_object(name_of(static_cast<DType>(i)), to_python(static_cast<DType>(i)).get());
  }
  add_tensor_type(module);
  add_calculus(Module(core.get(), "suanzi.integrate"), Module(core.get(), "suanzi.fractional"));
  add_creation(module);
  add_dlpack(module);
  add_elementwise(module);
  add_fft(Module(core.get(), "suanzi.fft"));
  add_indexing(module);
  add_kinds(module, Module(core.get(), "suanzi.sparse"));
  add_linalg(module, Module(core.get(), "suanzi.linalg"));
  add_padding(module);
  add_random(Module(core.get(), "suanzi.random"));
  add_reductions(module);
  add_runtime(module);
  add_shape(module);
  add_transforms(module);
  return core;
}

}  // namespace
}  // namespace suanzi::python

PyMODINIT_FUNC PyInit__core() {  // NOLINT(bugprone-reserved-identifier): Python chooses the name.
  return suanzi::python::guarded("import", [] { return suanzi::python::make_module().release(); });
}
