// Strategies for lines that the change rewrites or removes, and that the branch has in some form.
#pragma once

#include <optional>

#include "adapt/hunk.hpp"

namespace regraft::adapt {

// The branch has none of them, and nothing in their place.
[[nodiscard]] bool are_absent(const Hunk& hunk, const Edit& edit);

// `inherited` is the file as it was where the branch left trunk, or empty.
[[nodiscard]] std::optional<Placement> place_replacement(const Hunk& hunk, const Edit& edit,
                                                         std::string_view inherited);

}  // namespace regraft::adapt
