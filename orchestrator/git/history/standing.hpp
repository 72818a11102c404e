// Whether a change that was made still stands, by what the files hold and whatever messages say.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "git/picker.hpp"

namespace regraft::git {

// Making the change again would do nothing.
[[nodiscard]] bool is_whole_in(Picker& picker, const Commit& change, const ObjectId& tree);
// Nothing is left of the change. One whose lines were edited is neither whole nor undone.
[[nodiscard]] bool is_undone_in(Picker& picker, const Commit& change, const ObjectId& tree);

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

  // It has a commit with this origin line, whose change was neither reverted nor amended away.
  // Edits of the pick's lines are a mend, and so is moving them.
  [[nodiscard]] bool holds(const CommitId& source);
  // A file in which a part of the pick was taken back or replaced, or empty.
  [[nodiscard]] std::string file_cut_from(const CommitId& source);

 private:
  [[nodiscard]] bool has_lost(const Commit& change, const ObjectId& had);
  [[nodiscard]] bool was_moved(const Commit& change, const ObjectId& had);

  Picker& picker_;
  CommitId tip_;
  CommitId base_;
  Picks made_;
  Picks own_;
  std::vector<ObjectId> trees_;  // From the tip's back to that of the last pick or merge.
};

}  // namespace regraft::git
