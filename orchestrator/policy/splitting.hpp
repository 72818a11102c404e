// How a suite's tests are split among devices.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace regraft::policy {

using Durations = std::map<std::string, Duration, std::less<>>;  // By test.

struct Part {
  std::vector<std::string> tests{};  // In the listing's order.
  Duration length{};                 // Zero where no duration is on record.
};

// Puts each group of tests in exactly one of at most `count` parts. None is empty, and the longest
// comes first. Groups are placed longest first, each in the shortest part so far, and a test with
// no duration counts as the mean. With no durations at all, neighbours stay together, since they
// tend to share fixtures.
[[nodiscard]] std::vector<Part> split_tests(const std::vector<std::vector<std::string>>& groups,
                                            const Durations& durations, std::size_t count);

}  // namespace regraft::policy
