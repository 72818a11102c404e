regraft_regression(launch_config_regressions SUITE Pytorch183014 ONCE
  SOURCES test.cpp LINKS regraft_kernels_config)
