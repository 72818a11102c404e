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

// Beyond these, a kernel must opt in. 32 KiB leaves room for static shared memory within 48.
constexpr std::size_t kDefaultSharedBytes = 32 * 1024;
constexpr int kPortableClusterBlocks = 8;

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

Status opt_in(const void* kernel, const LaunchShape& shape, bool trust_cache) {
  if (shape.cluster_blocks > kPortableClusterBlocks) {
    REGRAFT_RETURN_IF_FAILED(
        check_gpu(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)));
  }
  if (shape.shared_bytes <= kDefaultSharedBytes) return {};
  return allow_shared_memory(kernel, shape.shared_bytes, trust_cache);
}

// The result points to `attribute`. No grid is both cooperative and in clusters.
cudaLaunchConfig_t configure(const LaunchShape& shape, Stream stream,
                             cudaLaunchAttribute& attribute) {
  if (shape.cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(shape.cluster_blocks), 1, 1};
  }
  return {.gridDim = native(shape.grid),
          .blockDim = native(shape.block),
          .dynamicSmemBytes = shape.shared_bytes,
          .stream = native(stream),
          .attrs = &attribute,
          .numAttrs = shape.cooperative || shape.cluster_blocks != 1 ? 1U : 0U};
}

Status launch_on_gpu(const void* kernel, void** arguments, const LaunchShape& shape,
                     Stream stream) {
  cudaLaunchAttribute attribute{};
  const cudaLaunchConfig_t config = configure(shape, stream, attribute);
  REGRAFT_RETURN_IF_FAILED(opt_in(kernel, shape, /*trust_cache=*/true));
  Status status = check_gpu(cudaLaunchKernelExC(&config, kernel, arguments));
  if (status.code() != StatusCode::kLaunchFailed || shape.shared_bytes <= kDefaultSharedBytes) {
    return status;
  }
  // cudaDeviceReset() may have made the device forget what was allowed.
  REGRAFT_RETURN_IF_FAILED(opt_in(kernel, shape, /*trust_cache=*/false));
  return check_gpu(cudaLaunchKernelExC(&config, kernel, arguments));
}

Result<bool> has_room_for_cluster(const void* kernel, const LaunchShape& shape) {
  cudaLaunchAttribute cluster{};
  const cudaLaunchConfig_t config = configure(shape, {}, cluster);
  REGRAFT_RETURN_IF_FAILED(opt_in(kernel, shape, /*trust_cache=*/false));
  int largest = 0;
  REGRAFT_RETURN_IF_FAILED(
      check_gpu(cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &config)));
  return shape.cluster_blocks <= largest;
}

Result<int> capability_of(const void* kernel) {
  thread_local std::map<std::pair<int, const void*>, int> known;  // Asked on every call: no lock.
  int device = 0;
  REGRAFT_RETURN_IF_FAILED(check_gpu(cudaGetDevice(&device)));
  if (const auto entry = known.find({device, kernel}); entry != known.end()) return entry->second;
  cudaFuncAttributes attributes{};
  const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
  const Status status = check_gpu(error);
  const bool absent = error == kNoCodeForDevice || error == cudaErrorInvalidDeviceFunction;
  if (!status.ok() && !absent) return status;
  return known[{device, kernel}] = absent ? 0 : attributes.ptxVersion;
}

#else

Result<int> capability_of(const void* /*kernel*/) { return 0; }

Status launch_on_gpu(const void* kernel, void** arguments, const LaunchShape& shape,
                     Stream stream) {
  if (shape.cluster_blocks != 1) return {StatusCode::kLaunchFailed, "HIP has no clusters"};
  if (shape.cooperative) return {StatusCode::kUnsupported, "cooperative grids need CUDA"};
  return check_gpu(hipLaunchKernel(kernel, native(shape.grid), native(shape.block), arguments,
                                   shape.shared_bytes, native(stream)));
}

Result<bool> has_room_for_cluster(const void* /*kernel*/, const LaunchShape& shape) {
  return shape.cluster_blocks == 1;
}

#endif

}  // namespace

Status launch(const KernelCall& call, const LaunchShape& shape, Stream stream) {
  return launch_on_gpu(reinterpret_cast<const void*>(call.kernel), call.arguments, shape, stream);
}

Result<int> loaded_capability(void (*kernel)()) {
  return capability_of(reinterpret_cast<const void*>(kernel));
}

Result<bool> can_schedule(void (*kernel)(), const LaunchShape& shape) {
  return has_room_for_cluster(reinterpret_cast<const void*>(kernel), shape);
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
