#include "testing/device_test.hpp"

#include <cstdlib>
#include <string>
#include <string_view>

namespace regraft::kernels::testing {
namespace {

std::string test_that_broke_the_device;

bool device_is_required() {
  const char* value = std::getenv("REGRAFT_REQUIRE_DEVICE");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

void DeviceTest::SetUp() {
  if (!test_that_broke_the_device.empty()) {
    GTEST_SKIP() << "the GPU is unusable in this process since the fault in "
                 << test_that_broke_the_device;
  }
  const Result<const DeviceProperties*> found = current_device();
  if (found.status().code() == StatusCode::kNoDevice && !device_is_required()) {
    GTEST_SKIP() << "needs a GPU: " << found.status().message();
  }
  ASSERT_TRUE(found.ok()) << found.status().message();
  device_ = *found;
}

void DeviceTest::TearDown() {
  if (device_ == nullptr) return;
  const Status status = synchronize();
  if (status.ok()) return;
  const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
  test_that_broke_the_device = std::string(test->test_suite_name()) + "." + test->name();
  if (!HasFailure()) ADD_FAILURE() << status.message();
}

::testing::AssertionResult completes(const Status& status, Stream stream) {
  const Status outcome = status.ok() ? synchronize(stream) : status;
  if (outcome.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << outcome.message();
}

::testing::AssertionResult fails_with(const Status& status, StatusCode code, const char* text) {
  if (status.ok()) return ::testing::AssertionFailure() << "the call succeeded";
  if (status.code() == code && status.message().find(text) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "code " << static_cast<int>(status.code()) << ": " << status.message();
}

::testing::AssertionResult all_close(const std::vector<double>& actual,
                                     const std::vector<double>& reference, Tolerance tolerance) {
  const std::string mismatch = describe_mismatch(actual, reference, tolerance);
  if (mismatch.empty()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << mismatch;
}

}  // namespace regraft::kernels::testing
