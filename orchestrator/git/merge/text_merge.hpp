// Merging one file in memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regraft::git {

// `ours` with the change from `base` to `theirs`, or nothing when git must decide.
//
// Lines are aligned as git aligns them, and no edit of one side may touch one of the other's.
// Where two come close, libgit2's three-way merge must give the same result.
[[nodiscard]] std::optional<std::string> merge_text_if_certain(std::string_view base,
                                                               std::string_view ours,
                                                               std::string_view theirs);

// Each conflict is settled for `theirs`. All three must pass `is_diffable`.
[[nodiscard]] std::string merge_text_for_theirs(std::string_view base, std::string_view ours,
                                                std::string_view theirs);

}  // namespace regraft::git
