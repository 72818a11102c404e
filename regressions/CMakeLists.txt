# One folder for each upstream bug. Configures on its own, or as part of Regraft.
cmake_minimum_required(VERSION 3.25)
project(RegraftRegressions LANGUAGES CXX)

enable_testing()
include(../kernels/cmake/Testing.cmake)

# regraft_regression(PROGRAM SUITE NAME [ONCE] SOURCES FILE... [LINKS TARGET...])
# Adds this folder's tests, the GoogleTest suites whose names start with NAME, to bin/PROGRAM.
# Folders may share a program.
function(regraft_regression program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUITE" "")
  cmake_parse_arguments(test "ONCE" "" "SOURCES;LINKS" ${arg_UNPARSED_ARGUMENTS})
  if(TARGET ${program})
    target_sources(${program} PRIVATE ${test_SOURCES})
    target_link_libraries(${program} PRIVATE ${test_LINKS})
  else()
    regraft_kernel_test(${program} ${arg_UNPARSED_ARGUMENTS})
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(APPEND ${PROJECT_BINARY_DIR}/regressions.txt "${folder} ${program} ${arg_SUITE}\n")
endfunction()

file(WRITE ${PROJECT_BINARY_DIR}/regressions.txt "")
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
