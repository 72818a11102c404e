// What a work tree for resolving a conflict has to remember, kept in a file beside it.
#pragma once

#include <string>

#include "flow/backport/plan.hpp"

namespace regraft::flow {

struct ResolveState {
  Path work_tree;
  NamedChange named{};        // With one target, as it stood at the last conflict.
  BackportRequest request{};  // Its switches, its batch, and the names of its target and trunk.
  CommitId source{};          // What conflicts.
  CommitId parent{};          // What it is being picked onto.
  Decisions decisions{};
};

[[nodiscard]] Path resolve_folder(git::Repository& repository, const std::string& onto);
[[nodiscard]] bool has_resolve_state(const Path& work_tree);
void save_resolve_state(const ResolveState& state);
void remove_resolve_state(const Path& work_tree);
// That of `onto`, else of the work tree that the repository was opened in, else the only one.
// None, or a choice of several, is an input error.
[[nodiscard]] ResolveState find_resolve_state(git::Repository& repository, const std::string& onto);

}  // namespace regraft::flow
