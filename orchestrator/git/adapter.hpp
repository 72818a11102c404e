// Proposing a tree for a change that conflicts. git merges what it can, and the strategies of
// adapt/ and then the project's own tools settle the rest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adapt/file.hpp"
#include "git/picker.hpp"

namespace regraft::git {

struct Proposal {
  ObjectId
      tree{};  // Not yet kept. Files that are still open hold markers, for their open hunks only.
  std::vector<Adaptation> adaptations{};
  std::vector<std::string> open{};  // The paths that still conflict.
  std::vector<std::string> warnings{};

  [[nodiscard]] bool is_whole() const { return open.empty(); }
};

// A project's own commands. Each gives a file's new text, or nothing and a warning.
class ProjectTools {
 public:
  virtual ~ProjectTools() = default;

  [[nodiscard]] virtual bool is_generated(const std::string& path) = 0;
  [[nodiscard]] virtual std::optional<std::string> regenerate(const std::string& path,
                                                              Proposal& proposal) = 0;
  [[nodiscard]] virtual std::optional<std::string> resolve(const std::string& path,
                                                           const adapt::Versions& versions,
                                                           Proposal& proposal) = 0;
};

// For a source that conflicts on `onto`, a tree on top of the commit `branch`.
[[nodiscard]] Proposal propose(Picker& picker, const Commit& source, const CommitId& branch,
                               const ObjectId& onto, ProjectTools& tools);

// The sources of the commits after `base` whose messages say that they were adapted.
[[nodiscard]] std::vector<CommitId> adapted_sources(Repository& repository, const CommitId& base,
                                                    const CommitId& head);

// Puts what a proposal settles into a work tree that holds git's conflict. Files that are still
// open stay unmerged.
void start_from(Repository& repository, const Path& folder, const Proposal& proposal);

}  // namespace regraft::git
