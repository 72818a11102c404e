# Checks of what the GPU compilers make of the kernels. They need no GPU, and are never installed.
add_library(regraft_comparison STATIC EXCLUDE_FROM_ALL)
regraft_kernel_target(regraft_comparison builds.cpp elf.cpp matrix_code.cpp toolkit.cpp wavefronts.cpp)
target_include_directories(regraft_comparison PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

add_executable(inspect-builds EXCLUDE_FROM_ALL)
regraft_kernel_target(inspect-builds main.cpp)
target_link_libraries(inspect-builds PRIVATE regraft_comparison)

if(REGRAFT_BACKEND STREQUAL "hip")
  regraft_hip_archs(archs)
  list(JOIN archs , archs)
  find_program(REGRAFT_LLVM_OBJDUMP NAMES llvm-objdump-19 llvm-objdump
               HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES llvm/bin)
  add_custom_target(inspect_kernels VERBATIM
    COMMAND inspect-builds wavefronts ${archs} $<TARGET_FILE:regraft_kernels_softmax>
            $<TARGET_FILE:regraft_kernels_attention> $<TARGET_FILE:regraft_kernels_fusion>
    COMMAND inspect-builds matrix ${REGRAFT_LLVM_OBJDUMP} ${archs}
            $<TARGET_FILE:regraft_kernels_attention>)
elseif(REGRAFT_BACKEND STREQUAL "cuda")
  include(Ptx.cmake)
endif()
