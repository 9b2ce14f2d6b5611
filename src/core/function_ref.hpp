#pragma once

#include <type_traits>
#include <utility>

namespace suanzi {

template <class Signature>
class FunctionRef;

// Borrows a callable for the length of a call, without allocating.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
 public:
  template <class Callable>
    requires std::is_invocable_v<const Callable&, Arguments...>
  FunctionRef(const Callable& callable)
      : callable_(&callable), invoke_([](const void* erased, Arguments... arguments) -> Return {
          return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Return operator()(Arguments... arguments) const { return invoke_(callable_, std::forward<Arguments>(arguments)...); }

  // The same for callables of one type, whatever they captured.
  const void* type_identity() const { return reinterpret_cast<const void*>(invoke_); }

 private:
  const void* callable_;
  Return (*invoke_)(const void*, Arguments...);
};

}  // namespace suanzi
