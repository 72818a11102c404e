// The words for what became of a change on a branch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "model/adaptation.hpp"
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
  kClosed = 6,   // Picked, but its pull request was closed unmerged.
  kRetired = 7,  // Nobody wants it any more.
  kUndone = 8,   // It had landed or was present, and the branch has lost it.
};

// What became of one commit of a backport. Stored by name.
enum class ItemStatus {
  kPicked,
  kAdapted,  // Picked, with a conflict that Regraft settled.
  kPresent,
  kConflict,
  kReverted,
  kSkipped,  // A person passed over its conflict. The branch still lacks it.
  kWontFix,
  kLanded,   // With its batch, in a squash where it can no longer be told from the rest.
  kDropped,  // Taken out of its batch.
};

enum class MissingReason { kFollowUp = 0, kRevert = 1, kRequested = 2 };

enum class Mark { kPresent = 0, kWontFix = 1 };

[[nodiscard]] std::string_view name_of(BackportStatus status);
[[nodiscard]] std::string_view name_of(ItemStatus status);
[[nodiscard]] ItemStatus parse_item_status(std::string_view name);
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

// The commits that each side wants a submodule at. Empty: that side has none there.
struct SubmoduleChoice {
  std::string branch{};
  std::string change{};
};

struct Conflict {
  std::string path;
  std::string kind{};    // "content", "modify/delete", "ambiguous rename" and the like.
  std::string detail{};  // A sentence, unless the hunks say it all.
  std::vector<ConflictHunk> hunks{};
  std::optional<SubmoduleChoice> submodule{};
};

[[nodiscard]] std::vector<std::string> paths_of(const std::vector<Conflict>& conflicts);

// How a commit was found on a branch.
enum class MatchKind {
  kAncestry,    // The branch inherited it.
  kOriginLine,  // A commit's "cherry picked from" line names it.
  kChangeId,    // A commit has the same Change-Id.
  kPatchId,
  kPullRequest,  // A commit names the same pull request.
  kContent,      // Picking it changes nothing.
  kResolution,   // A person's resolution of its conflict is there.
  kMark,         // A maintainer said so.
  kSubject,      // Only a guess.
};

[[nodiscard]] std::string_view name_of(MatchKind kind);
// For people: "origin line".
[[nodiscard]] std::string describe(MatchKind kind);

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

inline constexpr std::string_view kBatchKey = "batch/";  // No other key has a slash.

// A named batch is a change whose commits are added over time. A bad name is an input error.
[[nodiscard]] Change batch_change(const std::string& name);
// Empty unless the key is a batch's.
[[nodiscard]] std::string batch_name(std::string_view key);

// The switches that a batch remembers for each commit.
struct PickOptions {
  bool force = false;
  bool with_resolutions = false;
  bool adapt = false;
};

// What a search for the cause of a regression found against a commit.
struct Blame {
  std::string what{};  // "breaks softmax on rocm". Empty: nothing.
  // Of changes that only fail together, the last is the culprit: without it the rest may stay.
  bool is_culprit = false;
};

struct BackportItem {
  CommitSummary commit;  // Trunk's.
  std::string change{};  // Its key. Commits that share one are taken, or set aside, together.
  ItemStatus status = ItemStatus::kPicked;
  std::string reason{};  // A clause.
  CommitId picked_as{};  // Its reland, where that stands in.
  PickOptions options{};
  Blame blame{};
  bool is_named = false;  // By the request that is being answered. Not stored.

  [[nodiscard]] const CommitId& source() const { return picked_as.empty() ? commit.id : picked_as; }
  [[nodiscard]] bool is_taken() const {
    return status == ItemStatus::kPicked || status == ItemStatus::kAdapted;
  }
  // It is wanted, and neither the target nor the backport's branch has it.
  [[nodiscard]] bool is_left_out() const {
    return status == ItemStatus::kConflict || status == ItemStatus::kSkipped;
  }
  [[nodiscard]] bool needs_a_person() const { return is_left_out() || !blame.what.empty(); }
  // What people are told beside its status.
  [[nodiscard]] const std::string& note() const { return blame.what.empty() ? reason : blame.what; }
};

[[nodiscard]] bool any_adapted(const std::vector<BackportItem>& items);
// "3 picked, 1 conflict".
[[nodiscard]] std::string describe(const std::vector<BackportItem>& items);

// Another backport to the same branch, which has yet to land.
struct OpenBackport {
  std::string change{};  // Its key.
  std::string branch{};  // Empty while it conflicts.
  std::int64_t pull_request = 0;
};

// "#901", else its branch, else its change.
[[nodiscard]] std::string describe(const OpenBackport& backport);

// Commits that make a conflicting change apply, proven by applying them.
struct Prerequisites {
  std::vector<CommitSummary> commits{};  // Oldest first; none can be left out.
  std::size_t lines = 0;                 // Added and removed by them all.
  bool out_of_time = false;              // The search was cut short.
  std::string failure{};                 // Why there could be no search.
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
  // Every commit that was asked for. `sources` leaves out those that a pick goes without.
  std::vector<BackportItem> items{};
  std::vector<OpenBackport> waits_for{};  // They hold what a conflicting change needs first.
  CommitId tip{};  // The target's, where the branch could not be moved onto it.
  std::vector<Adaptation> adaptations{};  // Not stored: the items say which are adapted.
  std::string not_needed{};               // Why the branch probably has no use for it.

  [[nodiscard]] bool is_adapted() const { return any_adapted(items); }
  // How many items are wanted, and are not among the sources.
  [[nodiscard]] std::size_t left_out() const;
  // The target was last seen to lack something of it that is still wanted. Closing a pull request
  // settles nothing: the fix may land another way, or be forgotten.
  [[nodiscard]] bool is_open() const;
  [[nodiscard]] bool has_arrived() const {
    return status == BackportStatus::kLanded || status == BackportStatus::kPresent;
  }
  [[nodiscard]] bool is_batch() const { return !batch_name(change.key).empty(); }
};

struct Pick {
  BackportStatus status = BackportStatus::kPresent;  // Picked, present or conflict.
  CommitId commit{};                                 // These two are empty unless picked.
  std::string tree{};
  std::optional<CommitSummary> conflicting{};
  std::vector<Conflict> conflicts{};
  std::vector<std::string> warnings{};
  std::vector<Adaptation> adaptations{};  // Empty unless picked.

  [[nodiscard]] bool is_adapted() const { return !adaptations.empty(); }
};

// What people and scripts are told: a pick that was adapted is never just "picked".
[[nodiscard]] std::string_view status_name(BackportStatus status, bool is_adapted);

// A backport's pull request.
struct Publication {
  std::int64_t number = 0;
  std::string url{};
  // False where the remote's branch holds commits that we did not push. It was left as it is.
  bool holds_pick = true;
};

// Which of a batch's changes cause its regression.
struct Culprits {
  std::vector<CommitId> commits{};   // By trunk's ids, oldest first.
  std::vector<CommitId> suspects{};  // More blame lies among these, which could not be told apart.
  std::string problem{};             // Why the search is incomplete.
  int trials = 0;                    // Each was one build of a part of the batch.
};

struct BackportResult {
  Backport backport;
  std::optional<Verification> verification{};
  std::optional<Error> verify_error{};  // Why one that was picked has no verification.
  std::optional<Publication> publication{};
  std::optional<Error> publish_error{};
  Culprits culprits{};  // Those that were dropped for it too.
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
