// Resolving a backport's conflict by hand, in a work tree of its own.
#pragma once

#include <optional>
#include <string>

#include "flow/backport/resolve_state.hpp"

namespace regraft::flow {

struct Resolving {
  Backport backport;
  std::optional<Path> work_tree{};  // Set while there is a conflict to resolve.
};

// A backport onto one target that, when it conflicts, opens a work tree with the conflict in it.
[[nodiscard]] Resolving start_resolving(const Clone& clone, store::LazyDatabase& store,
                                        const BackportRequest& asked);

// These two may remove the work tree, so the repository must have been opened elsewhere.

enum class Settle {
  kResolved,  // As what is staged, which is remembered. No change at all is an input error.
  kPresent,   // The branch has the change already, in another form. The commit is marked so.
  kSkipped,   // The branch goes without, and the commit stays missing.
};

// Settles the conflict and picks the rest, up to the next one, on the target as it stands today.
// Unless it is skipped, anything unstaged or untracked is an input error, so that no work is lost.
[[nodiscard]] Resolving continue_resolving(const Clone& clone, store::LazyDatabase& store,
                                           ResolveState state, Settle how);
// Removes the work tree, whatever it holds.
void close_resolving(git::Repository& repository, const Path& work_tree);

}  // namespace regraft::flow
