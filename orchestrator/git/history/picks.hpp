// The picks on a backport's branch, and whether it still holds them after people have worked on it.
#pragma once

#include <map>
#include <string>

#include "git/picker.hpp"

namespace regraft::git {

// The commits of a branch that have an origin line.
struct Picks {
  std::map<CommitId, Commit> by_source{};  // The newest of each.
  ObjectId tree{};                         // After the last of them.
};

// None where the repository lacks either commit.
[[nodiscard]] Picks read_picks(Repository& repository, const CommitId& tip, const CommitId& base);

// A branch that people have worked on since its picks were made.
class MendedBranch {
 public:
  // `made` holds the picks as they were before that work, as far as they are known.
  MendedBranch(Picker& picker, CommitId tip, CommitId base, Picks made);

  [[nodiscard]] bool has_origin_line(const CommitId& source) const {
    return own_.by_source.contains(source);
  }
  // It has the origin line, and the change was neither reverted nor amended away.
  // Edits of the pick's lines are a mend, and so is moving them.
  [[nodiscard]] bool holds(const CommitId& source);
  // A file in which a part of the pick was taken back or replaced, or empty.
  [[nodiscard]] std::string file_cut_from(const CommitId& source);

 private:
  [[nodiscard]] bool has_lost(const Commit& change, const ObjectId& had);

  Picker& picker_;
  CommitId tip_;
  ObjectId tree_;
  CommitId base_;
  Picks made_;
  Picks own_;
};

}  // namespace regraft::git
