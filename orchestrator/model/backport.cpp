#include "model/backport.hpp"

#include <array>

namespace regraft {

std::string_view name_of(BackportStatus status) {
  static constexpr std::array kNames = {"picked", "present",  "conflict", "reverted",
                                        "landed", "wont_fix", "closed"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(MissingReason reason) {
  static constexpr std::array kNames = {"follow_up", "revert", "requested"};
  return kNames.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(Mark mark) { return mark == Mark::kPresent ? "present" : "wont_fix"; }

std::string_view name_of(MatchKind kind) {
  static constexpr std::array kNames = {"ancestry", "origin_line", "patch_id", "pull_request",
                                        "content",  "resolution",  "mark",     "subject"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<CommitId> ids_of(const std::vector<CommitSummary>& commits) {
  std::vector<CommitId> ids;
  ids.reserve(commits.size());
  for (const CommitSummary& commit : commits) ids.push_back(commit.id);
  return ids;
}

}  // namespace regraft
