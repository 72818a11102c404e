# The bundled kernels: one source for CUDA, HIP and a host emulator. Builds and installs on its own.
cmake_minimum_required(VERSION 3.25)
project(RegraftKernels VERSION 0.1.0 LANGUAGES CXX)

include(GNUInstallDirs)
include(cmake/Backend.cmake)
include(cmake/Library.cmake)

# What users link. Every regraft_kernel_library() joins it.
add_library(regraft_kernels INTERFACE)
add_library(Regraft::kernels ALIAS regraft_kernels)
set_target_properties(regraft_kernels PROPERTIES EXPORT_NAME kernels)

foreach(part runtime config softmax attention fusion comparison tools)
  add_subdirectory(${part})
endforeach()

include(testing/Harness.cmake)
include(cmake/Install.cmake)
