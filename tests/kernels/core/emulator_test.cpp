// The emulator must expose the mistakes that a GPU punishes, or worse, tolerates.
#include "regraft/emulator.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "probe_kernels.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

class Emulator : public DeviceTest {
 protected:
  ~Emulator() override { EXPECT_TRUE(set_emulator_settings(original_).ok()); }

  GuardedArray out_ = GuardedArray::of_nans(DType::kFloat32, 256);

 private:
  EmulatorSettings original_ = require(emulator_settings());
};

TEST_F(Emulator, ChangesWidthAtRunTime) {
  for (const int lanes : {64, 32}) {
    require(set_emulator_settings({.lanes = lanes}));
    EXPECT_EQ(require(current_device())->warp_size, lanes);
    const GuardedBuffer sums(64 * sizeof(int));
    ASSERT_TRUE(completes(sum_over_warps(64, sums.data<int>())));
    EXPECT_EQ(sums.read<int>()[0], lanes * (lanes - 1) / 2);
  }
  EXPECT_TRUE(fails_with(set_emulator_settings({.lanes = 48}), StatusCode::kInvalidArgument, "48"));
}

TEST_F(Emulator, TheGreedyOrderExposesAMissingBarrierThatTheOtherHides) {
  const auto broadcasts = [&](WarpOrder order, bool with_barrier) {
    require(set_emulator_settings({.order = order}));
    require(broadcast(with_barrier, out_.data<float>()));
    return all_close(out_.read(), std::vector<double>(256, 1), {});
  };
  EXPECT_TRUE(broadcasts(WarpOrder::kInterleaved, false));
  EXPECT_FALSE(broadcasts(WarpOrder::kGreedy, false));
  EXPECT_TRUE(broadcasts(WarpOrder::kGreedy, true));
}

TEST_F(Emulator, SharedMemoryStartsAsNanAndEndsAtAGuardPage) {
  out_.write(0, {0});
  ASSERT_TRUE(completes(read_shared(64, 15, out_.data<float>())));
  EXPECT_TRUE(std::isnan(out_.read()[0]));
  EXPECT_TRUE(
      fails_with(read_shared(64, 16, out_.data<float>()), StatusCode::kDeviceFault, "guard page"));
}

TEST_F(Emulator, FaultsOnAMisalignedVectorAndThenCarriesOn) {
  const GuardedArray in(DType::kFloat32, {1, 2, 3, 4, 5}, {Guard::kBefore});
  EXPECT_TRUE(fails_with(read_vector(in.data<float>() + 1, out_.data<float>()),
                         StatusCode::kDeviceFault, "misaligned"));
  ASSERT_TRUE(completes(read_vector(in.data<float>(), out_.data<float>())));
  EXPECT_EQ(out_.read()[0], 10);
}

TEST_F(Emulator, ReportsADeadlockInsteadOfHanging) {
  EXPECT_TRUE(fails_with(wait_divergently(), StatusCode::kDeviceFault, "deadlock"));
}

TEST_F(Emulator, AMatrixInstructionNeedsAWholeWarpOfItsWidthWithRepeatedOperands) {
  const auto faults = [&](int threads, OddLane odd, const char* text) {
    return fails_with(multiply_ones(threads, odd, out_.data<float>()), StatusCode::kDeviceFault,
                      text);
  };
  require(set_emulator_settings({.lanes = 64}));
  EXPECT_TRUE(faults(64, OddLane::kNone, "warp of another size"));
  require(set_emulator_settings({.lanes = 32}));
  EXPECT_TRUE(faults(32, OddLane::kReturns, "only part of a warp"));
  EXPECT_TRUE(faults(32, OddLane::kDiffers, "lanes disagree"));
  ASSERT_TRUE(completes(multiply_ones(64, OddLane::kNone, out_.data<float>())));
  EXPECT_EQ(out_.read(0, 64), std::vector<double>(64, 16));
}

TEST_F(Emulator, AnAsynchronousCopyIsNanUntilItIsWaitedFor) {
  const GuardedArray in(DType::kFloat32, {7, 0, 0, 0});
  ASSERT_TRUE(completes(copy_through_shared(in.data<float>(), false, out_.data<float>())));
  EXPECT_TRUE(std::isnan(out_.read()[0]));
  ASSERT_TRUE(completes(copy_through_shared(in.data<float>(), true, out_.data<float>())));
  EXPECT_EQ(out_.read()[0], 7);
  EXPECT_TRUE(fails_with(copy_through_shared(in.data<float>() + 4, false, out_.data<float>()),
                         StatusCode::kDeviceFault, "guard page"));
}

TEST_F(Emulator, ServesSeveralHostThreads) {
  const auto work = [](bool faulty) {
    const GuardedArray values(DType::kFloat64, {7, 0});
    for (int i = 0; i < 200; ++i) {
      auto* data = values.data<double>();
      ASSERT_EQ(read_element(data, faulty ? 2 : 0, data + 1).ok(), !faulty);
    }
  };
  const std::jthread other(work, true);
  work(false);
}

// The environment is read once, so this needs a process that has not yet used the emulator.
TEST(EmulatorEnvironment, ABadValueIsAnErrorRatherThanADefault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto report = [](const char* name, const char* value) {
    setenv(name, value, 1);
    std::fputs(wait_divergently().message().c_str(), stderr);
    std::_Exit(0);
  };
  EXPECT_EXIT(report("REGRAFT_EMULATOR_LANES", "16"), ::testing::ExitedWithCode(0),
              "LANES is '16'; choose 32 or 64");
  EXPECT_EXIT(report("REGRAFT_EMULATOR_ORDER", "random"), ::testing::ExitedWithCode(0),
              "ORDER is 'random'");
}

}  // namespace
}  // namespace regraft::kernels::testing
