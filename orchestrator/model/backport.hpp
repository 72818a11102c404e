// The words for what became of a change on a branch.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/commit_id.hpp"

namespace regraft {

// The numbers of these enumerations are stored: never reuse one.
enum class BackportStatus {
  kPicked = 0,  // On a backport branch, which has not landed.
  kPresent = 1,
  kConflict = 2,
  kReverted = 3,  // Trunk took the change back.
  kLanded = 4,    // Asked for, and since seen on the branch.
  kWontFix = 5,
};

enum class MissingReason { kFollowUp = 0, kRevert = 1, kRequested = 2 };

enum class Mark { kPresent = 0, kWontFix = 1 };

[[nodiscard]] std::string_view name_of(BackportStatus status);
[[nodiscard]] std::string_view name_of(MissingReason reason);
[[nodiscard]] std::string_view name_of(Mark mark);

struct CommitSummary {
  CommitId id;
  std::string subject{};
};

[[nodiscard]] std::vector<CommitId> ids_of(const std::vector<CommitSummary>& commits);

// Lines that the branch and the change want differently.
struct ConflictHunk {
  std::size_t line = 0;  // Where it starts in the file that `--resolve` shows.
  std::string branch_text{};
  std::string change_text{};
};

struct Conflict {
  std::string path;
  std::string kind{};    // "content", "modify/delete", "ambiguous rename" and the like.
  std::string detail{};  // A sentence, unless the hunks say it all.
  std::vector<ConflictHunk> hunks{};
};

// How a commit was found on a branch.
struct Match {
  // "ancestry", "origin_line", "patch_id", "pull_request", "content" or "mark"; "subject" for a
  // guess.
  std::string matched_by{};
  CommitId source{};
  CommitId copy{};  // The branch's own commit, where one is known.
};

}  // namespace regraft
