// Which suites a change calls for, and in what order.
#pragma once

#include <string>
#include <vector>

namespace regraft::triage {

struct SuiteFacts {
  std::string name;
  std::vector<std::string> paths{};  // None: always selected.
  std::string command{};
  bool regressed_with_these_paths = false;  // In an earlier run that changed one of them.
  int recent_regressions = 0;
};

struct ChangeFacts {
  std::vector<std::string> paths;
  std::vector<std::string> test_paths{};  // These two are patterns.
  std::vector<std::string> ignore_paths{};
};

struct Selected {
  std::string suite;
  bool runs = false;
  std::string reason{};  // Why, or why not.
};

// Every suite, those likeliest to fail first.
[[nodiscard]] std::vector<Selected> select_suites(const std::vector<SuiteFacts>& suites,
                                                  const ChangeFacts& change);

}  // namespace regraft::triage
