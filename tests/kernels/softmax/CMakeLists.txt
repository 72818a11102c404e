regraft_kernel_test(softmax_tests ALSO_FROM_PTX
  SOURCES results_test.cpp LINKS regraft_softmax_testing)
regraft_kernel_test(softmax_contract_tests ONCE
  SOURCES contract_test.cpp large_test.cpp LINKS regraft_softmax_testing)

if(REGRAFT_BACKEND STREQUAL "emulated")
  add_executable(emulator_bench)
  regraft_kernel_target(emulator_bench emulator_bench.cpp)
  target_link_libraries(emulator_bench PRIVATE regraft_softmax_testing)
endif()
