# Tests of the kernel library, one folder for each part. Configures on its own, or as part of Regraft.
cmake_minimum_required(VERSION 3.25)
project(RegraftKernelTests LANGUAGES CXX)

enable_testing()
include(../../kernels/cmake/Testing.cmake)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
