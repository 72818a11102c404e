// Adding lines to the end of a commit message, so that its trailers still parse.
#pragma once

#include <string>
#include <string_view>

namespace regraft::git {

// As `git cherry-pick -x` writes it.
[[nodiscard]] std::string with_origin_line(std::string_view message, std::string_view commit);
// `who` is "NAME <EMAIL>".
[[nodiscard]] std::string with_sign_off(std::string_view message, std::string_view who);

}  // namespace regraft::git
