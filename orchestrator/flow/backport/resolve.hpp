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
                                        const BackportRequest& request);

// These two may remove the work tree, so the repository must have been opened elsewhere.

// Remembers what is staged as the resolution and picks the rest, up to the next conflict. Anything
// unresolved, unstaged or untracked is an input error, so that no work is lost.
[[nodiscard]] Resolving continue_resolving(const Clone& clone, store::LazyDatabase& store,
                                           ResolveState state);
// Removes the work tree, whatever it holds.
void close_resolving(git::Repository& repository, const Path& work_tree);

}  // namespace regraft::flow
