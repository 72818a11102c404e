// The words for what became of a change on a branch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "model/commit_id.hpp"
#include "model/verification.hpp"

namespace regraft {

// The numbers of these enumerations are stored: never reuse one.
enum class BackportStatus {
  kPicked = 0,  // On a backport branch, which has not landed.
  kPresent = 1,
  kConflict = 2,
  kReverted = 3,  // Trunk took the change back.
  kLanded = 4,    // Asked for, and since seen on the branch.
  kWontFix = 5,
  kClosed = 6,  // Picked, but its pull request was closed unmerged.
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
enum class MatchKind {
  kAncestry,    // The branch inherited it.
  kOriginLine,  // A commit's "cherry picked from" line names it.
  kPatchId,
  kPullRequest,  // A commit names the same pull request.
  kContent,      // Picking it changes nothing.
  kResolution,   // A person resolved its conflict to no change.
  kMark,         // A maintainer said so.
  kSubject,      // Only a guess.
};

[[nodiscard]] std::string_view name_of(MatchKind kind);

struct Match {
  MatchKind matched_by = MatchKind::kContent;
  CommitId source{};
  CommitId copy{};  // The branch's own commit, where one is known.
};

// What was asked for, apart from any target.
struct Change {
  std::string key;  // Names the branch and the record: "pr-123", or a short commit id.
  std::string title{};
  std::int64_t pull_request = 0;    // 0 unless the change is one pull request's.
  std::string pull_request_repo{};  // OWNER/NAME, where that is not this repository.
};

// Commits that make a conflicting change apply, proven by applying them.
struct Prerequisites {
  std::vector<CommitSummary> commits{};  // Oldest first; none can be left out.
  std::size_t lines = 0;                 // Added and removed by them all.
  bool out_of_time = false;              // The search was cut short.
};

struct Backport {
  Change change;
  std::string onto{};
  BackportStatus status = BackportStatus::kPicked;  // Picked, present, conflict or reverted.
  std::vector<CommitSummary> sources{};             // In the order of picking.
  CommitId base{};       // The target's commit that the branch starts from.
  std::string branch{};  // These three are empty unless the status is kPicked.
  CommitId commit{};
  std::string tree{};
  std::vector<Match> present{};  // Sources that the target already holds.
  std::vector<Match> guesses{};  // Sources that it may hold, judging by the subject alone.
  std::optional<CommitSummary> conflicting{};  // The source that does not apply.
  std::vector<Conflict> conflicts{};
  Prerequisites prerequisites{};  // With `with_prerequisites`, they are among the sources too.
  std::string resolved_for{};     // Another branch, whose resolution of this conflict applies here.
  std::vector<CommitSummary> reverted_by{};
  std::vector<CommitSummary> follow_ups{};  // Later fixes on trunk that were not taken.
  std::vector<std::string> warnings{};
  std::int64_t id = 0;  // Its row in the table `backports`.
};

struct Pick {
  BackportStatus status = BackportStatus::kPresent;  // Picked, present or conflict.
  CommitId commit{};                                 // These two are empty unless picked.
  std::string tree{};
  std::optional<CommitSummary> conflicting{};
  std::vector<Conflict> conflicts{};
  std::vector<std::string> warnings{};
};

// A backport's pull request.
struct Publication {
  std::int64_t number = 0;
  std::string url{};
  // False where the remote's branch holds commits that we did not push. It was left as it is.
  bool holds_pick = true;
};

struct BackportResult {
  Backport backport;
  std::optional<Verification> verification{};
  std::optional<Error> verify_error{};  // Why one that was picked has no verification.
  std::optional<Publication> publication{};
  std::optional<Error> publish_error{};
};

struct Missing {
  CommitSummary commit;
  MissingReason reason = MissingReason::kFollowUp;
  CommitSummary of{};      // The commit on trunk that it amends; itself for a request.
  std::string evidence{};  // The words of its message that say so.
  bool applies = false;    // Alone, with no conflict.
  std::string note{};      // What else a maintainer should know.
};

struct MissingReport {
  std::string onto;
  std::string trunk;
  std::vector<Missing> rows{};  // Oldest first.
};

struct Marked {
  std::string onto;
  CommitSummary commit;
};

}  // namespace regraft
