// A backport's local branch, and which of its commits are Regraft's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/repository.hpp"
#include "model/backport.hpp"
#include "store/database.hpp"

namespace regraft::flow {

struct BranchState {
  std::string name;
  CommitId tip{};   // Empty: there is no such branch.
  CommitId made{};  // The last commit that Regraft made for it.

  [[nodiscard]] bool untouched() const { return made == tip; }
};

[[nodiscard]] FileLock lock_branches(git::Repository& repository);
// Reads the backport's change and target.
[[nodiscard]] BranchState state_of_branch(git::Repository& repository, const Backport& backport);

// The commits that a person has put on top of Regraft's, oldest first. Nothing where they have
// rewritten Regraft's, or merged.
[[nodiscard]] std::optional<std::vector<git::Commit>> own_commits(git::Repository& repository,
                                                                  const BranchState& branch);

// The commands for `git update-ref` that put the backport's commit on its branch.
[[nodiscard]] std::string move_branch(const BranchState& branch, const Backport& backport,
                                      const CommitId& made);

// Deletes it if it holds only what Regraft made, and says what became of it. Empty where there is
// none.
[[nodiscard]] std::string remove_branch(git::Repository& repository, const Backport& backport);

// For `follow_pushes`: this commit of a batch's branch has reached `origin`.
void note_on_origin(git::Repository& repository, const std::string& branch, const CommitId& commit);

// Takes over what people have pushed on top of a batch's picks on `origin`, or have taken off
// again, unless the local branch has work of its own. `repo` is the forge's name.
void follow_pushes(git::Repository& repository, store::Database& database, const std::string& repo,
                   const Backport& batch);

}  // namespace regraft::flow
