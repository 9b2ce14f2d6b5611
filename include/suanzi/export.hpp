#pragma once

// Marks what the shared library exports.
#define SUANZI_API __attribute__((visibility("default")))
