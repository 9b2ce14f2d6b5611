#pragma once

// Loops over registers must vanish, or their arrays would live in memory.
#define SUANZI_UNROLLED _Pragma("GCC unroll 16") for
