#pragma once

#include "suanzi/activation.hpp"
#include "suanzi/complex.hpp"
#include "suanzi/creation.hpp"
#include "suanzi/elementwise.hpp"
#include "suanzi/indexing.hpp"
#include "suanzi/linalg.hpp"
#include "suanzi/padding.hpp"
#include "suanzi/random.hpp"
#include "suanzi/reduce.hpp"
#include "suanzi/runtime.hpp"
#include "suanzi/shape.hpp"
#include "suanzi/tensor.hpp"
