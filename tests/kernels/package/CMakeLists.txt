add_test(NAME kernel_package_links_to_an_outside_program
  COMMAND ${CMAKE_COMMAND} -DKERNELS_BUILD=${RegraftKernels_BINARY_DIR}
          -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch -DBACKEND=${REGRAFT_BACKEND}
          "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
          "-DFLAGS=${CMAKE_CXX_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install_and_link.cmake)
set_tests_properties(kernel_package_links_to_an_outside_program PROPERTIES LABELS kernels)

add_test(NAME kernel_hip_targets_follow_the_compiler
  COMMAND ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/hip_targets
          -P ${CMAKE_CURRENT_SOURCE_DIR}/hip_targets.cmake)
set_tests_properties(kernel_hip_targets_follow_the_compiler PROPERTIES LABELS kernels)
