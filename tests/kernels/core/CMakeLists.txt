regraft_kernel_test(kernel_core_tests
  SOURCES block_shape_test.cpp launch_test.cpp probe_kernels.cu support_test.cpp
  LINKS regraft_kernels_config)
if(REGRAFT_BACKEND STREQUAL "emulated")
  target_sources(kernel_core_tests PRIVATE emulator_test.cpp)
elseif(REGRAFT_BACKEND STREQUAL "cuda")
  regraft_kernel_test(loaded_code_tests ALSO_FROM_PTX SOURCES loaded_code_test.cpp)
  regraft_device_sources(loaded_code_tests older_ptx.cu CUDA_ARCHS 90 80)
endif()
