regraft_regression(softmax_regressions SUITE Pytorch144009
  SOURCES test.cpp LINKS regraft_softmax_testing)
