// The checked launch path, on whichever backend was built.
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "probe_kernels.hpp"
#include "runtime/memory.hpp"
#include "testing/device_test.hpp"

#ifndef REGRAFT_EMULATED
#include "runtime/gpu_api.hpp"
#endif

namespace regraft::kernels::testing {
namespace {

class Launch : public DeviceTest {};

TEST_F(Launch, RunsEveryThreadOfAThreeDimensionalGridOnce) {
  std::vector<int> expected(std::size_t{2} * 3 * 4 * 5 * 3 * 7);
  const GuardedBuffer out(expected);
  std::iota(expected.begin(), expected.end(), 0);
  ASSERT_TRUE(completes(number_threads({{2, 3, 4}, {5, 3, 7}}, out.data<int>())));
  EXPECT_EQ(out.read<int>(), expected);
}

TEST_F(Launch, WarpsAreAsWideAsTheDeviceSays) {
  const GuardedBuffer out(128 * sizeof(int));
  ASSERT_TRUE(completes(sum_over_warps(128, out.data<int>())));
  const int lanes = device().warp_size;
  EXPECT_EQ(out.read<int>().front(), lanes * (lanes - 1) / 2);
  EXPECT_EQ(out.read<int>().back(), lanes * (255 - lanes) / 2);
}

TEST_F(Launch, RefusesShapesBeyondTheDeviceAndNamesThem) {
  const auto refused = [](const LaunchShape& shape, const char* text) {
    return fails_with(number_threads(shape, nullptr), StatusCode::kLaunchFailed, text);
  };
  EXPECT_TRUE(refused({.block = {1025}}, "number_threads: "));
  EXPECT_TRUE(refused({.block = {64, 4, 1}}, "block (64,4,1)"));  // Over the kernel's bounds.
  EXPECT_TRUE(refused({.grid = {0}}, "grid (0,1,1)"));
  EXPECT_TRUE(refused({.grid = {(std::int64_t{1} << 32) + 1}}, "grid (4294967297,1,1)"));
  EXPECT_TRUE(refused({.grid = {1, device().max_grid[1] + 1}}, "number_threads: "));
  EXPECT_TRUE(refused({.shared_bytes = device().max_shared_bytes_per_block + 1}, "shared bytes"));
}

TEST_F(Launch, GrantsAllTheSharedMemoryThatTheDeviceReports) {
  const GuardedBuffer out(sizeof(int));
  EXPECT_TRUE(completes(
      number_threads({.shared_bytes = device().max_shared_bytes_per_block}, out.data<int>())));
}

TEST_F(Launch, AFailureBelongsToItsOwnCallOnly) {
  const GuardedBuffer out(64 * sizeof(int));
  LaunchProbe probe;
  probe.break_launch(1);
  EXPECT_TRUE(completes(number_threads({}, out.data<int>())));
  EXPECT_TRUE(fails_with(sum_over_warps(64, out.data<int>()), StatusCode::kLaunchFailed,
                         "sum_over_warps: "));
  EXPECT_TRUE(completes(number_threads({}, out.data<int>())));
  ASSERT_EQ(probe.launches().size(), 3U);
  EXPECT_EQ(probe.launches()[1].shape.block.x, 64);
}

TEST_F(Launch, AnImpossibleAllocationIsAnError) {
  EXPECT_TRUE(fails_with(allocate_device_memory("workspace", std::size_t{1} << 60).status(),
                         StatusCode::kOutOfMemory, "workspace: "));
}

#ifndef REGRAFT_EMULATED
TEST_F(Launch, NeitherTakesNorLeavesTheRuntimesLastError) {
  const GuardedBuffer out(sizeof(int));
  ASSERT_NE(REGRAFT_GPU(SetDevice)(-1), REGRAFT_GPU(Success));
  EXPECT_TRUE(number_threads({}, out.data<int>()).ok());
#ifdef REGRAFT_CUDA
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);  // Still there for its owner.
#endif
  EXPECT_FALSE(number_threads({.block = {2048}}, out.data<int>()).ok());
  EXPECT_EQ(REGRAFT_GPU(GetLastError)(), REGRAFT_GPU(Success));
}
#endif

#ifndef REGRAFT_HIP
// A fault leaves a GPU unusable for the process, so each of these runs in a new one.
class LaunchFault : public DeviceTest {
 protected:
  LaunchFault() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Reads element `index` of four, then a valid one. Prints both outcomes and exits with the
  // first's code.
  [[noreturn]] static void read_in_debug_mode(Guard guard, int index) {
    const GuardedArray in(DType::kFloat64, {1, 2, 3, 4}, {guard});
    const GuardedArray out = GuardedArray::of_nans(DType::kFloat64, 1);
    set_debug_mode(true);
    const Status first = read_element(in.data<double>(), index, out.data<double>());
    const Status next = read_element(in.data<double>(), 0, out.data<double>());
    const bool blamed = !next.ok() && next.code() != StatusCode::kEarlierFault;
    std::fprintf(stderr, "%s; next call %s\n", first.message().c_str(),
                 blamed ? "blamed" : "clear");
    std::_Exit(static_cast<int>(first.code()));
  }

  static auto faulted() {
    return ::testing::ExitedWithCode(static_cast<int>(StatusCode::kDeviceFault));
  }
};

TEST_F(LaunchFault, AReadJustPastTheEndIsReturnedByItsCallInDebugMode) {
  EXPECT_EXIT(read_in_debug_mode(Guard::kAfter, 4), faulted(), "read_element: .*next call clear");
}

TEST_F(LaunchFault, SoIsAReadJustBeforeTheStart) {
  EXPECT_EXIT(read_in_debug_mode(Guard::kBefore, -1), faulted(), "read_element: .*next call clear");
}
#endif

}  // namespace
}  // namespace regraft::kernels::testing
