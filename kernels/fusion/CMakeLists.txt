regraft_kernel_library(fusion
  SOURCES graph.cpp matcher.cpp node.cpp operations.cu plan.cpp program.cpp
  LINKS regraft_kernels_attention)
