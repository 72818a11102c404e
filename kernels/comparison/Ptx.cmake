# Compares CUDA builds of the kernels' PTX. inspect_kernels takes one source of each part, which is
# quick enough for CI, and inspect_all_kernels takes them all.
find_library(REGRAFT_NVJITLINK nvJitLink HINTS ${CUDAToolkit_LIBRARY_DIR})
find_file(REGRAFT_NVJITLINK_HEADER nvJitLink.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(REGRAFT_NVJITLINK AND REGRAFT_NVJITLINK_HEADER)
  target_compile_definitions(regraft_comparison PRIVATE REGRAFT_HAS_NVJITLINK)
  target_include_directories(regraft_comparison SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(regraft_comparison PRIVATE ${REGRAFT_NVJITLINK})
endif()

# Defines `target`, which compares the builds of the device sources that follow.
function(regraft_compare_builds target)
  foreach(source IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${source} name)
    set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${target}_ptx/${name}.ptx)
    list(APPEND files ${ptx})
    add_custom_command(OUTPUT ${ptx} DEPENDS ${PROJECT_SOURCE_DIR}/${source} DEPFILE ${ptx}.d
      COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_CURRENT_BINARY_DIR}/${target}_ptx
      COMMAND ${REGRAFT_NVCC} -std=c++20 -O3 --expt-relaxed-constexpr -arch=compute_90a
              -DREGRAFT_CUDA -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
              -MD -MF ${ptx}.d -ptx ${PROJECT_SOURCE_DIR}/${source} -o ${ptx}
      COMMENT "Building PTX for ${source}" VERBATIM)
  endforeach()
  add_custom_target(${target} DEPENDS ${files} VERBATIM
    COMMAND inspect-builds ptx ${CUDAToolkit_BIN_DIR} sm_90a ${files})
endfunction()

regraft_compare_builds(inspect_kernels
  attention/portable/launch.cu fusion/operations.cu softmax/forward.cu)
file(GLOB_RECURSE every_source CONFIGURE_DEPENDS
     RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/*.cu)
list(FILTER every_source EXCLUDE REGEX "/(mfma|wmma)\\.cu$")  # These are for AMD.
regraft_compare_builds(inspect_all_kernels ${every_source})
