regraft_kernel_library(attention
  SOURCES argument.cpp attention.cpp checks.cpp dispatch.cpp offsets.cpp portable/launch.cu
          tiled/choice.cpp
  LINKS regraft_kernels_config)

if(REGRAFT_BACKEND STREQUAL "cuda")
  include(cuda/sources.cmake)
else()
  target_sources(regraft_kernels_attention PRIVATE tiled/fast_path.cpp)
  set(steps tiled/mfma.cu tiled/wmma.cu)
  if(REGRAFT_BACKEND STREQUAL "emulated")
    list(APPEND steps tiled/mma.cu)
  else()
    regraft_hip_archs(archs)
    list(JOIN archs , archs)
    set_source_files_properties(tiled/fast_path.cpp PROPERTIES
      COMPILE_DEFINITIONS "REGRAFT_HIP_TARGETS=\"${archs}\"")
  endif()
  # Their time on the emulator goes to switching between lanes, so -O2 would only slow the build.
  regraft_device_sources(regraft_kernels_attention ${steps} EMULATED_LEVEL -O1)
endif()
