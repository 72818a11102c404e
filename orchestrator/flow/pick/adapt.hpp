// Adapting a change that conflicts, with the project's own commands where it names any.
#pragma once

#include "config/project.hpp"
#include "flow/clone/clone.hpp"
#include "git/adapter.hpp"

namespace regraft::flow {

// `onto` is a tree on top of the commit `base`. The commands are those of that commit's
// configuration, so a change cannot bring its own. A command that fails leaves a warning.
[[nodiscard]] git::Proposal adapt_change(const Clone& clone, git::Picker& picker,
                                         const git::Commit& source, const CommitId& base,
                                         const git::ObjectId& onto);

// Whether `head` adds an adapted pick to `base`, and tests with which to prove that it still fixes.
[[nodiscard]] bool needs_proof(git::Repository& repository, const config::Project& project,
                               const CommitId& base, const CommitId& head);

}  // namespace regraft::flow
