regraft_regression(fusion_regressions SUITE Pytorch115038
  SOURCES test.cpp LINKS regraft_fusion_testing)
