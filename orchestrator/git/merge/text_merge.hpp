// Merging one file in memory, where the result leaves no room for doubt.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace regraft::git {

// `ours` with the change from `base` to `theirs`, or nothing when git must decide.
//
// git aligns lines with a histogram diff, which libgit2 does not offer, and on repetitive text two
// alignments can both merge cleanly, to different results. So two methods must agree: libgit2's
// three-way merge, and applying each hunk at the only place where its context fits.
[[nodiscard]] std::optional<std::string> merge_text_if_certain(std::string_view base,
                                                               std::string_view ours,
                                                               std::string_view theirs);

}  // namespace regraft::git
