// What Bazel's events and its targets' reports add up to. No I/O.
//
// A target's tests are the cases of its test.xml, "//pkg:target::Suite.Case". The label itself is a
// test where the target has no cases, where it fails outside them, and where a rerun asks for it.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/bazel_events.hpp"
#include "results/places.hpp"

namespace regraft::worker {

struct BazelReading {
  // The content of a file that the events name.
  std::function<std::optional<std::string>(const std::string& path)> read{};
  std::string step{};                          // Tells one start of Bazel from another.
  std::set<std::string, std::less<>> asked{};  // By a rerun.
  bool is_filtered = false;  // By us, so a case that is not reported may only have been missed.
  bool holds_gpu = false;
};

// Appends the target's results. Throws an input error where they are unknown, or are not of a run
// here and now.
void add_bazel_results(const std::string& label, const results::BazelTarget& target,
                       const BazelReading& reading, results::Places& places,
                       std::vector<TestResult>& results);

}  // namespace regraft::worker
