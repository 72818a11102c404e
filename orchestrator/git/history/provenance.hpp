// What a commit's message says of where the commit came from: the pull request that landed as it,
// and the commits that it was copied from.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace regraft::git {

struct PullName {
  std::int64_t number = 0;
  std::string repo{};  // OWNER/NAME in lower case; empty where the text does not say.
  // Numbered apart from issues, as on GitLab and Gerrit, where "#123" is something else.
  bool numbered_apart = false;
};

// "#123" or "!123", either after OWNER/REPO, or the URL of a pull request or a merge request.
[[nodiscard]] std::optional<PullName> parse_pull_name(std::string_view text);
// The id in the URL of a commit, or "A..B" for that of a comparison of two commits.
[[nodiscard]] std::optional<std::string> revision_in_url(std::string_view text);

// The pull request that landed as this commit.
struct Landing {
  PullName pull;
  bool by_trailer = false;  // A tool wrote it, with the repository. Anyone can type a number.
};

// A project's own patterns, which are tried before the common ones. Each has one group.
struct Wordings {
  using Patterns = std::vector<std::shared_ptr<const re2::RE2>>;

  Patterns landings{};
  Patterns origins{};
};

[[nodiscard]] Wordings::Patterns compile_wordings(const std::vector<std::string>& patterns);

[[nodiscard]] std::optional<Landing> landing_of(std::string_view message, const Wordings& own = {});
// Ids of the commits that it was copied from, or their first digits. Those of git's line are last.
[[nodiscard]] std::vector<std::string> origins_of(std::string_view message,
                                                  const Wordings& own = {});
// Names that a review tool gives a change, and that its copies keep, such as Gerrit's Change-Id.
[[nodiscard]] std::vector<std::string> change_ids_of(std::string_view message);
// The repository of the first pull request whose URL it holds, or empty.
[[nodiscard]] std::string linked_repository(std::string_view message);

}  // namespace regraft::git
