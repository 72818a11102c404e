// The record of backports: the table of changes by branches, and maintainers' marks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow/workspace.hpp"
#include "store/backports.hpp"

namespace regraft::flow {

struct StatusRequest {
  std::vector<std::string> targets{};  // None: all.
  std::string trunk{};
};

// The newest change first. Those that were still open are looked for on their branches again.
[[nodiscard]] std::vector<store::StoredBackport> backport_status(Workspace& workspace,
                                                                 const StatusRequest& request);

struct MarkRequest {
  std::vector<std::string> changes;  // As for a backport, as are the next two.
  std::vector<std::string> targets;
  std::string trunk{};
  std::optional<Mark> mark{};  // Nothing removes a mark.
  std::string note{};
};

struct Marked {
  std::string onto;
  CommitSummary commit;
};

[[nodiscard]] std::vector<Marked> mark_changes(Workspace& workspace, const MarkRequest& request);

}  // namespace regraft::flow
