find_package(hwy 1.4 REQUIRED)

add_executable(suanzi_bench native/interfaces.cpp native/limits.cpp native/main.cpp)
target_link_libraries(suanzi_bench PRIVATE suanzi hwy::hwy -fopenmp)
# The limits share no code with the library, and are those of the machine that builds them.
set_source_files_properties(native/limits.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-fopenmp")
