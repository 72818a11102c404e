// What a commit's message says about other commits and about pull requests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::git {

struct PullName {
  std::int64_t number = 0;
  std::string repo{};  // OWNER/NAME in lower case; empty where the text does not say.
};

// "#123", "OWNER/REPO#123", or a pull request's URL.
[[nodiscard]] std::optional<PullName> parse_pull_name(std::string_view text);

// The pull request that landed as this commit.
struct Landing {
  PullName pull;
  bool by_trailer = false;  // A tool wrote it. Anyone can type a number into a subject.
};

// A mention of another commit. One of the first three is set.
struct Mention {
  std::string commit{};  // An id, or its first digits.
  PullName pull{};
  std::string subject{};   // As `plain_subject` gives it.
  std::string evidence{};  // The words around it.
};

[[nodiscard]] std::optional<Landing> landing_of(std::string_view message);
// Ids of the commits that it was copied from.
[[nodiscard]] std::vector<std::string> origins_of(std::string_view message);
// What it undoes altogether. The most exact mentions come first.
[[nodiscard]] std::vector<Mention> reverts_of(std::string_view message);
// What it lands again.
[[nodiscard]] std::vector<Mention> relands_of(std::string_view message);
// What it fixes, completes or undoes in part. A bare mention does not count.
[[nodiscard]] std::vector<Mention> amends_of(std::string_view message);

// In lower case, without what backporting adds: "[7.2] Fix it. (#12) (#34)" gives "fix it".
[[nodiscard]] std::string plain_subject(std::string_view subject);
// The pull request numbers that a subject carries, in order.
[[nodiscard]] std::vector<std::int64_t> subject_numbers(std::string_view subject);

}  // namespace regraft::git
