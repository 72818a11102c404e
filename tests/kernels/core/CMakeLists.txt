regraft_kernel_test(kernel_core_tests
  SOURCES block_shape_test.cpp launch_test.cpp probe_kernels.cu support_test.cpp
  LINKS regraft_kernels_config)
if(REGRAFT_BACKEND STREQUAL "emulated")
  target_sources(kernel_core_tests PRIVATE emulator_test.cpp)
endif()
