// The CUDA and HIP runtime APIs under one spelling, and the one place that reads their results.
#pragma once

#include <string>

#include "regraft/status.hpp"

#ifdef REGRAFT_CUDA
#include <cuda_runtime_api.h>
#define REGRAFT_GPU(name) cuda##name
#else
#include <hip/hip_runtime_api.h>
#define REGRAFT_GPU(name) hip##name
#endif

namespace regraft::kernels {

using GpuError = REGRAFT_GPU(Error_t);

#ifdef REGRAFT_CUDA
inline constexpr GpuError kNoCodeForDevice = cudaErrorNoKernelImageForDevice;
inline constexpr const char* kTargetsOption = "REGRAFT_CUDA_ARCHS";
#else
inline constexpr GpuError kNoCodeForDevice = hipErrorNoBinaryForGpu;
inline constexpr const char* kTargetsOption = "REGRAFT_HIP_ARCHS";
#endif

// Errors raised by a running kernel. They stick to the context, and every later call repeats them.
inline bool is_kernel_fault(GpuError error) {
  switch (error) {
    case REGRAFT_GPU(ErrorIllegalAddress):
    case REGRAFT_GPU(ErrorLaunchFailure):
    case REGRAFT_GPU(ErrorAssert):
#ifdef REGRAFT_CUDA
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
    case cudaErrorECCUncorrectable:
#else
    case hipErrorLaunchTimeOut:
    case hipErrorECCNotCorrectable:
#endif
      return true;
    default:
      return false;
  }
}

// Turns the result of a runtime call into a Status. Clears a failure from the runtime's "last
// error", where someone else's next check would otherwise find it.
inline Status check_gpu(GpuError error) {
  if (error == REGRAFT_GPU(Success)) return {};
  static_cast<void>(REGRAFT_GPU(GetLastError)());
  const std::string cause =
      std::string(REGRAFT_GPU(GetErrorName)(error)) + ": " + REGRAFT_GPU(GetErrorString)(error);
  if (is_kernel_fault(error)) {
    return {StatusCode::kEarlierFault, "earlier work broke the device: " + cause};
  }
  switch (error) {
    case REGRAFT_GPU(ErrorNoDevice):
    case REGRAFT_GPU(ErrorInvalidDevice):
    case REGRAFT_GPU(ErrorInsufficientDriver):
      return {StatusCode::kNoDevice, "no usable device: " + cause};
    case REGRAFT_GPU(ErrorMemoryAllocation):
      return {StatusCode::kOutOfMemory, cause};
#ifdef REGRAFT_CUDA
    case cudaErrorCooperativeLaunchTooLarge:
    case cudaErrorNotSupported:
      return {StatusCode::kUnsupported, cause};
#endif
    case kNoCodeForDevice:
      return {StatusCode::kUnsupported, cause + "; add this device to " + kTargetsOption};
    default:
      return {StatusCode::kLaunchFailed, cause};
  }
}

}  // namespace regraft::kernels
