# A private copy of OpenBLAS, in a library of its own so that relinking the engine stays quick.
find_library(OpenBLAS_ARCHIVE libopenblas.a REQUIRED)

add_library(suanzi_lapack SHARED lapack.cpp runtime.cpp)
target_include_directories(suanzi_lapack PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(suanzi_lapack PRIVATE ${OpenBLAS_ARCHIVE} Threads::Threads)
target_link_options(suanzi_lapack PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--strip-all)
set_target_properties(suanzi_lapack PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})

# The sources define a __wrap_ function to stand in for each of these.
foreach(name openblas_num_threads_env blas_memory_alloc blas_memory_free iparmq_ sgemm_ dgemm_ cgemm_ zgemm_
             slahqr_ dlahqr_)
  target_link_options(suanzi_lapack PRIVATE LINKER:--wrap=${name})
endforeach()

# Keeps the kernels for the engine's own three instruction sets, which is 7 MB and not 25.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(served_by_PRESCOTT CORE2 NEHALEM SANDYBRIDGE BARCELONA BULLDOZER PILEDRIVER STEAMROLLER EXCAVATOR)
  set(served_by_HASWELL ZEN)
  set(served_by_SKYLAKEX COOPERLAKE SAPPHIRERAPIDS)
  foreach(kept PRESCOTT HASWELL SKYLAKEX)
    foreach(processor IN LISTS served_by_${kept})
      target_link_options(suanzi_lapack PRIVATE LINKER:--defsym=gotoblas_${processor}=gotoblas_${kept})
    endforeach()
  endforeach()
endif()
