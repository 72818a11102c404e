# Included by regressions/ and tests/kernels/. Brings in the kernels and their test support, unless
# an enclosing project already has, and defines regraft_kernel_test().
include_guard(GLOBAL)

if(NOT TARGET regraft_kernels)
  add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/.. ${CMAKE_BINARY_DIR}/kernels)
endif()
add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/../testing ${CMAKE_BINARY_DIR}/kernels_testing
                 EXCLUDE_FROM_ALL)

# regraft_kernel_test(PROGRAM [ONCE] [ALSO_FROM_PTX] SOURCES FILE... [LINKS TARGET...])
# Builds bin/PROGRAM. On the emulator CTest runs it at both warp sizes in both scheduling orders,
# unless ONCE says that its tests do not depend on them. On CUDA, ALSO_FROM_PTX runs it again on
# what a later chip than the build's would get: code that the driver compiles from PTX.
function(regraft_kernel_test program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ONCE;ALSO_FROM_PTX" "" "SOURCES;LINKS")
  add_executable(${program})
  regraft_kernel_target(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE ${arg_LINKS} regraft_kernels_testing)
  if(arg_ONCE OR NOT REGRAFT_BACKEND STREQUAL "emulated")
    add_test(NAME ${program} COMMAND ${program})
    set(names ${program})
    if(arg_ALSO_FROM_PTX AND REGRAFT_BACKEND STREQUAL "cuda")
      add_test(NAME ${program}.ptx COMMAND ${program})
      set_tests_properties(${program}.ptx PROPERTIES ENVIRONMENT CUDA_FORCE_PTX_JIT=1)
      list(APPEND names ${program}.ptx)
    endif()
    set_tests_properties(${names} PROPERTIES
      LABELS kernels SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests.[\r\n]+.  SKIPPED . [^F]*$")
    return()
  endif()
  foreach(lanes 32 64)
    foreach(order interleaved greedy)
      set(name ${program}.emulated-wave${lanes}.${order})
      add_test(NAME ${name} COMMAND ${program})
      set_tests_properties(${name} PROPERTIES LABELS kernels
        ENVIRONMENT "REGRAFT_EMULATOR_LANES=${lanes};REGRAFT_EMULATOR_ORDER=${order}")
    endforeach()
  endforeach()
endfunction()
