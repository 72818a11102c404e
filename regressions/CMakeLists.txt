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

# For a GPU backend this would recompile the kernels for every patch, so there it is run by hand.
find_package(Python3 3.10 COMPONENTS Interpreter QUIET)
if(REGRAFT_BACKEND STREQUAL "emulated")
  add_test(NAME fault_patches_are_caught
    COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/check_faults.py
            --scratch ${PROJECT_BINARY_DIR}/faults "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
            "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}")
  set_tests_properties(fault_patches_are_caught PROPERTIES LABELS kernels SKIP_RETURN_CODE 77
    TIMEOUT 1800 DISABLED $<NOT:$<BOOL:${Python3_FOUND}>>
    ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endif()
