find_package(GTest REQUIRED)

# Every program that ctest runs.
add_custom_target(suanzi_tests)

# One program for each folder of tests/cpp.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cpp cpp/*)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS cpp/${suite}/*.cpp)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE suanzi_engine GTest::gtest_main)
  target_compile_options(test_${suite} PRIVATE -O1)
  # GoogleTest needs the environment's libstdc++, which is newer than the compiler's and is found at run time.
  target_link_options(test_${suite} PRIVATE LINKER:--allow-shlib-undefined)
  add_test(NAME ${suite} COMMAND test_${suite})
  add_dependencies(suanzi_tests test_${suite})
endforeach()

target_link_options(test_reliability PRIVATE LINKER:--wrap=_ZN6suanzi3cpu14host_allocatorEv)

add_subdirectory(fuzz)

add_executable(suanzi_sweep sweep/sweep.cpp)
target_link_libraries(suanzi_sweep PRIVATE suanzi_engine)

# The standard's interface, from C and through the shared library.
file(GLOB sources CONFIGURE_DEPENDS c/*.c)
add_executable(test_c ${sources})
set_target_properties(test_c PROPERTIES C_STANDARD 23 C_EXTENSIONS OFF)
target_link_libraries(test_c PRIVATE suanzi m)
target_compile_options(test_c PRIVATE -O0)
add_test(NAME c COMMAND test_c)
add_dependencies(suanzi_tests test_c)

include(cpp/cuda/suite.cmake)
