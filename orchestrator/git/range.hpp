// The commits to pick for a revision or a range.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/repository.hpp"

namespace regraft::git {

inline constexpr std::size_t kMaxSources = 10'000;

struct Range {
  std::string from;  // Left out. Either may be "HEAD".
  std::string to;
};

// "A..B". "A...B" is an input error, since it names commits of both sides.
[[nodiscard]] std::optional<Range> parse_range(const std::string& text);

// A merge within FROM..TO that did more than join its parents, such as resolve a conflict.
[[nodiscard]] std::optional<CommitId> find_merge_with_own_changes(Repository& repository,
                                                                  const CommitId& from,
                                                                  const CommitId& to);
// The commits of FROM..TO but its merges, parents first.
[[nodiscard]] std::vector<CommitId> commits_between(Repository& repository, const CommitId& from,
                                                    const CommitId& to);
// The one commit, or the range's. A range that is empty, or would lose a merge's own changes, is
// an input error.
[[nodiscard]] std::vector<CommitId> commits_named(Repository& repository, const std::string& text);

// Each commit once, after those among them that it descends from.
[[nodiscard]] std::vector<CommitId> in_ancestry_order(Repository& repository,
                                                      const std::vector<CommitId>& commits);

}  // namespace regraft::git
