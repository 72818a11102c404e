// A missing warp size is never taken for 32 on a GPU.
#include "regraft/launch_config.hpp"
#include "testing/described_device.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

TEST(Pytorch183014, AGpuWithNoWarpSizeGetsAnErrorAndNoConfig) {
  for (const Backend backend : {Backend::kCuda, Backend::kHip}) {
    const DeviceProperties device = described_device(backend, 0);
    for (const Status& status :
         {warp_size_of(device).status(), block_dimensions(device, 4).status(),
          pointwise_config(device, {}).status(), reduction_config(device, {}).status()}) {
      EXPECT_TRUE(fails_with(status, StatusCode::kUnsupported, "is unknown"));
    }
  }
}

TEST(Pytorch183014, OptionalTuningIsSkippedWithoutAWarpSize) {
  const DeviceProperties device = described_device(Backend::kHip, 0);
  EXPECT_TRUE(require(one_element_per_thread_configs(device, {4096, 1, 1}, 1, 1024)).empty());
  const std::vector<GemmTile> spills_at_32_lanes{{256, 256, 8}};
  EXPECT_EQ(without_spilling_tiles(device, spills_at_32_lanes), spills_at_32_lanes);
}

}  // namespace
}  // namespace regraft::kernels::testing
