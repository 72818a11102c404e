regraft_kernel_test(kernel_core_tests SOURCES probe_kernels.cu launch_test.cpp support_test.cpp)
if(REGRAFT_BACKEND STREQUAL "emulated")
  target_sources(kernel_core_tests PRIVATE emulator_test.cpp)
endif()
