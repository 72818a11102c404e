// Each rule of the launch configs, and what must hold of every config.
#include "regraft/launch_config.hpp"

#include <bit>
#include <random>

#include "testing/described_device.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

constexpr std::int64_t kLarge = 1 << 24;

PointwiseConfig pointwise(const DeviceProperties& device, std::int64_t hint, std::int64_t block,
                          std::int64_t minimum = 0) {
  return require(pointwise_config(device, {{hint, 1, 1}, {block, 1, 1}, minimum}));
}

PointwiseConfig along_x(std::int64_t block, int warps) { return {{block, 1, 1}, warps}; }

TEST(WarpSize, DefaultsOnlyOffAGpuAndMustSuitTheBackend) {
  EXPECT_EQ(require(warp_size_of(described_device(Backend::kEmulated, 0))), 32);
  EXPECT_FALSE(warp_size_of(described_device(Backend::kCuda, 64)).ok());
  EXPECT_FALSE(warp_size_of(described_device(Backend::kHip, 48)).ok());
}

TEST(BlockDimensions, AreTheWarpSizeByTheWarpsWithinTheDevicesLimit) {
  EXPECT_EQ(require(block_dimensions(hip32(), 4)), (Sizes3{32, 4, 1}));
  EXPECT_EQ(require(block_dimensions(hip64(), 16)), (Sizes3{64, 16, 1}));
  EXPECT_TRUE(fails_with(block_dimensions(hip64(), 32).status(), StatusCode::kInvalidArgument,
                         "32 warps of 64 lanes; the device allows 1024 threads"));
  EXPECT_FALSE(block_dimensions(cuda32(), 0).ok());
}

TEST(Pointwise, TakesAWarpFor256ElementsAndAtLeastFourOnCuda) {
  EXPECT_EQ(pointwise(cuda32(), kLarge, 64), along_x(64, 1));
  EXPECT_EQ(pointwise(cuda32(), kLarge, 128), along_x(128, 4));
  EXPECT_EQ(pointwise(hip32(), kLarge, 128), along_x(128, 1));
  EXPECT_EQ(pointwise(hip32(), kLarge, 512), along_x(512, 2));
  EXPECT_EQ(pointwise(cuda32(), kLarge, 4096), along_x(4096, 8));
}

TEST(Pointwise, ShrinksToTheProblemWhoseSizeIsRoundedUp) {
  EXPECT_EQ(pointwise(cuda32(), 1, 1024, 4), along_x(1, 1));
  EXPECT_EQ(pointwise(cuda32(), 587, 4096), along_x(1024, 4));
}

TEST(Pointwise, GrowsToGiveEachThreadItsMinimum) {
  EXPECT_EQ(pointwise(cuda32(), kLarge, 128, 4), along_x(512, 4));
  EXPECT_EQ(pointwise(hip32(), kLarge, 32, 4), along_x(128, 1));
  EXPECT_EQ(pointwise(hip64(), kLarge, 32, 4), along_x(256, 1));
}

TEST(Pointwise, FitsAGridOfBlocksOnCudaAndOfThreadsOnHip) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 33;
  EXPECT_EQ(pointwise(cuda32(), kHuge, 1), along_x(8, 1));
  EXPECT_EQ(pointwise(hip32(), kHuge, 1), along_x(256, 1));
  EXPECT_EQ(pointwise(hip64(), kHuge, 1), along_x(512, 1));
  EXPECT_EQ(pointwise(cuda32(), kHuge << 29, 1).block[0], 4096);
  EXPECT_EQ(pointwise(hip64(), kHuge << 29, 1).block[0], 8192);
}

TEST(Pointwise, SpillsItsTileOntoLaterAxesAndFitsTheirGrids) {
  EXPECT_EQ(require(pointwise_config(hip32(), {{4, 4096, 1}, {32, 32, 1}})),
            (PointwiseConfig{{4, 256, 1}, 4}));
  EXPECT_EQ(require(pointwise_config(hip32(), {{1, 1 << 20, 1 << 17}, {1, 1, 1}})),
            (PointwiseConfig{{1, 32, 4}, 1}));
}

TEST(Reduction, CountsWarpsFromTheRowIfInnerAndFromTheTileIfNot) {
  ReductionRequest request{.x_hint = 4096, .r_hint = 4096, .x_block = 4, .r_block = 256};
  EXPECT_EQ(require(reduction_config(cuda32(), request)), (ReductionConfig{4, 256, 8}));
  request.inner = true;
  EXPECT_EQ(require(reduction_config(cuda32(), request)), (ReductionConfig{4, 256, 2}));
}

TEST(Reduction, AllowsMoreWarpsForLongRowsAndFewerIfRegisterIntensive) {
  const auto warps = [](std::int64_t r, bool intensive) {
    return require(reduction_config(cuda32(), {1, kLarge, 1, r, true, intensive})).warps;
  };
  EXPECT_EQ(warps(8192, false), 16);
  EXPECT_EQ(warps(16384, false), 32);
  EXPECT_EQ(warps(16384, true), 16);
}

TEST(Reduction, GivesBackAlongRWhatTheGridTakesAlongX) {
  const ReductionRequest request{std::int64_t{1} << 32, 1024, 1, 1024};
  EXPECT_EQ(require(reduction_config(cuda32(), request)), (ReductionConfig{4, 256, 8}));
  EXPECT_EQ(require(reduction_config(hip64(), request)), (ReductionConfig{2048, 1, 8}));
}

TEST(OneElementPerThread, OffersACandidateForEachAxis) {
  EXPECT_EQ(require(one_element_per_thread_configs(cuda32(), {4096, 4096, 1}, 2, 1024)),
            (std::vector<PointwiseConfig>{{{256, 1, 1}, 8}, {{1, 256, 1}, 8}}));
  EXPECT_FALSE(one_element_per_thread_configs(cuda32(), {4096, 1, 1}, 4, 1024).ok());
}

TEST(Spills, TheLimitIs255Registers) {
  const std::vector<GemmTile> tiles{{255, 32, 1}, {8161, 1, 1}};
  EXPECT_EQ(without_spilling_tiles(cuda32(), tiles), std::vector{tiles[0]});
}

TEST(Requests, OutOfRangeAreRefusedByName) {
  const auto refused = [](const Status& status, const char* text) {
    return fails_with(status, StatusCode::kInvalidArgument, text);
  };
  EXPECT_TRUE(refused(pointwise_config(cuda32(), {.hints = {1, 0, 1}}).status(), "y hint is 0"));
  EXPECT_TRUE(refused(pointwise_config(cuda32(), {.block = {48, 1, 1}}).status(), "x block is 48"));
  EXPECT_TRUE(refused(pointwise_config(cuda32(), {.min_elements_per_thread = -1}).status(), "-1"));
  EXPECT_TRUE(refused(reduction_config(cuda32(), {.r_hint = INT64_MAX}).status(), "r hint"));
  EXPECT_TRUE(refused(reduction_config(cuda32(), {.r_block = 1 << 21}).status(), "r block"));
}

TEST(EveryConfig, CanBeLaunched) {
  std::mt19937_64 random(3);
  const auto power = [&](int most) { return std::int64_t{1} << random() % (most + 1); };
  const auto expect_launchable = [](const DeviceProperties& device, std::int64_t hint,
                                    std::int64_t block, int warps) {
    EXPECT_TRUE(std::has_single_bit(static_cast<std::uint64_t>(block)) && block <= hint);
    EXPECT_TRUE(block_dimensions(device, warps).ok());
    const int counted = device.backend == Backend::kHip ? warps * device.warp_size : 1;
    EXPECT_LE(hint / block * counted, INT32_MAX);
  };
  for (int round = 0; round < 2000; ++round) {
    for (const DeviceProperties& device : {cuda32(), hip32(), hip64()}) {
      const std::int64_t hint = power(33);
      const PointwiseConfig tile = pointwise(device, hint, power(12), power(3));
      expect_launchable(device, hint, tile.block[0], tile.warps);
      const ReductionConfig reduction = require(reduction_config(
          device, {hint, power(20), power(10), power(15), round % 2 == 0, round % 3 == 0}));
      expect_launchable(device, hint, reduction.x_block, reduction.warps);
    }
  }
}

}  // namespace
}  // namespace regraft::kernels::testing
