// A linked work tree in which a person resolves a pick's conflict. The git program checks it out,
// so filters, LFS and merge tools work as they do in the user's own.
#pragma once

#include "git/repository.hpp"

namespace regraft::git {

// Makes the work tree, or reuses it, at `onto` with the source picked but not committed.
void check_out_conflict(Repository& repository, const Path& folder, const CommitId& onto,
                        const Commit& source);
// Only the files, with no link to the repository.
void check_out_files(Repository& repository, const ObjectId& tree, const Path& folder);
// What is staged or committed there. Unmerged, unstaged or untracked files, and conflict markers
// that `onto` lacks, are an input error.
[[nodiscard]] ObjectId resolved_tree(Repository& repository, const Path& folder,
                                     const CommitId& onto);
// Whatever it holds, and even if its folder is gone.
void remove_work_tree(Repository& repository, const Path& folder);

// The main work tree, or the bare repository.
[[nodiscard]] Path main_folder(Repository& repository);

}  // namespace regraft::git
