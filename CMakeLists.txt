cmake_minimum_required(VERSION 4.4)
project(suanzi VERSION 0.1.0 LANGUAGES C CXX)

option(SUANZI_DEVELOPER "Build the tests and benchmarks" OFF)
option(SUANZI_PYTHON "Build the Python package" ${SUANZI_DEVELOPER})
option(SUANZI_ONE_TARGET "Compile SIMD code for the building machine alone, which is quicker" OFF)
option(CMAKE_COMPILE_WARNING_AS_ERROR "Treat warnings as errors" ${SUANZI_DEVELOPER})

# pip builds in the active conda environment, which has the libraries.
list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})

# The cross compiler of `./dev cross` is a release behind.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Suanzi needs GCC 16 or newer, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Formulas spell out each fused multiply-add, so that every device rounds in the same places.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -ffp-contract=off)

add_subdirectory(src)
include(cmake/install.cmake)
if(SUANZI_PYTHON)
  add_subdirectory(python)
endif()
if(SUANZI_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
