#include "suanzi/random.hpp"

#include "families.hpp"
#include "seed.hpp"

namespace suanzi::python {

namespace {

constexpr const char* kCapsuleName = "suanzi.random.Generator";

random::Generator& generator_in(PyObject* capsule) {
  void* generator = PyCapsule_GetPointer(capsule, kCapsuleName);
  if (generator == nullptr) throw PythonError();
  return *static_cast<random::Generator*>(generator);
}

Ref new_generator(const Argument& seed, uint64_t stream) {
  std::optional<uint64_t> key;
  try {
    key = read<std::optional<uint64_t>>(seed);
  } catch (const Error& error) {
    throw Error(error.kind(), "Generator", error.cause());
  }
  auto generator = std::make_unique<random::Generator>(key ? random::Seed(*key, stream) : random::Seed::fresh());
  Ref capsule(PyCapsule_New(generator.get(), kCapsuleName, [](PyObject* self) { delete &generator_in(self); }));
  generator.release();  // NOLINT(bugprone-unused-return-value): the capsule has it now.
  return capsule;
}

Ref peek(const Argument& capsule) {
  const random::Seed seed = generator_in(capsule.object).peek();
  return Ref(PyTuple_Pack(2, to_python(Scalar(seed.key)).get(), to_python(Scalar(seed.stream)).get()));
}

Tensor uniform(const Dims& shape, const Scalar& low, const Scalar& high, std::optional<DType> dtype, random::Seed seed,
               Device device) {
  return random::uniform(shape, low, high, dtype.value_or(DType::float64), seed, device);
}

Tensor normal(const Dims& shape, const Scalar& mean, double deviation, std::optional<DType> dtype, random::Seed seed,
              Device device) {
  return random::normal(shape, mean, deviation, dtype.value_or(DType::float64), seed, device);
}

Tensor sobol(int64_t count, int64_t dimensions, bool scramble, std::optional<DType> dtype, random::Seed seed,
             Device device) {
  return random::sobol(count, dimensions, scramble, dtype.value_or(DType::float64), seed, device);
}

}  // namespace

uint64_t Convert<uint64_t>::read(const Argument& argument) {
  if (!is_one_integer(argument.object)) argument.refuse_type("an integer");
  const uint64_t value = PyLong_AsUnsignedLongLong(Ref(PyNumber_Index(argument.object)).get());
  if (PyErr_Occurred() == nullptr) return value;
  take_error(PyExc_OverflowError);
  refuse(ErrorKind::invalid_argument,
         std::string(argument.parameter.name) + " is " + repr_of(argument.object) + "; it must be from 0 to 2**64 - 1");
}

random::Seed Convert<random::Seed>::read(const Argument& argument) {
  if (argument.object == Py_None) return random::Seed::fresh();
  if (is_one_integer(argument.object)) return python::read<uint64_t>(argument);
  if (PyObject_HasAttrString(argument.object, "_state") != 0) {
    const Ref capsule(PyObject_GetAttrString(argument.object, "_state"));
    if (PyCapsule_IsValid(capsule.get(), kCapsuleName) != 0) return generator_in(capsule.get()).next();
  }
  argument.refuse_type("None, an integer or a suanzi.random.Generator");
}

void add_random(const Module& submodule) {
  submodule.def<new_generator>("_new_generator(seed=None, stream=0) -> object", "A Generator's state.", Unlock::never);
  submodule.def<peek>("_peek(state) -> tuple[int, int]", "The key and stream of the next draw.", Unlock::never);
  submodule.def<uniform>("uniform(shape, low=0, high=1, dtype=None, seed=None, *, device=None)",
                         "Uniform numbers from low up to, but without, high; float64 by default.\n\n"
                         "A complex dtype draws each part between the matching parts of the bounds.");
  submodule.def<normal>("normal(shape, mean=0, std=1.0, dtype=None, seed=None, *, device=None)",
                        "Normally distributed numbers; float64 by default.");
  submodule.def<random::permutation>("permutation(n, *, seed=None, device=None)", "0 to n - 1, shuffled.",
                                     Unlock::always);
  submodule.def<sobol>("sobol(n, dim, scramble=True, *, dtype=None, seed=None, device=None)",
                       "The first n points of Sobol's sequence in the unit cube, with the shape (n, dim).",
                       Unlock::always);
}

}  // namespace suanzi::python
