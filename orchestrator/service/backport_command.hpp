// The words after `/backport` in a comment, which follow those of `regraft backport`. No I/O.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/job.hpp"

namespace regraft::service {

inline constexpr std::size_t kMaxTargets = 20;        // In one command.
inline constexpr std::size_t kMaxNamedChanges = 100;  // For one target.

// Quotes and backticks group words; white space and commas part them.
[[nodiscard]] std::vector<std::string> command_words(const std::string& text);

// As `is_change_name` spells it. A forge may have turned a pasted URL into a link.
[[nodiscard]] std::optional<std::string> change_named_by(std::string word);

// Adds an order for each target, or joins it to a like one. A mistake is an input error in
// Markdown.
void read_backport_command(const std::string& arguments, std::vector<BackportOrder>& orders);

// With the pull requests of `repo` as bare numbers, so that each has one name.
[[nodiscard]] BackportOrder without_repository(BackportOrder order, const std::string& repo);
// The other way: in a fork, a bare number could also be upstream's.
[[nodiscard]] std::vector<std::string> with_repository(std::vector<std::string> changes,
                                                       const std::string& repo);

// With its changes in a fixed order, and `asked_on` as the change where it needs one and names
// none. That is 0 on an issue.
[[nodiscard]] BackportOrder completed(BackportOrder order, PullNumber asked_on);

// A commit id of 7 digits or more, perhaps with ^ or ~N, a range of two, "#123" or
// "OWNER/REPO#123".
[[nodiscard]] bool is_change_name(const std::string& word);
// Whether git could have a branch of that name.
[[nodiscard]] bool is_branch_name(const std::string& word);

}  // namespace regraft::service
