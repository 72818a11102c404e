// Adding lines to the end of a commit message, so that its trailers still parse.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/adaptation.hpp"

namespace regraft::git {

// As `git cherry-pick -x` writes it.
[[nodiscard]] std::string with_origin_line(std::string_view message, std::string_view commit);
// A paragraph that says what was adapted, above the trailers, and a trailer `Adapted-by`.
[[nodiscard]] std::string with_adaptations(std::string_view message,
                                           const std::vector<Adaptation>& adaptations);
// Whether the pick of `source` that has this message was adapted, and not only that source.
[[nodiscard]] bool says_adapted(std::string_view message, std::string_view source);
// `who` is "NAME <EMAIL>".
[[nodiscard]] std::string with_sign_off(std::string_view message, std::string_view who);

}  // namespace regraft::git
