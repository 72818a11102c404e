# Chooses the backend and defines regraft_device_sources(), which compiles .cu files for it.
#
# Both GPU compilers run as custom commands: CMake 3.25 can neither enable HIP on Debian nor name
# sm_90a, and an enabled language would have to be enabled by every project that includes this one.

set(REGRAFT_BACKEND emulated CACHE STRING "Where the kernels run: emulated, cuda or hip")
set_property(CACHE REGRAFT_BACKEND PROPERTY STRINGS emulated cuda hip)
option(REGRAFT_WERROR "Treat compiler warnings as errors" ${CMAKE_COMPILE_WARNING_AS_ERROR})

if(REGRAFT_BACKEND STREQUAL "cuda")
  set(REGRAFT_CUDA_ARCHS 80 90 CACHE STRING "Compute capabilities; the last also gets PTX")
  find_package(CUDAToolkit 12.1 REQUIRED GLOBAL)
  set(REGRAFT_NVCC ${CUDAToolkit_NVCC_EXECUTABLE} CACHE INTERNAL "")
elseif(REGRAFT_BACKEND STREQUAL "hip")
  set(REGRAFT_HIP_DEVICE_LIBS "" CACHE PATH
      "ROCm device libraries 6 or later (their prefix or bitcode folder); selects clang over hipcc")
  set(REGRAFT_HIP_ARCHS "" CACHE STRING
      "AMD targets; empty for those of gfx90a, gfx942, gfx1030 and gfx1100 that the compiler can build")
  include(${CMAKE_CURRENT_LIST_DIR}/HipTargets.cmake)
  find_library(REGRAFT_HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)
  find_path(REGRAFT_HIP_INCLUDE hip/hip_runtime_api.h
            HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include REQUIRED)
  if(REGRAFT_HIP_DEVICE_LIBS)
    find_program(REGRAFT_HIP_CLANG clang++-19 REQUIRED)
  else()
    find_program(REGRAFT_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED)
    if(NOT REGRAFT_HIP_ARCHS)
      regraft_probe_hipcc(${REGRAFT_HIPCC} ${CMAKE_CURRENT_BINARY_DIR}/hipcc_probe)
    endif()
  endif()
elseif(NOT REGRAFT_BACKEND STREQUAL "emulated")
  message(FATAL_ERROR "REGRAFT_BACKEND is '${REGRAFT_BACKEND}'; choose emulated, cuda or hip")
endif()

# Sets `out` to the nvcc command for `archs`, or for REGRAFT_CUDA_ARCHS when that is empty.
function(regraft_cuda_command out archs)
  if(NOT archs)
    set(archs ${REGRAFT_CUDA_ARCHS})
  endif()
  set(command ${REGRAFT_NVCC} -std=c++20 -O3 --expt-relaxed-constexpr -Xcompiler=-fPIC,-Wall,-Wextra)
  if(REGRAFT_WERROR)
    list(APPEND command -Werror=all-warnings)
  endif()
  foreach(arch IN LISTS archs)
    list(APPEND command -gencode=arch=compute_${arch},code=sm_${arch})
  endforeach()
  list(GET archs -1 newest)
  if(newest MATCHES "^[0-9]+$")  # PTX for a target such as 90a runs on no later chip.
    list(APPEND command -gencode=arch=compute_${newest},code=compute_${newest})
  endif()
  set(${out} ${command} PARENT_SCOPE)
endfunction()

# Sets `out` to the AMD targets of this build.
function(regraft_hip_archs out)
  if(REGRAFT_HIP_ARCHS)
    set(${out} ${REGRAFT_HIP_ARCHS} PARENT_SCOPE)
  elseif(REGRAFT_HIP_DEVICE_LIBS)
    set(${out} ${REGRAFT_USUAL_HIP_ARCHS} PARENT_SCOPE)
  else()
    set(${out} ${REGRAFT_HIPCC_ARCHS} PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the HIP compiler's command.
function(regraft_hip_command out)
  set(command ${REGRAFT_HIPCC})
  if(REGRAFT_HIP_DEVICE_LIBS)
    set(bitcode ${REGRAFT_HIP_DEVICE_LIBS})
    if(EXISTS ${bitcode}/lib/amdgcn/bitcode)
      string(APPEND bitcode /lib/amdgcn/bitcode)
    endif()
    file(STRINGS ${REGRAFT_HIP_INCLUDE}/hip/hip_version.h version
         REGEX "define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
    list(TRANSFORM version REPLACE "[^0-9]" "")
    list(JOIN version . version)
    cmake_path(GET REGRAFT_HIP_INCLUDE PARENT_PATH root)
    set(command ${REGRAFT_HIP_CLANG} --rocm-path=${root} --hip-version=${version}
                --rocm-device-lib-path=${bitcode} -mcode-object-version=4)
  endif()
  regraft_hip_archs(archs)
  list(TRANSFORM archs PREPEND --offload-arch=)
  list(APPEND command -x hip -std=c++20 -O2 -fPIC -Wall -Wextra ${archs})
  if(REGRAFT_WERROR)
    list(APPEND command -Werror)
  endif()
  set(${out} ${command} PARENT_SCOPE)
endfunction()

# regraft_device_sources(TARGET FILE.cu... [CUDA_ARCHS 90a...] [CUDA_FLAGS FLAG...]
#                        [EMULATED_LEVEL -O1])
# Call it in the folder that defines TARGET. The files see its include paths and definitions.
function(regraft_device_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EMULATED_LEVEL "CUDA_ARCHS;CUDA_FLAGS")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  if(REGRAFT_BACKEND STREQUAL "emulated")
    if(NOT arg_EMULATED_LEVEL)
      set(arg_EMULATED_LEVEL -O2)
    endif()
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES
      LANGUAGE CXX COMPILE_OPTIONS "${arg_EMULATED_LEVEL};-g0;-fno-strict-aliasing;-Wno-unknown-pragmas")
    return()
  elseif(REGRAFT_BACKEND STREQUAL "cuda")
    regraft_cuda_command(compile "${arg_CUDA_ARCHS}")
    list(APPEND compile ${arg_CUDA_FLAGS})
  else()
    regraft_hip_command(compile)
  endif()
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source IN LISTS sources)
    string(MAKE_C_IDENTIFIER "${target}_${source}" name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    cmake_path(ABSOLUTE_PATH source)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compile}
              "-I$<JOIN:$<FILTER:${includes},EXCLUDE,^/usr/include$>,;-I>"
              "-D$<JOIN:${definitions},;-D>"
              -MD -MF ${object}.d -c ${source} -o ${object}
      COMMENT "Building ${REGRAFT_BACKEND} object ${name}.o" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
endfunction()
