regraft_kernel_test(attention_tests SOURCES agreement_test.cpp masking_test.cpp
  LINKS regraft_attention_testing)
# These depend on neither the warp size nor the order of threads.
regraft_kernel_test(attention_limit_tests ONCE SOURCES arguments_test.cpp limits_test.cpp
  LINKS regraft_attention_testing)
if(REGRAFT_BACKEND STREQUAL "cuda")
  target_sources(attention_limit_tests PRIVATE cuda_stream_test.cpp)
endif()
