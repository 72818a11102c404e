regraft_kernel_test(tensor_core_tests ALSO_FROM_PTX
  SOURCES choice_test.cpp layout_test.cpp variants_test.cpp LINKS regraft_attention_testing)
if(REGRAFT_BACKEND STREQUAL "cuda")
  target_sources(tensor_core_tests PRIVATE kernels_test.cpp)
endif()
