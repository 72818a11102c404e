regraft_regression(launch_config_regressions SUITE Pytorch181112 ONCE
  SOURCES test.cpp LINKS regraft_kernels_config)
