regraft_kernel_library(attention
  SOURCES argument.cpp attention.cpp checks.cpp dispatch.cpp offsets.cpp portable/launch.cu
  LINKS regraft_kernels_config)

if(REGRAFT_BACKEND STREQUAL "cuda")
  include(cuda/sources.cmake)
else()
  target_sources(regraft_kernels_attention PRIVATE no_fast_path.cpp)
endif()
