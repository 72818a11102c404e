// A branch's commits, and what each test did on them. Bisections, narrowed runs and outsiders' runs
// say nothing about a branch.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/browse/runs.hpp"
#include "store/browse/tests.hpp"

namespace regraft::store {

struct BranchResult {
  RowId platform_run = 0;
  RunId run = 0;
  bool running = false;
  PlatformResult platform{};  // Without its runner and device.
};

struct BranchCommit {
  CommitId id;
  std::string title{};
  RunId first_run = 0;  // Orders the commits, and is the cursor.
  UnixTime tested_at = 0;
  // Newest first. For each platform, the latest finished verification and any that is running, and
  // every import, since each may hold other tests.
  std::vector<BranchResult> results{};
};

struct BranchRange {
  RowId repository = 0;
  std::string branch{};
  std::string platform{};
  RunId before = kNewest;
};

// Newest first.
[[nodiscard]] std::vector<BranchCommit> branch_commits(Database& database, const BranchRange& range,
                                                       int limit);

// How many tests were failing on `platform` when their suite last ran, where that was before the
// newest of these commits. A change that selects other suites does not mend them.
[[nodiscard]] int failing_in_skipped_suites(Database& database,
                                            const std::vector<BranchCommit>& commits,
                                            const std::string& platform);

struct GridCell {
  std::optional<Verdict> verdict{};  // Unset: it did not run.
  RunId run = 0;
};

struct GridRow {
  TestRow test;
  std::string platform{};
  std::vector<GridCell> cells{};  // One for each commit.
};

struct GridFilter {
  std::string name{};  // Part of the test's.
  std::optional<Verdict> verdict{};
  std::int64_t offset = 0;
};

// A row for each test and platform: those failing now, then those that failed lately, then the rest
// of the newest commit's.
[[nodiscard]] std::vector<GridRow> grid_rows(Database& database,
                                             const std::vector<BranchCommit>& commits,
                                             const GridFilter& filter, int limit);

}  // namespace regraft::store
