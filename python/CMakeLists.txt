find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(dlpack REQUIRED)

# The build tree holds an importable package: the extension, copies of the Python files, and the stubs.
set(package ${CMAKE_CURRENT_BINARY_DIR}/suanzi)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
Python_add_library(suanzi_extension MODULE WITH_SOABI ${sources})
target_link_libraries(suanzi_extension PRIVATE suanzi Python::NumPy dlpack::dlpack)
target_compile_options(suanzi_extension PRIVATE -fno-plt)
# A RUNPATH would hide the interpreter's own RPATH. The system's libstdc++ would then be loaded in place of a conda
# environment's newer one, and SciPy or Matplotlib could not be imported after Suanzi.
target_link_options(suanzi_extension PRIVATE LINKER:--disable-new-dtags)
set_target_properties(suanzi_extension PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                  INSTALL_RPATH $ORIGIN/lib64)

file(GLOB modules CONFIGURE_DEPENDS suanzi/*.py suanzi/py.typed)
add_custom_command(
  OUTPUT ${package}/_core.pyi
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${modules} ${package}
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}
  DEPENDS suanzi_extension ${modules} write_stubs.py
  COMMENT "Assembling the Python package")
add_custom_target(suanzi_python ALL DEPENDS ${package}/_core.pyi)

# In a wheel the package is also an install's prefix, with the component `library` in it.
install(TARGETS suanzi_extension LIBRARY DESTINATION . COMPONENT python)
install(FILES ${package}/_core.pyi DESTINATION . COMPONENT python)
