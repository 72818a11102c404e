// Reading what `bazel test --build_event_json_file` writes: one event a line.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace regraft::results {

// Of its exit statuses.
inline constexpr int kBazelBuildFailed = 1;
inline constexpr int kBazelFoundNoTests = 4;

// One process of a test target.
struct BazelAttempt {
  std::int64_t run = 0;     // Of `--runs_per_test`.
  std::int64_t number = 0;  // Above 1 for a retry. Each of a target's shards has its own.
  std::string status{};     // "PASSED", "FAILED", "TIMEOUT" and so on.
  bool cached = false;
  bool remote = false;
  Duration duration{};
  std::string report{};  // The paths of its test.xml and test.log, or empty.
  std::string log{};
};

struct BazelTarget {
  bool is_test = false;
  bool skipped = false;         // It is incompatible with the platform.
  bool summed_up = false;       // All its shards and attempts have been told of.
  std::string build_failure{};  // Why it did not build.
  std::string build_log{};      // The path of what the action that failed printed.
  std::vector<BazelAttempt> attempts{};
};

struct BazelEvents {
  std::map<std::string, BazelTarget> targets{};  // By label. A filter may leave one untested.
  std::vector<std::string> absences{};  // Bazel's words for each target named that does not exist.
  // Why there may be tests that `targets` does not tell of: a package did not load, say.
  std::string problem{};
  bool built_all = false;  // Every target named exists, and was built.
};

// A last line that was cut short is left out. Any other damage is an input error.
[[nodiscard]] BazelEvents read_bazel_events(std::string_view lines);

}  // namespace regraft::results
