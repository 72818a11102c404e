// Resolving a backport's conflict by hand, in a work tree of its own.
#pragma once

#include <optional>
#include <string>

#include "flow/backport/backport.hpp"

namespace regraft::flow {

struct Resolving {
  Backport backport;
  std::optional<Path> work_tree{};  // Set while there is a conflict to resolve.
};

// A backport onto one target that, when it conflicts, opens a work tree with the conflict in it.
[[nodiscard]] Resolving start_resolving(Workspace& workspace, const BackportRequest& request);

// These two mean the work tree that the workspace is in, else the only one, else that of `onto`.

// Remembers what is staged as the resolution and picks the rest, up to the next conflict. Anything
// unresolved, unstaged or untracked is an input error, so that no work is lost.
[[nodiscard]] Resolving continue_resolving(Workspace& workspace, const std::string& onto);
// Removes the work tree, whatever it holds. Returns its target.
std::string abort_resolving(Workspace& workspace, const std::string& onto);

}  // namespace regraft::flow
