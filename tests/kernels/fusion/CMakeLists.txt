regraft_kernel_test(fusion_tests SOURCES graph_test.cpp matcher_test.cpp
  LINKS regraft_fusion_testing)
