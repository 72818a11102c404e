// What a commit's message says about other commits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "git/history/provenance.hpp"

namespace regraft::git {

// A mention of another commit. One of the first three is set.
struct Mention {
  std::string commit{};  // An id, or its first digits.
  PullName pull{};
  std::string subject{};   // As `plain_subject` gives it.
  std::string evidence{};  // The words around it.
};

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
