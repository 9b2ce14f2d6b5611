# The component `library`: headers, libraries under the names that aclnn and GE programs expect, and ways to find them.
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/install)

# aclnn programs include one header for each operator.
set(operator_headers
  abs add angle_v2 batch_matmul cast cat celu complex constant_pad_nd copy cos div einsum elu exp expand fill_scalar log
  matmul mean mm mul neg permute polar pow pow_tensor_tensor real reduce_sum reflection_pad1d reflection_pad2d
  reflection_pad3d relu replication_pad1d replication_pad2d replication_pad3d s_where sigmoid sign sin slice sqrt sub
  tanh threshold uniform zero
  elu_backward reflection_pad1d_backward reflection_pad2d_backward reflection_pad3d_backward sigmoid_backward
  tanh_backward)
foreach(name IN LISTS operator_headers)
  file(CONFIGURE OUTPUT ${generated}/include/aclnnop/aclnn_${name}.h CONTENT "#include \"aclnn_ops.h\"\n")
  file(CONFIGURE OUTPUT ${generated}/include/aclnnop/level2/aclnn_${name}.h CONTENT "#include \"../aclnn_ops.h\"\n")
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include ${generated}/include DESTINATION . COMPONENT library)

set_target_properties(suanzi PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS suanzi EXPORT suanzi LIBRARY DESTINATION lib64 COMPONENT library NAMELINK_SKIP)
install(TARGETS suanzi_lapack LIBRARY DESTINATION lib64 COMPONENT library NAMELINK_SKIP)
find_package(hwy REQUIRED)
get_target_property(hwy_file hwy::hwy LOCATION)
file(REAL_PATH ${hwy_file} hwy_file)
install(PROGRAMS ${hwy_file} RENAME $<TARGET_SONAME_FILE_NAME:hwy::hwy> DESTINATION lib64 COMPONENT library)

# Other names for the one library, so that a process holds one engine whichever it links or opens. A wheel cannot hold
# links, so there they are linker scripts, which cannot be opened.
set(library libsuanzi.so.${PROJECT_VERSION_MAJOR})
foreach(name suanzi ascendcl nnopbase opapi acl_op_compiler graph ge_runner)
  if(SKBUILD)
    file(CONFIGURE OUTPUT ${generated}/lib${name}.so CONTENT "INPUT(${library})\n")
  else()
    file(CREATE_LINK ${library} ${generated}/lib${name}.so SYMBOLIC)
  endif()
  install(FILES ${generated}/lib${name}.so DESTINATION lib64 COMPONENT library)
endforeach()

# In share, because CMake on Debian does not look in lib64.
install(EXPORT suanzi NAMESPACE suanzi:: FILE suanzi-config.cmake DESTINATION share/cmake/suanzi COMPONENT library)
write_basic_package_version_file(${generated}/suanzi-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/suanzi-config-version.cmake DESTINATION share/cmake/suanzi COMPONENT library)

configure_file(${CMAKE_CURRENT_LIST_DIR}/suanzi.pc.in ${generated}/suanzi.pc @ONLY)
install(FILES ${generated}/suanzi.pc DESTINATION lib64/pkgconfig COMPONENT library)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/set_env.sh DESTINATION . COMPONENT library)
