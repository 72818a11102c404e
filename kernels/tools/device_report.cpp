#include "tools/device_report.hpp"

#include <iomanip>
#include <sstream>

#include "regraft/launch_config.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::tools {
namespace {

std::ostream& entry(std::ostream& out, const std::string& label) {
  return out << "\n  " << std::left << std::setw(36) << label;
}

void print_properties(std::ostream& out, const DeviceProperties& device) {
  out << "Device";
  entry(out, "name") << device.name;
  entry(out, "backend") << name_of(device.backend);
  entry(out, "architecture") << device.architecture;
  entry(out, "warp size") << device.warp_size;
  entry(out, "multiprocessors") << device.multiprocessors;
  entry(out, "threads a block") << device.max_threads_per_block;
  entry(out, "threads a multiprocessor") << device.max_threads_per_multiprocessor;
  entry(out, "registers a multiprocessor") << device.registers_per_multiprocessor;
  entry(out, "shared bytes a block") << device.max_shared_bytes_per_block;
  entry(out, "shared bytes a multiprocessor") << device.shared_bytes_per_multiprocessor;
  entry(out, "blocks a cluster") << device.max_blocks_per_cluster;
  entry(out, "grid") << device.max_grid[0] << " x " << device.max_grid[1] << " x "
                     << device.max_grid[2];
}

std::string threads_of(const DeviceProperties& device, int warps) {
  return std::to_string(warps) + (warps == 1 ? " warp, " : " warps, ") +
         std::to_string(warps * device.warp_size) + " threads";
}

Status print_pointwise(std::ostream& out, const DeviceProperties& device) {
  constexpr Sizes3 kHints{1 << 24, 1, 1};
  out << "\n\nPointwise over " << kHints[0] << " elements";
  for (const std::int64_t block : {128, 1024, 4096}) {
    const Result<PointwiseConfig> config = pointwise_config(device, {kHints, {block, 1, 1}});
    REGRAFT_RETURN_IF_FAILED(config.status());
    entry(out, "asking for " + std::to_string(block))
        << "block " << config->block[0] << ", " << threads_of(device, config->warps);
  }
  const auto candidates = one_element_per_thread_configs(device, kHints, 1, 1024);
  REGRAFT_RETURN_IF_FAILED(candidates.status());
  for (const PointwiseConfig& config : *candidates) {
    entry(out, "one element a thread, from 1024")
        << "block " << config.block[0] << ", " << threads_of(device, config.warps);
  }
  return {};
}

Status print_reductions(std::ostream& out, const DeviceProperties& device) {
  out << "\n\nInner reduction of 4096 rows, one a block";
  for (const std::int64_t columns : {128, 1024, 4096, 16384}) {
    const Result<ReductionConfig> config = reduction_config(
        device, {.x_hint = 4096, .r_hint = columns, .r_block = columns, .inner = true});
    REGRAFT_RETURN_IF_FAILED(config.status());
    entry(out, std::to_string(columns) + " columns") << threads_of(device, config->warps);
  }
  return {};
}

void print_tiles(std::ostream& out, const DeviceProperties& device) {
  out << "\n\nMatrix product tiles";
  for (const GemmTile tile : {GemmTile{128, 128, 4}, {256, 256, 8}, {256, 256, 4}}) {
    entry(out, std::to_string(tile.m) + " x " + std::to_string(tile.n) + " on " +
                   std::to_string(tile.warps) + " warps")
        << (without_spilling_tiles(device, {tile}).empty() ? "spills" : "fits in registers");
  }
}

}  // namespace

Result<std::string> describe_device(const DeviceProperties& device) {
  std::ostringstream out;
  print_properties(out, device);
  REGRAFT_RETURN_IF_FAILED(print_pointwise(out, device));
  REGRAFT_RETURN_IF_FAILED(print_reductions(out, device));
  print_tiles(out, device);
  return out.str() + "\n";
}

}  // namespace regraft::kernels::tools
