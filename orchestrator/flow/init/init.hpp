// Setting a repository up.
#pragma once

#include <string>

#include "base/cancel.hpp"
#include "config/starter/render.hpp"
#include "git/repository.hpp"

namespace regraft::flow {

// Looks at the tracked files (in a bare repository, those of HEAD), the remotes, the branches,
// and which Python here has pytest.
[[nodiscard]] config::starter::Survey survey_repository(git::Repository& repository,
                                                        const Cancel& cancel);

// `named`, or where that is empty the work tree's. A bare repository's is an input error.
[[nodiscard]] Path project_file(git::Repository& repository, const Path& named);
// An existing file is an input error unless `replace`.
void write_project(const Path& file, const std::string& text, bool replace);

}  // namespace regraft::flow
