# In an ordinary build each target is a test, which replays the cases that are kept. `./dev fuzz` looks for more.
add_library(fuzz_replay OBJECT replay.cpp)
foreach(target descriptors einsum graph)
  add_library(fuzz_${target}_objects OBJECT ${target}.cpp)
  target_link_libraries(fuzz_${target}_objects PUBLIC suanzi)
  target_compile_options(fuzz_${target}_objects PRIVATE -O1)

  add_executable(replay_${target})
  target_link_libraries(replay_${target} PRIVATE fuzz_${target}_objects fuzz_replay)
  add_test(NAME replay_${target} COMMAND replay_${target} ${CMAKE_CURRENT_SOURCE_DIR}/cases/${target})
  add_dependencies(suanzi_tests replay_${target})

  add_executable(fuzz_${target} EXCLUDE_FROM_ALL)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_${target}_objects -fsanitize=fuzzer)
endforeach()
