#include "families.hpp"
#include "seed.hpp"
#include "suanzi/fractional.hpp"
#include "suanzi/integrate.hpp"

namespace suanzi::python {

using fractional::Definition;
using integrate::Bounds;
using integrate::Sampling;

// The callable is borrowed.
SUANZI_CONVERT(UnaryFunction, "Callable[[Tensor], ArrayLike]");
SUANZI_CONVERT(Bounds, "ArrayLike");
SUANZI_CONVERT(Sampling, "Literal['plain', 'sobol']");
SUANZI_CONVERT(Definition, "Literal['caputo', 'riemann_liouville', 'grunwald_letnikov']");

namespace {

// A Python Exception on its way through C++, which drops it if the function only failed to be traced.
struct Raised : std::exception {
  explicit Raised(const Ref& error) : error(error.get()), owner(keep_alive(error.get())) {}

  PyObject* error;
  std::shared_ptr<const void> owner;
};

// Runs a call that calls back.
template <class Body>
auto calling_back(const Body& body) {
  try {
    const Unlocked scope;
    return body();
  } catch (const Raised& raised) {
    PyErr_SetRaisedException(Py_NewRef(raised.error));
    throw PythonError();
  }
}

template <auto kOperator, class... Arguments>
Tensor with_callback(const Arguments&... arguments) {
  return calling_back([&] { return kOperator(arguments...); });
}

template <auto kRule, class... Arguments>
Tensors estimate(const Arguments&... arguments) {
  const integrate::Estimate found = calling_back([&] { return kRule(arguments...); });
  return {found.value, found.error};
}

// Also fixes the seed, which a Generator would otherwise move on for each part.
Ref plan_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, random::Seed seed, Sampling method) {
  const int64_t parts = calling_back([&] { return integrate::monte_carlo_parts(f, bounds, n, seed, method); });
  return Ref(
      PyTuple_Pack(3, to_python(parts).get(), to_python(Scalar(seed.key)).get(), to_python(Scalar(seed.stream)).get()));
}

Tensors compute_part(const UnaryFunction& f, const Bounds& bounds, int64_t n, uint64_t key, uint64_t stream,
                     Sampling method, int64_t part) {
  return calling_back([&] { return integrate::monte_carlo_part(f, bounds, n, {key, stream}, method, part); });
}

Tensors combine_parts(const UnaryFunction& f, const Bounds& bounds, int64_t n, uint64_t key, uint64_t stream,
                      Sampling method, const Argument& parts) {
  const std::function<Tensors(int64_t)> part = [&](int64_t index) {
    const Locked locked;
    return read<Tensors>(parts.with(Ref(PySequence_GetItem(parts.object, index)).get()));
  };
  return estimate<integrate::monte_carlo_from_parts>(f, bounds, n, random::Seed(key, stream), method, part);
}

Tensor cumulative_trapezoid(const Tensor& y, const Tensor& x, const Tensor& dx, int64_t axis,
                            std::optional<double> initial) {
  if (initial.value_or(0) != 0) refuse(ErrorKind::invalid_argument, "initial must be None or 0");
  return integrate::cumulative_trapezoid(y, x, dx, axis, initial.has_value());
}

}  // namespace

UnaryFunction Convert<UnaryFunction>::read(const Argument& argument) {
  if (PyCallable_Check(argument.object) == 0) argument.refuse_type("a function");
  return [callable = argument.object](const Tensor& x) {
    static const Parameter kResult = {"the function's result"};
    const Locked locked;
    try {
      return python::read<Tensor>({Ref(PyObject_CallOneArg(callable, to_python(x).get())).get(), kResult});
    } catch (const PythonError&) {
      if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw;
      throw Raised(Ref(PyErr_GetRaisedException()));
    }
  };
}

Bounds Convert<Bounds>::read(const Argument& argument) {
  const auto items_of = [&](PyObject* object) {
    PyObject* const items = PySequence_Tuple(object);
    if (items != nullptr) return Ref(items);
    take_error(PyExc_TypeError);
    refuse(ErrorKind::invalid_argument,
           "bounds is " + repr_of(argument.object) + "; it must have a pair (low, high) for each axis, as in [(0, 1)]");
  };
  Bounds bounds;
  const Ref pairs = items_of(argument.object);
  for (PyObject* pair : objects_in(pairs.get())) {
    const Ref items = items_of(pair);
    const Objects ends = objects_in(items.get());
    if (ends.size() != 2) {
      refuse(ErrorKind::invalid_argument, "bounds holds " + repr_of(pair) + "; each item must be a pair (low, high)");
    }
    bounds.emplace_back(python::read<Tensor>(argument.with(ends[0])), python::read<Tensor>(argument.with(ends[1])));
  }
  return bounds;
}

Sampling Convert<Sampling>::read(const Argument& argument) {
  const auto name = python::read<std::string_view>(argument);
  if (name == "plain") return Sampling::plain;
  if (name == "sobol") return Sampling::sobol;
  refuse(ErrorKind::invalid_argument, "method is " + repr_of(argument.object) + "; it must be 'plain' or 'sobol'");
}

Definition Convert<Definition>::read(const Argument& argument) {
  const auto name = python::read<std::string_view>(argument);
  if (name == "caputo") return Definition::caputo;
  if (name == "riemann_liouville") return Definition::riemann_liouville;
  if (name == "grunwald_letnikov") return Definition::grunwald_letnikov;
  refuse(ErrorKind::invalid_argument,
         "kind is " + repr_of(argument.object) +
             "; it must be 'caputo', 'riemann_liouville' or, for samples, 'grunwald_letnikov'");
}

void add_calculus(const Module& integrals, const Module& fractionals) {
  constexpr Unlock kNever = Unlock::never;
  using Nodes = std::optional<int64_t>;
  integrals.def<estimate<integrate::gauss, UnaryFunction, Bounds, Nodes, double, double>>(
      "gauss(f, bounds, n=None, rtol=1e-8, atol=1e-12)", "The value and the error.", kNever);
  integrals.def<estimate<integrate::monte_carlo, UnaryFunction, Bounds, int64_t, random::Seed, Sampling>>(
      "monte_carlo(f, bounds, n, seed=None, method='plain')", "The value and the error.", kNever);
  integrals.def<plan_parts>("_plan_parts(f, bounds, n, seed=None, method='plain') -> Any",
                            "How many parts there are, and the seed's key and stream.", kNever);
  integrals.def<compute_part>("_compute_part(f, bounds, n, key, stream, method, part)", "Its sums.", kNever);
  integrals.def<combine_parts>("_combine_parts(f, bounds, n, key, stream, method, parts)", "As monte_carlo.", kNever);
  integrals.def<integrate::trapezoid>("trapezoid(y, x=None, dx=1, axis=-1)",
                                      "The integral of the broken line through samples at x, or else dx apart.\n\n"
                                      "A vector x lies along the axis. Any other broadcasts with y.");
  integrals.def<cumulative_trapezoid>("cumulative_trapezoid(y, x=None, dx=1, axis=-1, initial=None)",
                                      "As trapezoid, from the first sample to each later one.\n\n"
                                      "With initial=0 the result starts with a zero, and so has y's length.");

  fractionals.def<with_callback<fractional::derivative, UnaryFunction, Tensor, Tensor, Tensor, Definition, Nodes>>(
      "derivative(f, t, alpha, lower=0, kind='caputo', n=None)",
      "The derivative of order 0 < alpha < 2 of an elementwise function, at each t >= lower.\n\n"
      "`kind` is 'caputo' or 'riemann_liouville'. f is written with Suanzi's operators, which give its ordinary\n"
      "derivatives. The rule has n nodes. Without n it is refined until it converges, or raises ArithmeticError.",
      kNever);
  fractionals.def<with_callback<fractional::integral, UnaryFunction, Tensor, Tensor, Tensor, Nodes>>(
      "integral(f, t, alpha, lower=0, n=None)",
      "The Riemann-Liouville integral of order 0 < alpha < 2 of an elementwise function, from lower to each t.\n\n"
      "The rule has n nodes. Without n it is refined until it converges, or raises ArithmeticError.",
      kNever);
  fractionals.def<fractional::derivative_sampled>(
      "derivative_sampled(y, alpha, dt, axis=-1, kind='caputo')",
      "The derivative of order 0 < alpha < 2 at each of the samples, which are dt apart, from the first.\n\n"
      "`kind` is 'caputo', 'riemann_liouville' or 'grunwald_letnikov'. The time is O(n log n).");
  fractionals.def<fractional::integral_sampled>(
      "integral_sampled(y, alpha, dt, axis=-1)",
      "The integral of order 0 < alpha < 2 of the broken line through samples that are dt apart, up to each of them.");
}

}  // namespace suanzi::python
