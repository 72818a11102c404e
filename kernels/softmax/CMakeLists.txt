regraft_kernel_library(softmax
  SOURCES arguments.cpp plan.cpp softmax.cpp backward.cu forward.cu
  LINKS regraft_kernels_config)
