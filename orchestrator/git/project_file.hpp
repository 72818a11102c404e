// Reading a project's configuration from its repository.
#pragma once

#include <optional>

#include "config/project.hpp"
#include "git/repository.hpp"

namespace regraft::git {

// The configuration that a commit holds.
[[nodiscard]] std::optional<config::Project> project_at(Repository& repository,
                                                        const CommitId& commit);

// The CLI's choice: `config_file` where one is named, else the commit's where one is given, else
// the work tree's. `repository` may be null where no commit is given.
[[nodiscard]] std::optional<config::Project> find_project(Repository* repository,
                                                          const Path& config_file,
                                                          const CommitId& commit = {});

}  // namespace regraft::git
