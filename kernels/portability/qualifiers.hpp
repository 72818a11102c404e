// Function qualifiers for headers that both host code and device code include.
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define REGRAFT_DEVICE __device__ __forceinline__
#define REGRAFT_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define REGRAFT_DEVICE inline
#define REGRAFT_HOST_DEVICE inline
#endif
