// Blocks shaped from the device's warp size launch, and one shaped from a guess is refused by name.
#include "probe_kernels.hpp"
#include "regraft/launch_config.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

using BlockShape = DeviceTest;

// In sgl-project/sglang#25175 the host assumed 64 lanes, for a kernel bounded to 128 threads.
TEST_F(BlockShape, FollowsTheDeviceAndAGuessFailsItsOwnLaunch) {
  const GuardedBuffer out(128 * sizeof(int));
  const auto [lanes, warps, depth] = require(block_dimensions(device(), 128 / device().warp_size));
  EXPECT_EQ(lanes, device().warp_size);
  EXPECT_TRUE(fails_with(number_threads({.block = {64, 4, 1}}, out.data<int>()),
                         StatusCode::kLaunchFailed, "block (64,4,1)"));
  ASSERT_TRUE(completes(number_threads({.block = {lanes, warps, depth}}, out.data<int>())));
  EXPECT_EQ(out.read<int>().back(), 127);
}

}  // namespace
}  // namespace regraft::kernels::testing
