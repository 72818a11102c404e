// The fixture and assertions of tests that run kernels. Includes the rest of the test support.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "regraft/device.hpp"
#include "regraft/stream.hpp"
#include "testing/guarded_buffer.hpp"
#include "testing/launch_probe.hpp"
#include "testing/require.hpp"
#include "testing/values.hpp"

namespace regraft::kernels::testing {

// Skips, saying why, when there is no device, or when an earlier test's fault has left the GPU
// unusable for this process. With REGRAFT_REQUIRE_DEVICE=1 a missing device is a failure.
class DeviceTest : public ::testing::Test {
 protected:
  void SetUp() override;
  // Fails the test whose kernel faulted, even if it never waited for it.
  void TearDown() override;

  [[nodiscard]] const DeviceProperties& device() const { return *device_; }

 private:
  const DeviceProperties* device_ = nullptr;
};

// Whether a call was accepted and its work then finished without a fault.
::testing::AssertionResult completes(const Status& status, Stream stream = {});

// Whether a call failed with `code`, and with `text` in its message.
::testing::AssertionResult fails_with(const Status& status, StatusCode code, const char* text);

// See describe_mismatch(): a NaN on either side fails.
::testing::AssertionResult all_close(const std::vector<double>& actual,
                                     const std::vector<double>& reference, Tolerance tolerance);

}  // namespace regraft::kernels::testing
