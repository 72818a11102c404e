# The arithmetic of the tensor-core kernels is plain C++, and is tested in every build. The kernels
# themselves, and the choice between them, exist only for CUDA.
set(sources layout_test.cpp)
if(REGRAFT_BACKEND STREQUAL "cuda")
  list(APPEND sources choice_test.cpp kernels_test.cpp variants_test.cpp)
endif()
regraft_kernel_test(tensor_core_tests ONCE ALSO_FROM_PTX
  SOURCES ${sources} LINKS regraft_attention_testing)
