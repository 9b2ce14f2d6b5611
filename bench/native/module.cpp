// What bench/interfaces.py loads.

#include <cstdlib>
#include <memory>
#include <print>
#include <span>

#include "call.hpp"

namespace bench {

struct Operand {
  void* data;
  const char* dtype;
  const int64_t* shape;
  const int64_t* strides;
  size_t rank;

  suanzi::Tensor tensor() const {
    auto type = suanzi::DType::boolean;
    while (name_of(type) != dtype) type = static_cast<suanzi::DType>(static_cast<int>(type) + 1);
    return suanzi::Tensor::over(data, type, std::span(shape, rank), std::span(strides, rank));
  }
};

struct Prepared {
  Arguments arguments;
  Call call;
};

}  // namespace bench

#pragma GCC visibility push(default)
extern "C" {

// Makes the call once, and puts its first result in the last operand. Null if the interface does not offer it.
bench::Prepared* prepare(const char* interface, const char* name, const bench::Operand* operands, size_t count,
                         const double* numbers, size_t number_count) {
  using namespace bench;
  static const std::map<std::string, decltype(&through_c)> kInterfaces{
      {"aclnn", through_aclnn}, {"c", through_c}, {"cpp", through_cpp}, {"ge", through_ge}};
  auto prepared = std::make_unique<Prepared>();
  Arguments& arguments = prepared->arguments;
  for (const Operand& operand : std::span(operands, count - 1)) arguments.inputs.push_back(operand.tensor());
  arguments.result = operands[count - 1].tensor();
  arguments.numbers.assign(numbers, numbers + number_count);
  for (double number : arguments.numbers) arguments.integers.push_back(static_cast<int64_t>(number));
  try {
    prepared->call = kInterfaces.at(interface)(name, arguments);
    prepared->call(true);
  } catch (const Unavailable&) {
    return nullptr;
  } catch (const std::runtime_error& error) {
    std::println(stderr, "{} through {}: {}", name, interface, error.what());
    std::abort();
  }
  return prepared.release();
}

void repeat(const bench::Prepared* prepared, size_t calls) {
  for (; calls != 0; --calls) prepared->call(false);
}

void release(bench::Prepared* prepared) { delete prepared; }
}
#pragma GCC visibility pop
