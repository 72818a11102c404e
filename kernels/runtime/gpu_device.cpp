// Device properties on CUDA and HIP.
#include <map>
#include <mutex>
#include <string>

#include "regraft/device.hpp"
#include "runtime/gpu_api.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels {
namespace {

#ifdef REGRAFT_CUDA

using NativeProperties = cudaDeviceProp;

void add_vendor_properties(const NativeProperties& native, DeviceProperties& device) {
  device.backend = Backend::kCuda;
  device.compute_capability = native.major * 10 + native.minor;
  device.architecture = "sm_" + std::to_string(device.compute_capability);
  device.registers_per_multiprocessor = native.regsPerMultiprocessor;
  device.max_blocks_per_cluster = native.clusterLaunch != 0 ? 8 : 1;
  device.max_shared_bytes_per_block = native.sharedMemPerBlockOptin;
  device.shared_bytes_per_multiprocessor = native.sharedMemPerMultiprocessor;
}

#else

using NativeProperties = hipDeviceProp_t;

void add_vendor_properties(const NativeProperties& native, DeviceProperties& device) {
  const std::string target = native.gcnArchName;  // "gfx90a:sramecc+:xnack-"
  device.backend = Backend::kHip;
  device.architecture = target.substr(0, target.find(':'));
  device.registers_per_multiprocessor = native.regsPerBlock;
  device.max_shared_bytes_per_block = native.sharedMemPerBlock;
  device.shared_bytes_per_multiprocessor = native.maxSharedMemoryPerMultiProcessor;
}

#endif

Result<DeviceProperties> query_device(int ordinal) {
  NativeProperties native{};
  REGRAFT_RETURN_IF_FAILED(check_gpu(REGRAFT_GPU(GetDeviceProperties)(&native, ordinal)));
  DeviceProperties device;
  device.name = native.name;
  device.warp_size = native.warpSize;
  device.multiprocessors = native.multiProcessorCount;
  device.max_threads_per_block = native.maxThreadsPerBlock;
  device.max_threads_per_multiprocessor = native.maxThreadsPerMultiProcessor;
  device.max_grid = {native.maxGridSize[0], native.maxGridSize[1], native.maxGridSize[2]};
  add_vendor_properties(native, device);
  if (device.warp_size != 32 && device.warp_size != 64) {
    return Status(StatusCode::kUnsupported, device.name + " reports a warp size of " +
                                                std::to_string(device.warp_size) +
                                                "; only 32 and 64 are supported");
  }
  return device;
}

}  // namespace

Result<const DeviceProperties*> current_device() {
  static std::mutex mutex;
  static std::map<int, DeviceProperties> known;

  int ordinal = 0;
  REGRAFT_RETURN_IF_FAILED(check_gpu(REGRAFT_GPU(GetDevice)(&ordinal)));
  const std::lock_guard lock(mutex);
  auto entry = known.find(ordinal);
  if (entry == known.end()) {
    Result<DeviceProperties> device = query_device(ordinal);
    if (!device.ok()) return device.status();
    entry = known.emplace(ordinal, *std::move(device)).first;
  }
  return &entry->second;
}

}  // namespace regraft::kernels
