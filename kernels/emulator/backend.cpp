// Launches and memory on the emulator. Device memory is host memory, and all work is synchronous.
#include "runtime/backend.hpp"

#include <cstring>
#include <mutex>
#include <string>

#include "emulator/block.hpp"
#include "emulator/guarded_pages.hpp"
#include "regraft/device.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::backend {
namespace {

Status at_most(std::uint64_t value, std::uint64_t limit, const char* what) {
  if (value <= limit) return {};
  return {StatusCode::kLaunchFailed, std::string("invalid launch: ") + what + " is " +
                                         std::to_string(value) + ", over the emulated limit of " +
                                         std::to_string(limit)};
}

Status check_limits(const LaunchShape& shape, const DeviceProperties& device) {
  const auto [x, y, z] = shape.block;
  REGRAFT_RETURN_IF_FAILED(at_most(z, 64, "the block's z"));
  REGRAFT_RETURN_IF_FAILED(at_most(x * y, device.max_threads_per_block, "the block's size"));
  REGRAFT_RETURN_IF_FAILED(at_most(x * y * z, device.max_threads_per_block, "the block's size"));
  // HIP counts the grid in threads, with 32 bits.
  REGRAFT_RETURN_IF_FAILED(at_most(shape.grid.x * x, UINT32_MAX, "the grid's x in threads"));
  REGRAFT_RETURN_IF_FAILED(at_most(shape.grid.y, device.max_grid[1], "the grid's y"));
  REGRAFT_RETURN_IF_FAILED(at_most(shape.grid.z, device.max_grid[2], "the grid's z"));
  REGRAFT_RETURN_IF_FAILED(
      at_most(shape.cluster_blocks, device.max_blocks_per_cluster, "the cluster's size"));
  return at_most(
      shape.shared_bytes,
      shape.nvidia_only ? emulator::kMaxNvidiaSharedBytes : device.max_shared_bytes_per_block,
      "shared memory");
}

std::size_t in_whole_vectors(std::size_t bytes) { return (bytes + 15) / 16 * 16; }

}  // namespace

Status launch(const KernelCall& call, const LaunchShape& shape, Stream /*stream*/) {
  const Result<const DeviceProperties*> device = current_device();
  if (!device.ok()) return device.status();
  if (shape.cooperative) return {StatusCode::kUnsupported, "blocks run one at a time"};
  REGRAFT_RETURN_IF_FAILED(check_limits(shape, **device));
  static std::mutex one_grid_at_a_time;
  const std::lock_guard lock(one_grid_at_a_time);
  return emulator::run_grid(call, shape, *emulator_settings());
}

Result<int> loaded_capability(void (* /*kernel*/)()) { return 0; }

Result<bool> can_schedule(void (* /*kernel*/)(), const LaunchShape& shape) {
  return shape.cluster_blocks == 1;
}

Status synchronize(Stream /*stream*/) { return {}; }

Result<bool> is_capturing(Stream /*stream*/) { return false; }

Result<void*> allocate(std::size_t bytes) {
  const auto pages = emulator::map_guarded_pages(bytes);
  if (!pages.ok()) return pages.status();
  const auto memory = pages->last(in_whole_vectors(bytes));
  std::memset(memory.data(), 0xff, memory.size());  // What was never written reads as NaN.
  return static_cast<void*>(memory.data());
}

void release(void* memory, std::size_t bytes) {
  emulator::unmap_guarded_pages({static_cast<std::byte*>(memory), in_whole_vectors(bytes)});
}

Status copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) {
  std::memcpy(to, from, bytes);
  return {};
}

Status fill(void* to, unsigned char byte, std::size_t bytes, Stream /*stream*/) {
  std::memset(to, byte, bytes);
  return {};
}

}  // namespace regraft::kernels::backend
