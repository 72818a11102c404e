// Reading the signs of a commit from what is known of it. No rule names a project.
#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"
#include "policy/path_kind.hpp"
#include "policy/signs.hpp"

namespace regraft::policy {

struct TouchedFile {
  std::string path;
  PathKind kind = PathKind::kCode;
  bool is_new = false;
  bool on_branch = false;
  std::string entry{};  // What it adds, if it is a changelog fragment.
};

struct CommitFacts {
  std::string message;
  std::string author{};
  UnixTime landed_at = 0;
  std::vector<TouchedFile> files{};
  std::string merge_message{};  // Of the merge that brought it.
  std::size_t series = 1;       // The commits that that brought.
  bool beside_a_fix = false;    // Another of them `reports_a_fault`.
  std::string amends_held{};    // These three name a commit, or are empty.
  std::string amends_absent{};
  std::string same_subject{};
  std::vector<std::string> siblings{};  // Other release branches that took it.
};

// Of the files that `main_files` gives. Reading lines is slow, so these are counted for few
// commits.
struct LineCounts {
  std::size_t added = 0;
  std::size_t removed = 0;
  std::size_t removed_from_held = 0;  // From files that the branch has.
  std::size_t removed_and_held = 0;   // Of those, the lines that it has too.
  bool all_files_held = true;
  bool is_partial = false;  // There were more files than were read.
};

[[nodiscard]] bool reports_a_fault(std::string_view message);
// Its code, or all of its files where it has none.
[[nodiscard]] std::vector<const TouchedFile*> main_files(const CommitFacts& commit);

// What kind of change it is, whatever the branch.
[[nodiscard]] std::vector<SeenSign> signs_of_kind(const CommitFacts& commit);
// How it stands to the branch, and to other commits.
[[nodiscard]] std::vector<SeenSign> signs_of_place(const CommitFacts& commit);
[[nodiscard]] std::vector<SeenSign> signs_of_lines(const LineCounts& lines);

}  // namespace regraft::policy
