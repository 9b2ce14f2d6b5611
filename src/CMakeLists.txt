find_package(hwy 1.4 REQUIRED)
find_package(Threads REQUIRED)
find_path(Boost_INCLUDE_DIR boost/random/sobol.hpp REQUIRED)

add_subdirectory(lapack)

# The engine's objects make the one shared library, and are linked directly by tests of its internals.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/lapack/[^/]*$")
add_library(suanzi_engine OBJECT ${sources})
target_include_directories(suanzi_engine PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(suanzi_engine SYSTEM PRIVATE ${Boost_INCLUDE_DIR})
target_link_libraries(suanzi_engine PUBLIC suanzi_lapack hwy::hwy Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(suanzi_engine PRIVATE -fno-semantic-interposition -fno-plt -fno-math-errno)
set_source_files_properties(ops/runtime.cpp PROPERTIES COMPILE_DEFINITIONS SUANZI_VERSION="${PROJECT_VERSION}")

# NVRTC compiles GPU kernels from the text of these files.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cuda/device/*.cuh math/*.inc)
add_custom_command(
  OUTPUT cuda_sources.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=cuda_sources.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda/embed_sources.cmake
  DEPENDS cuda/embed_sources.cmake ${embedded}
  VERBATIM)
target_sources(suanzi_engine PRIVATE cuda_sources.inc)
set_source_files_properties(cuda/compiler.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# AVX-512, AVX2, NEON and the baseline. Highway's other targets would lengthen the build for little gain.
set(kept_targets "HWY_AVX3|HWY_AVX2|HWY_NEON")
if(SUANZI_ONE_TARGET)
  target_compile_options(suanzi_engine PUBLIC -march=native)
  target_compile_definitions(suanzi_engine PUBLIC HWY_COMPILE_ONLY_STATIC)
else()
  string(APPEND kept_targets "|HWY_SSE2|HWY_NEON_WITHOUT_AES")
endif()
target_compile_definitions(suanzi_engine PUBLIC "HWY_DISABLED_TARGETS=(~(${kept_targets}|HWY_EMU128|HWY_SCALAR))")

add_library(suanzi SHARED)
target_link_libraries(suanzi PRIVATE suanzi_engine)
target_include_directories(suanzi PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
# The pool's workers run the library's code until the process ends, so it is never unloaded.
target_link_options(suanzi PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
set_target_properties(suanzi PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
