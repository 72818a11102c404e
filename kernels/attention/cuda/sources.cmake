# The tensor-core kernels, included by the attention library's list on CUDA.
set(tensor_core_archs ${REGRAFT_CUDA_ARCHS})
list(FILTER tensor_core_archs EXCLUDE REGEX "^[1-7][0-9]$")  # Their instructions start at sm_80.
if(NOT tensor_core_archs)
  target_sources(regraft_kernels_attention PRIVATE no_fast_path.cpp)
  return()
endif()

target_sources(regraft_kernels_attention PRIVATE cuda/fast_path.cpp cuda/tensor_map.cpp)
regraft_device_sources(regraft_kernels_attention
  cuda/decode.cu cuda/float_passes.cu tiled/mma.cu
  CUDA_ARCHS ${tensor_core_archs} CUDA_FLAGS --threads=2)
regraft_device_sources(regraft_kernels_attention
  cuda/hopper_backward.cu cuda/hopper_forward.cu cuda/hopper_masked_forward.cu
  cuda/hopper_wide_backward.cu CUDA_ARCHS 90a)
