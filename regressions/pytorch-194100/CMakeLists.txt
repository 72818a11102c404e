regraft_regression(attention_regressions SUITE Pytorch194100
  SOURCES test.cpp LINKS regraft_attention_testing)
