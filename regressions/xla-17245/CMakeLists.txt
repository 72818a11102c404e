regraft_regression(build_comparison_regressions SUITE Xla17245 ONCE
  SOURCES test.cpp LINKS regraft_comparison)
