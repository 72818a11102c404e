// What a repository's commits say about the tests of a change.
#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"
#include "triage/removals.hpp"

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

// Of the files that the change touches, but for Regraft's own configuration: a filter there hides a
// test, and does not remove it.
[[nodiscard]] triage::ChangedWords changed_words(git::Repository& repository,
                                                 const ChangeUnderTest& change);

}  // namespace regraft::flow
