// An operator's call through one of the compiled interfaces, set up so that it can be repeated.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "suanzi/suanzi.hpp"

namespace bench {

struct Arguments {
  std::vector<suanzi::Tensor> inputs;
  // The call's other arguments in Python's order, with lists flattened.
  std::vector<double> numbers;
  // The same, rounded towards zero.
  suanzi::Dims integers;
  // Of the first result's dtype and shape. It is row-major, except for aclnn.
  suanzi::Tensor result;

  double number_or(size_t index, double otherwise) const { return index < numbers.size() ? numbers[index] : otherwise; }
  // Of pairs of integers, the first or second of each.
  suanzi::Dims alternate(int first) const {
    suanzi::Dims chosen;
    for (int i = first; i < integers.size(); i += 2) chosen.push_back(integers[i]);
    return chosen;
  }
};

// That of the record for einsum.
inline constexpr char kEquation[] = "bixy,ioxy->boxy";

// If it `keeps`, the first result ends up in the arguments' `result`.
using Call = std::function<void(bool keeps)>;

// The interface lacks the operator, or refuses these arguments.
struct Unavailable : std::exception {};

inline void check(int64_t status) {
  if (status != 0) throw std::runtime_error("a call failed with status " + std::to_string(status));
}

template <class Entry>
const Entry& look_up(const std::map<std::string, Entry>& table, const std::string& name) {
  const auto found = table.find(name);
  if (found == table.end()) throw Unavailable();
  return found->second;
}

// What acl and GE both call a dtype.
inline int huawei_code(suanzi::DType dtype) {
  constexpr int kCodes[] = {12, 2, 6, 3, 9, 4, 7, 8, 10, 1, 27, 0, 11, 16, 17};
  return kCodes[static_cast<int>(dtype)];
}

// `name` is Python's, and the arguments outlive the call. aclnn runs both phases into `result`; the others allocate.
Call through_aclnn(const std::string& name, const Arguments& arguments);
Call through_c(const std::string& name, const Arguments& arguments);
Call through_cpp(const std::string& name, const Arguments& arguments);
Call through_ge(const std::string& name, const Arguments& arguments);

}  // namespace bench
