regraft_kernel_test(tensor_core_tests ONCE ALSO_FROM_PTX
  SOURCES choice_test.cpp layout_test.cpp paths_test.cpp variants_test.cpp LINKS regraft_attention_testing)
if(REGRAFT_BACKEND STREQUAL "cuda")
  target_sources(tensor_core_tests PRIVATE
    cuda_paths_test.cpp fp32_test.cpp kernels_test.cpp small_cases_test.cpp)
  # The test left out starts two processes, for each of which the driver would compile all the PTX
  # again. It is about the host's reading of a variable, and tensor_core_tests runs it.
  set_property(TEST tensor_core_tests.ptx APPEND PROPERTY
    ENVIRONMENT "GTEST_FILTER=-AttentionPaths.AVariableForcesOne*")
elseif(REGRAFT_BACKEND STREQUAL "emulated")
  # Each step once, in the order that exposes a missing barrier. attention_tests takes both orders.
  add_test(NAME tensor_core_tests.emulated-wave64 COMMAND tensor_core_tests)
  set_tests_properties(tensor_core_tests PROPERTIES
    ENVIRONMENT "REGRAFT_EMULATOR_LANES=32;REGRAFT_EMULATOR_ORDER=greedy")
  set_tests_properties(tensor_core_tests.emulated-wave64 PROPERTIES LABELS kernels
    ENVIRONMENT "REGRAFT_EMULATOR_LANES=64;REGRAFT_EMULATOR_ORDER=greedy")
endif()
