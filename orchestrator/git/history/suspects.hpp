// The commits on trunk that may explain a conflict.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "git/merge/line_spans.hpp"
#include "git/picker.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

struct ConflictSite {
  CommitId commit;  // What does not apply.
  ObjectId tree;    // What it was applied to.
  std::string path;
};

// Each file's history is read once. Lines are traced here, since `git log -L` aborts on some
// histories when it is given several ranges.
class SuspectFinder {
 public:
  // The ancestors of `branch` are no suspects.
  SuspectFinder(Picker& picker, CommitId branch) : picker_(picker), branch_(std::move(branch)) {}

  // Ancestors of the commit, the likeliest first.
  struct Suspects {
    std::vector<CommitId> creators{};    // They made a file or folder that the tree lacks.
    std::vector<CommitId> same_lines{};  // They edited the lines that conflict.
    std::vector<CommitId> near_lines{};
    std::vector<CommitId> same_file{};
  };
  [[nodiscard]] Suspects find(const ConflictSite& site);

 private:
  // One commit's edit of a file. An empty id stands for no text.
  struct Version {
    CommitId commit;
    ObjectId before;
    ObjectId after;
  };

  [[nodiscard]] std::vector<Version> versions_before(const Commit& commit, const std::string& path);
  [[nodiscard]] const std::vector<SpanEdit>& edits(const ObjectId& before, const ObjectId& after);
  void add_editors(std::vector<CommitId>& editors, const std::vector<Version>& versions,
                   const ObjectId& text, const std::vector<Span>& spans);
  void add_line_editors(Suspects& suspects, const std::vector<Version>& versions,
                        const FileChange& change, const Node& ours);
  void add_creator(Suspects& suspects, const Commit& commit, const std::string& path);

  Picker& picker_;
  CommitId branch_;
  std::map<std::string, std::vector<Version>> versions_;  // By path; newest first.
  std::map<std::pair<ObjectId, ObjectId>, std::vector<SpanEdit>> edits_;
};

}  // namespace regraft::git
