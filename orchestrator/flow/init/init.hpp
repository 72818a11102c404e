// Setting a repository up.
#pragma once

#include <string>

#include "config/starter.hpp"
#include "flow/workspace.hpp"

namespace regraft::flow {

// Looks at the tracked files (in a bare repository, those of HEAD), the remotes and the branches.
[[nodiscard]] config::Survey survey_repository(Workspace& workspace);
// To `--config`, else into the work tree. An existing file is an input error unless `replace`.
[[nodiscard]] Path write_project(Workspace& workspace, const std::string& text, bool replace);

}  // namespace regraft::flow
