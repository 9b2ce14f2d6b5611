#pragma once

#include "arguments.hpp"
#include "suanzi/random.hpp"

namespace suanzi::python {

SUANZI_CONVERT(uint64_t, "SupportsIndex");
// None, an integer, or a Python Generator, whose `_state` is a capsule of the C++ one.
SUANZI_CONVERT(random::Seed, "SupportsIndex | Generator");

}  // namespace suanzi::python
