# The kernels as a shared library with a C interface, for run.py to call on PyTorch's tensors.
cmake_minimum_required(VERSION 3.25)
project(RegraftKernelBench LANGUAGES CXX)

set(REGRAFT_BACKEND cuda CACHE STRING "Where the kernels run")
if(NOT TARGET regraft_kernels)
  add_subdirectory(../../../kernels ${CMAKE_BINARY_DIR}/kernels EXCLUDE_FROM_ALL)
endif()

file(GLOB bridges CONFIGURE_DEPENDS *_bridge.cpp)
add_library(regraft_bridge MODULE)
regraft_kernel_target(regraft_bridge ${bridges})
target_link_libraries(regraft_bridge PRIVATE Regraft::kernels)
# PyTorch has a CUDA runtime of its own, which must not stand in for the one linked here.
target_link_options(regraft_bridge PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)

add_executable(kernel_scaling)
regraft_kernel_target(kernel_scaling scaling.cpp)
target_link_libraries(kernel_scaling PRIVATE Regraft::kernels)
