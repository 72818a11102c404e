// Launches and memory on CUDA and HIP.
#include <algorithm>
#include <climits>
#include <map>
#include <mutex>
#include <utility>

#include "runtime/backend.hpp"
#include "runtime/gpu_api.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::backend {
namespace {

REGRAFT_GPU(Stream_t) native(Stream stream) {
  return static_cast<REGRAFT_GPU(Stream_t)>(stream.handle);
}

dim3 native(const Extent& extent) {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y),
          static_cast<unsigned>(extent.z)};
}

#ifdef REGRAFT_CUDA

// Beyond this, a kernel must opt in. 32 KiB leaves room for static shared memory within 48.
constexpr std::size_t kDefaultSharedBytes = 32 * 1024;

// Only ever raises a kernel's limit, since another thread may be about to rely on it.
Status allow_shared_memory(const void* kernel, std::size_t bytes, bool trust_cache) {
  static std::mutex mutex;
  static std::map<std::pair<int, const void*>, std::size_t> allowed;
  int device = 0;
  REGRAFT_RETURN_IF_FAILED(check_gpu(cudaGetDevice(&device)));
  const std::lock_guard lock(mutex);
  std::size_t& limit = allowed[{device, kernel}];
  if (trust_cache && bytes <= limit) return {};
  bytes = std::max(bytes, limit);
  const auto request = static_cast<int>(std::min<std::size_t>(bytes, INT_MAX));
  REGRAFT_RETURN_IF_FAILED(check_gpu(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, request)));
  limit = bytes;
  return {};
}

Status launch_on_gpu(const void* kernel, void** arguments, const LaunchShape& shape,
                     Stream stream) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = native(shape.grid);
  config.blockDim = native(shape.block);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = native(stream);
  config.attrs = &cluster;
  config.numAttrs = shape.cluster_blocks == 1 ? 0 : 1;

  if (shape.cluster_blocks > 8) {
    REGRAFT_RETURN_IF_FAILED(
        check_gpu(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)));
  }
  if (shape.shared_bytes <= kDefaultSharedBytes) {
    return check_gpu(cudaLaunchKernelExC(&config, kernel, arguments));
  }
  REGRAFT_RETURN_IF_FAILED(allow_shared_memory(kernel, shape.shared_bytes, /*trust_cache=*/true));
  const cudaError_t error = cudaLaunchKernelExC(&config, kernel, arguments);
  if (error != cudaErrorInvalidValue) return check_gpu(error);
  // cudaDeviceReset() forgets what was allowed.
  REGRAFT_RETURN_IF_FAILED(allow_shared_memory(kernel, shape.shared_bytes, /*trust_cache=*/false));
  static_cast<void>(cudaGetLastError());
  return check_gpu(cudaLaunchKernelExC(&config, kernel, arguments));
}

#else

Status launch_on_gpu(const void* kernel, void** arguments, const LaunchShape& shape,
                     Stream stream) {
  if (shape.cluster_blocks != 1) return {StatusCode::kLaunchFailed, "HIP has no clusters"};
  return check_gpu(hipLaunchKernel(kernel, native(shape.grid), native(shape.block), arguments,
                                   shape.shared_bytes, native(stream)));
}

#endif

}  // namespace

Status launch(const KernelCall& call, const LaunchShape& shape, Stream stream) {
  return launch_on_gpu(reinterpret_cast<const void*>(call.kernel), call.arguments, shape, stream);
}

Status synchronize(Stream stream) {
  const GpuError error = REGRAFT_GPU(StreamSynchronize)(native(stream));
  Status status = check_gpu(error);
  if (!is_kernel_fault(error)) return status;
  return {StatusCode::kDeviceFault,
          std::string("a kernel faulted: ") + REGRAFT_GPU(GetErrorName)(error)};
}

Result<bool> is_capturing(Stream stream) {
  auto capture = REGRAFT_GPU(StreamCaptureStatusNone);
  REGRAFT_RETURN_IF_FAILED(check_gpu(REGRAFT_GPU(StreamIsCapturing)(native(stream), &capture)));
  return capture != REGRAFT_GPU(StreamCaptureStatusNone);
}

Result<void*> allocate(std::size_t bytes) {
  void* memory = nullptr;
  REGRAFT_RETURN_IF_FAILED(check_gpu(REGRAFT_GPU(Malloc)(&memory, bytes)));
  return memory;
}

void release(void* memory, std::size_t /*bytes*/) {
  // Freeing fails only on a broken device, which the next call that can report it will.
  static_cast<void>(check_gpu(REGRAFT_GPU(Free)(memory)));
}

Status copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  REGRAFT_RETURN_IF_FAILED(check_gpu(
      REGRAFT_GPU(MemcpyAsync)(to, from, bytes, REGRAFT_GPU(MemcpyDefault), native(stream))));
  return check_gpu(REGRAFT_GPU(StreamSynchronize)(native(stream)));
}

Status fill(void* to, unsigned char byte, std::size_t bytes, Stream stream) {
  return check_gpu(REGRAFT_GPU(MemsetAsync)(to, byte, bytes, native(stream)));
}

}  // namespace regraft::kernels::backend
