// The three-way merge of trees by `git merge-tree`: renames, merge drivers and conflicts.
#pragma once

#include "git/merge/conflicts.hpp"
#include "git/merge/quick_merge.hpp"

namespace regraft::git {

// A commit on no branch, by which git can be given a tree. It is the same each time.
[[nodiscard]] CommitId stand_in(ObjectStore& objects, const ObjectId& tree,
                                std::vector<CommitId> parents);

[[nodiscard]] Merged merge_with_git(Repository& repository, Attributes& attributes,
                                    const MergeSides& sides);

struct StagedMerge {
  Merged merged;  // Its conflicts lack their hunks, and its markers show the base too.
  MergeLabels labels;
  std::map<std::string, Stages> stages{};
};

[[nodiscard]] StagedMerge merge_with_stages(Repository& repository, Attributes& attributes,
                                            const MergeSides& sides);

// One file's merge whatever its attributes say, with markers like those of a StagedMerge.
[[nodiscard]] std::string merge_as_text(Repository& repository, const adapt::Versions& file,
                                        const MergeLabels& labels);

}  // namespace regraft::git
