# How the parts of the library, and the programs on top of them, are declared.

# Gives TARGET the project's language level, warnings and SOURCES, of which .cu files are device code.
function(regraft_kernel_target target)
  set(host ${ARGN})
  set(device ${ARGN})
  list(FILTER host EXCLUDE REGEX "\\.cu$")
  list(FILTER device INCLUDE REGEX "\\.cu$")
  target_sources(${target} PRIVATE ${host})
  if(device)
    regraft_device_sources(${target} ${device})
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${REGRAFT_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
endfunction()

# regraft_kernel_library(PART SOURCES FILE... [LINKS TARGET...])
# Defines regraft_kernels_PART, links it to the runtime, installs it and adds it to Regraft::kernels.
function(regraft_kernel_library part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  set(target regraft_kernels_${part})
  add_library(${target} STATIC)
  regraft_kernel_target(${target} ${arg_SOURCES})
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O1>)
  target_link_libraries(${target} PUBLIC ${arg_LINKS})
  if(NOT part STREQUAL "runtime")
    target_link_libraries(${target} PUBLIC regraft_kernels_runtime)
  endif()
  target_link_libraries(regraft_kernels INTERFACE ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME kernels_${part})
  install(TARGETS ${target} EXPORT RegraftKernels COMPONENT kernels)
endfunction()
