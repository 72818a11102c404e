// The record of backports: the table of changes by branches, and maintainers' marks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow/clone/clone.hpp"
#include "store/backports.hpp"
#include "store/open.hpp"

namespace regraft::flow {

struct StatusRequest {
  std::vector<std::string> targets{};  // Empty: all.
  std::string trunk{};
};

// The newest change first. They are looked for on their branches again.
[[nodiscard]] std::vector<store::StoredBackport> backport_status(const Clone& clone,
                                                                 store::LazyDatabase& store,
                                                                 const StatusRequest& request);

// Looks whether the open backports onto a branch have landed, and whether it has lost any other.
void refresh_requests(const Clone& clone, store::LazyDatabase& store, const std::string& onto,
                      const std::string& trunk_name);

// After a mark of these commits has changed: a request that it had closed is open again, until it
// is next looked for.
void reopen_requests(const Clone& clone, store::LazyDatabase& store, const std::string& onto,
                     const std::vector<CommitId>& commits);

struct MarkRequest {
  std::vector<std::string> changes;  // As for a backport, as are the next two.
  std::vector<std::string> targets;
  std::string trunk{};
  std::optional<Mark> mark{};  // Unset: remove the mark.
  std::string note{};
  std::string author{};  // Empty: git's user.
};

[[nodiscard]] std::vector<Marked> mark_changes(const Clone& clone, store::LazyDatabase& store,
                                               const MarkRequest& request);

}  // namespace regraft::flow
