// What a repository's commits say about the tests of a change.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "git/repository.hpp"

namespace regraft::flow {

struct ChangeUnderTest {
  CommitId base;
  CommitId head;
  std::vector<std::string> paths;
};

// Base and the ancestors whose stored results may speak for it, the nearest first. They end where
// an earlier landing of the same change was taken out again: its own failures excuse nothing.
[[nodiscard]] std::vector<CommitId> history_commits(git::Repository& repository,
                                                    const ChangeUnderTest& change);

// Tells a test that the change deletes or renames from one that has silently stopped running.
class RemovedNames {
 public:
  RemovedNames(git::Repository& repository, const ChangeUnderTest& change);

  // Whether the changed files had this test's name, and no longer do.
  [[nodiscard]] bool covers(std::string_view test) const;

 private:
  std::unordered_set<std::string> words_;
};

}  // namespace regraft::flow
