regraft_kernel_library(config SOURCES launch_config.cpp)
