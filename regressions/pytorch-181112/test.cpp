// Every rule follows the device's own warp size, which on HIP may be 32 or 64.
#include "regraft/launch_config.hpp"
#include "testing/described_device.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

// The warps on CUDA, on HIP with 32 lanes, and on HIP with 64.
using Warps = std::array<int, 3>;

Warps reduction_warps(const ReductionRequest& request) {
  const auto on = [&](const auto& device) {
    return require(reduction_config(device, request)).warps;
  };
  return {on(cuda32()), on(hip32()), on(hip64())};
}

TEST(Pytorch181112, TheMostWarpsAreHalvedOnlyAt64Lanes) {
  const auto on = [](const DeviceProperties& device) {
    return require(pointwise_config(device, {{1 << 20, 1, 1}, {4096, 1, 1}})).warps;
  };
  EXPECT_EQ((Warps{on(cuda32()), on(hip32()), on(hip64())}), (Warps{8, 8, 4}));
  EXPECT_EQ(reduction_warps({.r_hint = 8192, .r_block = 8192}), (Warps{16, 16, 8}));
  EXPECT_EQ(reduction_warps({.r_hint = 8192, .r_block = 8192, .register_intensive = true}),
            (Warps{8, 8, 4}));
}

TEST(Pytorch181112, TheFewestWarpsAreHalvedOnlyAt64Lanes) {
  EXPECT_EQ(reduction_warps({.r_hint = 64, .r_block = 64}), (Warps{2, 2, 1}));
}

TEST(Pytorch181112, ElementsPerThreadCountTheRealLanes) {
  const PointwiseRequest request{{1 << 20, 1, 1}, {32, 1, 1}, 8};
  EXPECT_EQ(require(pointwise_config(hip32(), request)), (PointwiseConfig{{256, 1, 1}, 1}));
  EXPECT_EQ(require(pointwise_config(hip64(), request)), (PointwiseConfig{{512, 1, 1}, 1}));
}

TEST(Pytorch181112, AnAutotuningCandidateHasAThreadForEachElement) {
  for (const DeviceProperties& device : {cuda32(), hip32(), hip64()}) {
    const auto configs = require(one_element_per_thread_configs(device, {1 << 20, 1, 1}, 1, 512));
    ASSERT_EQ(configs.size(), 1U);
    EXPECT_EQ(configs[0].block[0], 128);
    EXPECT_EQ(configs[0].warps * device.warp_size, 128);
  }
}

TEST(Pytorch181112, ATileSpillsOrNotByTheRealLanes) {
  const std::vector<GemmTile> tiles{{256, 256, 8}};
  EXPECT_TRUE(without_spilling_tiles(cuda32(), tiles).empty());
  EXPECT_TRUE(without_spilling_tiles(hip32(), tiles).empty());
  EXPECT_EQ(without_spilling_tiles(hip64(), tiles), tiles);
}

}  // namespace
}  // namespace regraft::kernels::testing
