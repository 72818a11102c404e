// What earlier runs saw, for judging a new one and for choosing its suites.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"
#include "triage/evidence.hpp"

namespace regraft::store {

inline constexpr UnixTime kHistorySeconds = UnixTime{30} * 24 * 3600;

// The attempts that recent, trusted runs made on one platform at some commits.
class BaseHistory {
 public:
  // `commits` are base and those of its ancestors that may speak for it, the nearest first.
  // `current` is the run being judged, which is no history of its own.
  BaseHistory(Database& database, RunId current, const std::string& platform,
              const std::vector<CommitId>& commits);

  [[nodiscard]] triage::History of(std::string_view suite, std::string_view test) const;
  // The tests that passed or failed when the suite last ran whole at the nearest such commit.
  [[nodiscard]] std::vector<std::string> tests_of(std::string_view suite) const;

 private:
  struct Source {
    std::size_t distance;  // From base.
    std::int64_t platform_run;
    Side side;
  };

  Database& database_;
  std::int64_t repository_;
  bool starts_at_base_;  // The nearest commit is base itself.
  std::vector<Source> sources_;
};

struct SuiteRecord {
  int recent_regressions = 0;
  bool regressed_with_these_paths = false;
};

// By suite; those that found no regression are left out.
[[nodiscard]] std::map<std::string, SuiteRecord> suite_records(
    Database& database, std::string_view repository, const std::vector<std::string>& changed_paths);

// Notes the paths that a run with a regression changed. A sweeping change says nothing of any.
void add_regression_paths(Database& database, RunId run, const std::vector<std::string>& paths);

}  // namespace regraft::store
