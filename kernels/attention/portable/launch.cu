// Shapes and launches the portable attention kernels.
#include <algorithm>
#include <limits>

#include "attention/portable.hpp"
#include "attention/portable/backward.hpp"
#include "attention/portable/forward.hpp"
#include "regraft/launch_config.hpp"
#include "runtime/launch.hpp"
#include "runtime/status_macros.hpp"

namespace regraft::kernels::attention::portable {
namespace {

// What the launches of one call have in common.
struct Call {
  const char* operation;
  const DeviceProperties& device;
  Stream stream;
  std::int64_t max_blocks = std::numeric_limits<std::int64_t>::max();
};

// A block reduces each of its rows across one team, which is what sets its number of warps.
Result<Sizes3> block_for(const DeviceProperties& device, int rows) {
  const Result<ReductionConfig> config = reduction_config(device, {.x_hint = rows,
                                                                   .r_hint = kTeam,
                                                                   .x_block = kTile,
                                                                   .r_block = kTeam,
                                                                   .register_intensive = true});
  if (!config.ok()) return config.status();
  return block_dimensions(device, config->warps);
}

// Launches `kernel` over the rows of `side`, for a result that is `columns` wide.
template <class Kernel, class AnyProblem, class... Rest>
Status launch_over(const Call& call, Kernel kernel, const AnyProblem& problem, const Side& side,
                   int columns, Rest... rest) {
  if (problem.batch == 0 || side.max_length == 0) return {};
  const Result<Sizes3> block = block_for(call.device, side.max_length);
  if (!block.ok()) return in_operation(call.operation, block.status());
  const auto threads = static_cast<int>((*block)[0] * (*block)[1]);
  const int tiles = (side.max_length - 1) / rows_owned_by(threads) + 1;
  const int slices = (columns - 1) / kSlice + 1;
  const Division division{tiles, slices, side.heads,
                          std::int64_t{tiles} * slices * side.heads * problem.batch};
  // HIP limits a grid's threads as CUDA does its blocks.
  const std::int64_t blocks =
      std::min({division.items, call.max_blocks, call.device.max_grid[0] / threads});
  const LaunchShape shape{{blocks}, {(*block)[0], (*block)[1]}, Tiler::shared_bytes(threads)};
  return launch(call.operation, kernel, shape, call.stream, problem, division, rest...);
}

}  // namespace

Status forward(const char* operation, const Problem& problem, const DeviceProperties& device,
               Stream stream) {
  return launch_over({operation, device, stream}, forward_kernel, problem, problem.queries,
                     problem.value_size);
}

std::size_t workspace_bytes(const BackwardProblem& problem) {
  const std::size_t batch = problem.packed ? 1 : problem.batch;
  return (batch * problem.queries.heads * problem.queries.rows * sizeof(RowSummary) + 15) / 16 * 16;
}

Status backward(const char* operation, const BackwardProblem& problem,
                const DeviceProperties& device, Stream stream, const int* only_if) {
  Call call{operation, device, stream};
  if (only_if != nullptr) call.max_blocks = std::int64_t{4} * device.multiprocessors;
  REGRAFT_RETURN_IF_FAILED(launch_over(call, backward_kernel<Owner::kQueries>, problem,
                                       problem.queries, problem.head_size, only_if));
  return launch_over(call, backward_kernel<Owner::kKeys>, problem, problem.keys,
                     std::max(problem.head_size, problem.value_size), only_if);
}

}  // namespace regraft::kernels::attention::portable
