regraft_regression(softmax_regressions SUITE Pytorch140682
  SOURCES test.cpp LINKS regraft_softmax_testing)
