// Lists of repositories, branches and runs. Like all of store/browse/, these only read, and answer
// quickly however long the history is. A repository of 0 stands for all, and so does an empty text.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/verification.hpp"
#include "store/database.hpp"

namespace regraft::store {

using RowId = std::int64_t;

// As a cursor: start from the newest.
inline constexpr RowId kNewest = std::numeric_limits<RowId>::max();

[[nodiscard]] bool follows_a_forge(Database& database);

struct RepositoryRow {
  RowId id = 0;
  std::string name{};
};

// The one with the latest run first.
[[nodiscard]] std::vector<RepositoryRow> list_repositories(Database& database);
[[nodiscard]] std::vector<std::string> list_platforms(Database& database, RowId repository);
// Targets of backports, then other branches with runs, each by its latest run. Backports' own
// branches are left out, and so is one that was forgotten and has not run since.
inline constexpr int kEveryBranch = -1;
[[nodiscard]] std::vector<std::string> list_branches(Database& database, RowId repository,
                                                     int limit = 200);

struct RunFilter {
  RowId repository = 0;
  std::string branch{};
  std::string platform{};
  std::string commit{};                    // The start of head's id.
  std::optional<Conclusion> conclusion{};  // Of that platform, where one is named.
  RunId before = kNewest;
  std::string text{};  // Its number, pull request or commit, or words of its title or branch.
  UnixTime since = 0;  // These two bound its start, and `until` is excluded.
  UnixTime until = kNewest;
  bool without_culprits = false;  // Leaves out the bisections that found one.
  bool by_commits = false;        // A branch also has the runs of its commits, as for its health.
};

// Newest first, without their tests.
[[nodiscard]] std::vector<Verification> list_runs(Database& database, const RunFilter& filter,
                                                  int limit);

[[nodiscard]] std::vector<Verification> running_runs(Database& database, RowId repository);

// Runs that did not pass, that no later run of their commit or pull request replaced, and that
// belong to neither a branch nor a backport. Newest first.
[[nodiscard]] std::vector<Verification> unsettled_runs(Database& database, RowId repository,
                                                       UnixTime since, int limit);

}  // namespace regraft::store
