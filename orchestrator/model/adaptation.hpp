// What Regraft did to a change that conflicts, to make it apply.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/commit_id.hpp"

namespace regraft {

enum class Strategy {
  kTouchingEdits,
  kMissingContext,
  kDifferentWords,
  kListEntries,
  kReformatted,
  kOlderForm,
  kRenamedIdentifiers,
  kMovedCode,
  kAlreadyThere,
  kAbsentCode,
  kAbsentFile,
  kDeletedFile,
  kRegenerated,
  kResolver,
  kMergedAsText,
};

[[nodiscard]] std::string_view name_of(Strategy strategy);

// Of one source commit, in one file.
struct Adaptation {
  CommitId source;
  std::string path{};
  std::set<Strategy> strategies{};
  std::vector<std::string> moved_to{};  // Other files that took its edits.
  // Lines of a diff that only the source has, after a further `-`, or only the pick, after a `+`.
  std::vector<std::string> difference{};
  bool is_partial = false;  // Some hunks are left to a person, so there is no difference yet.

  // "different words, moved code (to src/a.c)".
  [[nodiscard]] std::string how() const;
  // How many of the lines that the source adds or removes the pick does not.
  [[nodiscard]] std::size_t lines_left_out() const;
};

// For people: each file with how it was adapted and its difference, of which about `max_lines` are
// shown in all. What is cut is counted.
[[nodiscard]] std::string describe(const std::vector<Adaptation>& adaptations,
                                   std::size_t max_lines);

}  // namespace regraft
