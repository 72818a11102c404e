// Setting a repository up.
#pragma once

#include <string>

#include "config/starter.hpp"
#include "git/repository.hpp"

namespace regraft::flow {

// Looks at the tracked files (in a bare repository, those of HEAD), the remotes and the branches.
[[nodiscard]] config::Survey survey_repository(git::Repository& repository);
// To `file`, or where that is empty into the work tree. An existing file is an input error unless
// `replace`.
[[nodiscard]] Path write_project(git::Repository& repository, Path file, const std::string& text,
                                 bool replace);

}  // namespace regraft::flow
