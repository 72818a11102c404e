// The words that go to the forge. Text from commits, tests and people appears only as code, where
// it can mention nobody, close no issue and give no command. No I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/site_repo.hpp"
#include "forge/values.hpp"
#include "model/backport.hpp"
#include "model/verification.hpp"
#include "report/command.hpp"

namespace regraft::report {

// GitHub takes 65,536 characters; we count bytes, and leave room for a marker.
inline constexpr std::size_t kMaxBodyBytes = 65'000;

// A commit can be both a pull request's head and a branch's tip, compared with different bases.
inline constexpr const char* kPullRequestContext = "regraft";
inline constexpr const char* kPushContext = "regraft-push";

// The invisible first line of our comments.
[[nodiscard]] std::string comment_marker(const std::string& name);
[[nodiscard]] bool has_comment_marker(std::string_view body);

[[nodiscard]] forge::NewPullRequest describe_pull_request(
    const config::PullRequestStyle& style, const Backport& backport,
    const std::optional<forge::PullRequest>& source, const std::string& requested_by);

// What became of a backport, for whoever asked. `again` makes the same backport on a laptop.
// The suggested commands verify nothing, since the service verifies the pull request.
[[nodiscard]] std::string backport_markdown(const BackportResult& result,
                                            const BackportArguments& again);

// `context/PLATFORM` for each platform that was not left out, then `context` for the whole run.
[[nodiscard]] std::vector<CommitStatus> statuses_of(const Verification& verification,
                                                    const std::string& context,
                                                    const std::string& run_url);

// Whole sections, as many as fit one comment.
[[nodiscard]] std::string join_sections(const std::vector<std::string>& sections);

// What its pull request must say of an adapted backport. Empty for any other.
[[nodiscard]] std::string adaptation_notice(const Backport& backport);

}  // namespace regraft::report
