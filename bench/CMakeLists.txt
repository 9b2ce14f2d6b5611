find_package(hwy 1.4 REQUIRED)

add_library(suanzi_bench_calls MODULE native/aclnn.cpp native/c.cpp native/cpp.cpp native/ge.cpp native/module.cpp)
target_link_libraries(suanzi_bench_calls PRIVATE suanzi)

add_executable(suanzi_bench_limits limits/limits.cpp limits/main.cpp)
target_link_libraries(suanzi_bench_limits PRIVATE suanzi hwy::hwy -fopenmp)
# The limits share no code with the library, and are those of the machine that builds them.
set_source_files_properties(limits/limits.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-fopenmp")
