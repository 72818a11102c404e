// What a kernel may use follows from the code that was loaded, not from the device or the build.
#include <cstdlib>

#include "older_ptx.hpp"
#include "testing/device_test.hpp"

namespace regraft::kernels::testing {
namespace {

using LoadedCode = DeviceTest;

TEST_F(LoadedCode, TheHostKnowsWhichCapabilityTheKernelWasCompiledFor) {
  if (device().compute_capability < 80) GTEST_SKIP() << "the kernel needs sm_80";
  const GuardedBuffer out(std::vector<int>{0});
  ASSERT_TRUE(completes(launch("report", capability_reporter(), {}, {}, out.data<int>())));
  const int reported = out.read<int>()[0];
  EXPECT_EQ(require(loaded_capability(capability_reporter())), reported);
  const bool from_ptx = std::getenv("CUDA_FORCE_PTX_JIT") != nullptr;
  EXPECT_EQ(reported, device().compute_capability == 90 && !from_ptx ? 90 : 80);
}

}  // namespace
}  // namespace regraft::kernels::testing
